"""Builds each view that a rule names. Given a template, it makes up the plan's JSON."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from policy_gate.model.stack import AttributePath, Entity, Json, Stack
from policy_gate.rego.input.dialect import Dialect
from policy_gate.rego.input.mounts import Mount, moved, under
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.views.blocks import conftest_view
from policy_gate.rego.input.views.changes import ChangeView
from policy_gate.rego.input.views.planned import RealPlan, as_planned
from policy_gate.rego.reads.shape import CONFTEST_VIEWS

_PLAN_FORMAT = "1.2"
_DEFAULT_SOURCE = ("registry.terraform.io", "hashicorp")  # part of a provider's name; never contacted
_PLAN_MODES = {"resources": "managed", "data_sources": "data"}
_TRIMMED_AWAY = ("resource_changes", "planned_values")  # if a plan has only one, the other is made from it
_AS_THEY_ARE = under()


class Views:
    def __init__(self, stack: Stack, mounts: list[Mount], root: Cursor, dialect: Dialect) -> None:
        self._stack, self._mounts, self._root, self._dialect = stack, mounts, root, dialect

    def build(self, name: str) -> Json:
        """None where the view would be missing from the real thing, as when it has no blocks."""
        if name in CONFTEST_VIEWS:
            is_bare = name in self._dialect.bare
            return conftest_view(name, self._stack, self._root.step(name), self._mounts, is_bare=is_bare)
        if self._stack.plan is not None and (self._stack.plan.get(name) or name not in _TRIMMED_AWAY):
            return RealPlan(self._stack, self._mounts, self._dialect).build(name)
        builders: dict[str, Callable[[], Json]] = {
            "format_version": lambda: _PLAN_FORMAT,
            "resource_changes": self._resource_changes,
            "planned_values": self._planned_values,
            "output_changes": self._output_changes,
            "configuration": self._configuration,
        }
        if self._stack.changes is not None:
            changes = ChangeView(self._stack, self._mounts, self._root)
            builders["resource_changes"] = lambda: changes.resource_changes(self._resource_changes())
            builders["resource_drift"] = changes.resource_drift
        return builders[name]() if name in builders else None

    def _mounted(self, entity: Entity, item: AttributePath, *prefix: str) -> dict[str, Json]:
        """The entity's values, for that place in the input."""
        self._mounts.append(Mount(entity, item, under(*prefix)))
        return as_planned(entity, self._root.follow((*item, *prefix)), self._dialect)

    def _in(self, *sections: str) -> list[Entity]:
        return [entity for entity in self._stack.entities.values() if entity.section in sections]

    def _resource_changes(self) -> list[Json]:
        changes: list[Json] = []
        for entity in self._in(*_PLAN_MODES):
            unknown = [
                *(hole.path for hole in entity.holes),
                *((name,) for name in sorted(entity.read_only | entity.left_to_provider)),
            ]
            change = {
                "actions": ["create" if entity.section == "resources" else "read"],
                "before": None,
                "after": self._mounted(entity, ("resource_changes", len(changes)), "change", "after"),
                "after_unknown": _flags(entity.values, unknown),
                "before_sensitive": False,
                "after_sensitive": _flags(entity.values, entity.sensitive),
            }
            module = {"module_address": entity.module} if entity.module else {}
            changes.append({**self._identity(entity), **module, "change": change})
        return changes

    def _identity(self, entity: Entity) -> dict[str, Json]:
        return {
            "address": entity.address,
            "mode": _PLAN_MODES[entity.section],
            "type": _written_type(entity),
            "name": entity.name,
            **({} if entity.key is None else {"index": entity.key}),
            "provider_name": provider_address(self._stack, _written_type(entity).partition("_")[0]),
        }

    def _planned_values(self) -> dict[str, Json]:
        root: dict[str, Json] = {}
        modules: dict[str, tuple[dict[str, Json], AttributePath]] = {
            "": (root, ("planned_values", "root_module"))
        }

        def module_at(address: str) -> tuple[dict[str, Json], AttributePath]:
            if address not in modules:
                call = self._stack.entities.get(address)
                parent, path = module_at(call.module if call else "")
                children = parent.setdefault("child_modules", [])
                modules[address] = ({"address": address}, (*path, "child_modules", len(children)))
                children.append(modules[address][0])
            return modules[address]

        for entity in self._in(*_PLAN_MODES):
            module, path = module_at(entity.module)
            resources = module.setdefault("resources", [])
            values = self._mounted(entity, (*path, "resources", len(resources)), "values")
            sensitive = _flags(entity.values, entity.sensitive)
            resources.append({**self._identity(entity), "values": values, "sensitive_values": sensitive})
        outputs = {}
        for entity in self._in("outputs"):
            self._mounts.append(Mount(entity, ("planned_values", "outputs", entity.name), _AS_THEY_ARE))
            outputs[entity.name] = {"sensitive": False, **_only(entity.values, "sensitive", "value")}
        return {"root_module": root, **({"outputs": outputs} if outputs else {})}

    def _output_changes(self) -> dict[str, Json] | None:
        changes = {}
        for entity in self._in("outputs"):
            self._mounts.append(Mount(entity, ("output_changes", entity.name), moved("value", "after")))
            unknown = _flags(entity.values, [hole.path for hole in entity.holes]).get("value", False)
            changes[entity.name] = {
                "actions": ["create"],
                "before": None,
                **({} if unknown is True else {"after": entity.values.get("value")}),
                "after_unknown": unknown,
                "before_sensitive": False,
                "after_sensitive": entity.values.get("sensitive", False),
            }
        return changes or None

    def _configuration(self) -> dict[str, Json]:
        """What is declared. `expressions` hold the evaluated values of the first instance."""
        providers = {}
        for entity in self._in("providers"):
            key = entity.address.removeprefix(entity.module).lstrip(".").removeprefix("provider.")
            alias = key.partition(".")[2]
            key = f"{entity.module}:{key}" if entity.module else key
            self._mounts.append(Mount(entity, ("configuration", "provider_config", key), _as_expression))
            providers[key] = {
                "name": entity.type,
                "full_name": provider_address(self._stack, entity.type),
                **({"alias": alias} if alias else {}),
                "expressions": _expressions(entity.values),
            }
        return {"provider_config": providers, "root_module": self._declarations()}

    def _declarations(self) -> dict[str, Json]:
        root: dict[str, Json] = {}
        at_root = ("configuration", "root_module")
        modules: dict[str, tuple[dict[str, Json], AttributePath]] = {"": (root, at_root)}
        for call in sorted(self._in("modules"), key=lambda entity: len(entity.address)):
            version = {"version_constraint": call.values["version"]} if "version" in call.values else {}
            caller, path = modules.get(call.module, modules[""])
            calls = caller.setdefault("module_calls", {})
            declared = calls.setdefault(call.name, {**_only(call.values, "source"), **version, "module": {}})
            modules[call.address] = (declared["module"], (*path, "module_calls", call.name, "module"))
        seen = set()
        for entity in self._in(*_PLAN_MODES):
            module, path = modules.get(entity.module, modules[""])
            address = f"{'data.' * (entity.section != 'resources')}{_written_type(entity)}.{entity.name}"
            if (id(module), address) not in seen:
                seen.add((id(module), address))
                identity = _only(self._identity(entity), "mode", "type", "name")
                resources = module.setdefault("resources", [])
                item = (*path, "resources", len(resources))
                self._mounts.append(Mount(entity, item, _as_expression))
                declared = {"expressions": _expressions(entity.values), **self._provisioners(entity, item)}
                resources.append({"address": address, **identity, **declared})
        for entity in self._in("variables", "outputs"):
            place = (*at_root, entity.section, entity.name)
            self._mounts.append(Mount(entity, place, moved("default", "default")))
            declared = _only(entity.values, "default", "description", "sensitive")
            root.setdefault(entity.section, {})[entity.name] = declared
        return root

    def _provisioners(self, resource: Entity, item: AttributePath) -> dict[str, Json]:
        if not self._stack.extras or not self._root.follow((*item, "provisioners")).is_read:
            return {}
        whole = self._stack.extras.with_meta_arguments(resource)
        found: list[Json] = []
        for kind, bodies in whole.values.get("provisioner", {}).items():
            for index, body in enumerate(bodies):
                own = [hole for hole in whole.holes if hole.path[:3] == ("provisioner", kind, index)]
                part = replace(whole, holes=own, read_only=frozenset(), stand_in=frozenset())
                place = (*item, "provisioners", len(found))
                self._mounts.append(Mount(part, place, lambda path: _as_expression(path[3:])))
                found.append({"type": kind, "expressions": _expressions(body)})
        return {"provisioners": found} if found else {}


def _written_type(entity: Entity) -> str:
    return entity.written_type or entity.type


def _only(values: dict[str, Json], *names: str) -> dict[str, Json]:
    return {name: values[name] for name in names if name in values}


def _expressions(values: dict[str, Json]) -> dict[str, Json]:
    return {name: {"constant_value": value} for name, value in values.items()}


def _as_expression(path: AttributePath) -> AttributePath:
    return ("expressions", *path[:1], *(("constant_value", *path[1:]) if path[1:] else ()))


def _flags(value: Json, paths: Iterable[AttributePath]) -> Json:
    """As in `after_unknown`: the value's collections, with true at each of the paths."""
    below: dict[str | int, list[AttributePath]] = {}
    for path in paths:
        if not path:
            return True
        below.setdefault(path[0], []).append(path[1:])
    if isinstance(value, list):
        return [_flags(item, below.get(index, ())) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return False
    keys = [*(key for key, item in value.items() if isinstance(item, dict | list)), *below]
    return {key: _flags(value.get(key), below.get(key, ())) for key in keys}


def provider_address(stack: Stack, name: str) -> str:
    """The source address as the root module requires it, or as Terraform would assume it."""
    required = stack.settings.get("required_providers")
    for block in required if isinstance(required, list) else [required]:
        entry = block.get(name) if isinstance(block, dict) else None
        if isinstance(entry, dict) and isinstance(source := entry.get("source"), str):
            return "/".join([*_DEFAULT_SOURCE[: 2 - source.count("/")], source])
    return "/".join([*_DEFAULT_SOURCE, name])
