"""The address of the provider configuration that a resource instance uses."""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.terraform.evaluation.instances import Configured
from policy_gate.terraform.literals import quote
from policy_gate.terraform.loading.declarations import Resource
from policy_gate.terraform.loading.providers import resolve_provider
from policy_gate.values.convert import convert
from policy_gate.values.types import STRING
from policy_gate.values.value import Unknown, unmark


def provider_address(instance: Configured, resource: Resource) -> str:
    owner, name, declaration = resolve_provider(instance.module.node, resource.provider)
    module, choice, scope = instance.module, resource.provider, instance.scope
    while module.node is not owner and module.caller and module.node.call:
        if choice.key is None:
            choice, scope = module.node.call.providers.get(choice.provider, choice), module.caller.scope
        module = module.caller.module
    address = f"{module.prefix}provider.{name}"
    span = choice.written.span if choice.written else None
    configurations = module.blocks.get(("provider", str(name)))
    if declaration is None or configurations is None:
        return address
    if declaration.repetition is None:
        if choice.key is not None:
            raise TemplateError(f"The provider {name} has no for_each, so it takes no key", span)
        return address
    if choice.key is None:
        raise TemplateError(f"The provider {name} has for_each, so it needs a key", span)
    key = unmark(convert(evaluate(choice.key, scope), STRING))[0]
    if type(key) is Unknown or configurations.expansion.unknown:
        return f"{address}[*]"
    if type(key) is not str or key not in configurations.members:
        raise TemplateError(f"The provider {name} has no instance with this key", span)
    return f"{address}[{quote(key)}]"
