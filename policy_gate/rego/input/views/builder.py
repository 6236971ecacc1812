"""Builds each view that a rule names. Given a template, it makes up the plan's JSON."""

from collections.abc import Callable, Iterable

from policy_gate.model.stack import AttributePath, Entity, Json, Stack
from policy_gate.rego.input.dialect import Dialect
from policy_gate.rego.input.mounts import Mount, moved, under
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.registries import provider_of
from policy_gate.rego.input.views.blocks import ConftestView
from policy_gate.rego.input.views.changes import ChangeView
from policy_gate.rego.input.views.configuration import ConfigurationView
from policy_gate.rego.input.views.planned import RealPlan, as_planned
from policy_gate.rego.reads.shape import CONFTEST_VIEWS

_PLAN_FORMAT = "1.2"
_PLAN_MODES = {"resources": "managed", "data_sources": "data"}
_TRIMMED_AWAY = ("resource_changes", "planned_values")  # if a plan has only one, the other is made from it
_AS_THEY_ARE = under()


class Views:
    def __init__(self, stack: Stack, mounts: list[Mount], root: Cursor, dialect: Dialect) -> None:
        self._stack, self._mounts, self._root, self._dialect = stack, mounts, root, dialect

    def build(self, name: str) -> Json:
        """None where the view would be missing from the real thing, as when it has no blocks."""
        if name in CONFTEST_VIEWS:
            return ConftestView(self._stack, self._mounts, self._root, self._dialect).build(name)
        if self._stack.plan is not None and (self._stack.plan.get(name) or name not in _TRIMMED_AWAY):
            return RealPlan(self._stack, self._mounts, self._dialect).build(name)
        builders: dict[str, Callable[[], Json]] = {
            "format_version": lambda: _PLAN_FORMAT,
            "resource_changes": self._resource_changes,
            "planned_values": self._planned_values,
            "output_changes": self._output_changes,
            "configuration": ConfigurationView(self._stack, self._mounts, self._root, self._dialect).build,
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
            "provider_name": provider_of(entity, self._dialect.registry),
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
                if call and call.stand_in:  # it shows no values, but its key and its presence are unknown
                    self._mounts.append(Mount(call, modules[address][1], lambda path: None))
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


def _written_type(entity: Entity) -> str:
    return entity.written_type or entity.type


def _only(values: dict[str, Json], *names: str) -> dict[str, Json]:
    return {name: values[name] for name in names if name in values}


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
