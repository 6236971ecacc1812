"""Which provider configuration a resource uses: its own module's, one passed in, or one inherited."""

from typing import NamedTuple

from policy_gate.terraform.loading.declarations import Provider, ProviderChoice, ProviderName
from policy_gate.terraform.loading.node import ModuleNode


class Resolved(NamedTuple):
    node: ModuleNode
    name: ProviderName
    declaration: Provider | None  # None if no block declares it


def resolve_provider(node: ModuleNode, choice: ProviderChoice) -> Resolved:
    name = choice.provider
    while True:
        found = node.config.declarations.get(("provider", str(name)))
        declaration = found if isinstance(found, Provider) else None
        if node.parent is None or node.call is None or (declaration and not declaration.is_empty):
            return Resolved(node, name, declaration)
        if name in node.call.providers:
            name = node.call.providers[name].provider
        elif name.alias:
            return Resolved(node, name, declaration)
        else:
            name = ProviderName(_local_name(node.parent, node.config.provider_type(name.name)))
        node = node.parent


def _local_name(node: ModuleNode, provider_type: str) -> str:
    config = node.config
    if provider_type in config.requirements:
        return provider_type
    return next(
        (name for name in config.requirements if config.provider_type(name) == provider_type), provider_type
    )
