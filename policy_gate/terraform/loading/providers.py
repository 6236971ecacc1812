"""Which provider configuration a resource uses: its own module's, one passed in, or one inherited."""

from collections.abc import Iterator
from typing import NamedTuple

from policy_gate.terraform.loading.declarations import (
    ModuleCall,
    ModuleConfig,
    Provider,
    ProviderChoice,
    ProviderName,
)
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.problems import Problems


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


def check_passed_providers(
    caller: ModuleNode, call: ModuleCall, called: ModuleConfig, problems: Problems
) -> None:
    """A module either configures a provider itself, or is given the ones that it asks for."""
    header = call.block.header
    declared = {item.name: item for item in called.declarations.values() if isinstance(item, Provider)}
    own = {name for name, item in declared.items() if not item.is_empty}
    for outer in _calls_leading_to(caller, call) if own else ():
        if outer.repetition or outer.depends_on:
            message = f"module.{outer.name} configures a provider, so it cannot repeat or have depends_on"
            problems.refuse(message, outer.block.header)
    for name, choice in call.providers.items():
        wanted, given = _source(called, name), _source(caller.config, choice.provider)
        if name in own:
            problems.refuse(
                f"module.{call.name} has its own configuration of {name}, and takes no other", header
            )
        elif wanted and given and wanted != given:
            message = f"module.{call.name} means another provider by {name}: {wanted}, not {given}"
            problems.refuse(message, header)
    aliases = {alias for requirement in called.requirements.values() for alias in requirement.aliases}
    for name in sorted(aliases - call.providers.keys() - declared.keys()):
        message = f"module.{call.name} needs the provider configuration {name}"
        problems.refuse(message, header, "Pass it in the module's `providers`.")


def _calls_leading_to(node: ModuleNode, call: ModuleCall) -> Iterator[ModuleCall]:
    yield call
    if node.parent and node.call:
        yield from _calls_leading_to(node.parent, node.call)


def _source(config: ModuleConfig, provider: ProviderName) -> str | None:
    """NAMESPACE/TYPE, if it is written. The host is left out, since the two programs imply different ones."""
    requirement = config.requirements.get(provider.name)
    parts = requirement.source.lower().split("/") if requirement and requirement.source else []
    return "/".join(parts[-2:]) if len(parts) > 1 else None
