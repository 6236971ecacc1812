"""The `terraform` blocks of child modules, which conftest shows as it does the root module's."""

import json
from collections import defaultdict
from collections.abc import Iterator

from policy_gate.model.stack import Declared, Json, Stack


def other_requirements(stack: Stack) -> list[str]:
    """What each module requires, as JSON, unless that adds nothing to the stack's settings."""
    found = _in_children(stack.extras.declared()) if stack.extras else _in_plan(stack.plan or {})
    texts = {json.dumps(one, sort_keys=True) for one in found}
    return sorted(text for text in texts if settings_with(stack, text) != stack.settings)


def settings_with(stack: Stack, requirements: str) -> dict[str, Json]:
    """Where a module states nothing, the root module's word holds for it. So it is not blamed for that."""
    own = json.loads(requirements or "{}")
    providers = {**stack.settings.get("required_providers", {}), **own.pop("required_providers", {})}
    return {**stack.settings, **own, **({"required_providers": providers} if providers else {})}


def _in_children(module: Declared) -> Iterator[Json]:
    for child in module.children.values():
        providers = {name: _stated(source=one[0], version=one[1]) for name, one in child.providers.items()}
        yield _stated(required_providers=providers, required_version=child.required_version)
        yield from _in_children(child)


def _in_plan(plan: Json) -> Iterator[Json]:
    by_module: dict[str, dict[str, Json]] = defaultdict(dict)
    for one in ((plan.get("configuration") or {}).get("provider_config") or {}).values():
        source, version = one.get("full_name"), one.get("version_constraint")
        if source and not source.startswith("terraform.io/builtin/"):
            required = by_module[one.get("module_address", "")].setdefault(one["name"], {})
            required.update(_stated(source=source, version=version))
    return ({"required_providers": providers} for providers in by_module.values())


def _stated(**arguments: Json) -> dict[str, Json]:
    return {name: value for name, value in arguments.items() if value}
