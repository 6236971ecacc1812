"""A resource's values as a plan shows them, and a real plan as plan policies see it."""

from typing import NamedTuple

from policy_gate.model.stack import AttributePath, Entity, Json, Schema, Stack
from policy_gate.rego.input.chosen import REGION
from policy_gate.rego.input.dialect import Dialect
from policy_gate.rego.input.mounts import Mount, Placing, moved, under, within
from policy_gate.rego.input.patterns import Cursor


class _Omissions(NamedTuple):
    dialect: Dialect
    unknown: set[AttributePath]

    def filled(self, body: Json, schema: Schema | None, cursor: Cursor, path: AttributePath) -> Json:
        if not isinstance(body, dict) or not cursor.is_read:
            return body
        shown = dict(body)
        omitted = _if_omitted(schema, cursor, self.dialect.nulled) if schema or self.dialect.invents else {}
        if schema:
            omitted |= dict.fromkeys(sorted(schema.chosen_if_omitted & self.dialect.unfilled))
        for name, value in omitted.items():
            if (
                name not in body
                and (*path, name) not in self.unknown
                and _is_shown(name, value, self.dialect)
            ):
                shown[name] = value
        for name, items in body.items():
            nested = schema.listed_blocks.get(name) if schema else None
            if isinstance(items, list) and (nested or not schema):
                shown[name] = [
                    self.filled(item, nested, cursor.follow((name, index)), (*path, name, index))
                    for index, item in enumerate(items)
                ]
        return shown


def _if_omitted(schema: Schema | None, cursor: Cursor, nulled: frozenset[str]) -> dict[str, Json]:
    if schema:
        return {
            **dict.fromkeys(sorted(schema.null_if_omitted)),
            **{name: [] for name in schema.listed_blocks},
        }
    # Without a schema, only the rule can tell which arguments there are, and which of them are blocks.
    names = sorted(name for name in cursor.named if isinstance(name, str) and name != "id")
    return {name: [] if cursor.step(name).is_read_as_list and name not in nulled else None for name in names}


def as_planned(entity: Entity, cursor: Cursor, dialect: Dialect) -> dict[str, Json]:
    """The values of a template's resource, with what it omits."""
    if not dialect.shows_omitted:
        return entity.values
    omissions = _Omissions(dialect, {hole.path for hole in entity.holes})
    values: dict[str, Json] = omissions.filled(entity.values, entity.schema, cursor, ())
    return values


def _is_shown(name: str, value: Json, dialect: Dialect) -> bool:
    if value is None:
        return dialect.shows_omitted and name not in dialect.not_null
    return value != [] or name not in dialect.not_empty


def _trimmed(value: Json, dialect: Dialect) -> Json:
    if isinstance(value, dict):
        return {
            name: _trimmed(item, dialect) for name, item in value.items() if _is_shown(name, item, dialect)
        }
    return [_trimmed(item, dialect) for item in value] if isinstance(value, list) else value


class RealPlan:
    """Its own JSON, with each entity mounted where that shows its values."""

    def __init__(self, stack: Stack, mounts: list[Mount], dialect: Dialect) -> None:
        self._plan, self._entities = stack.plan or {}, stack.entities
        self._mounts, self._dialect = mounts, dialect

    def build(self, name: str) -> Json:
        part = self._plan.get(name)
        if part and name == "resource_changes":
            return [self._change(record, (name, index)) for index, record in enumerate(part)]
        if part and name == "planned_values":
            self._mount_outputs(part.get("outputs") or {}, (name, "outputs"), under())
            return {**part, "root_module": self._module(part.get("root_module") or {}, (name, "root_module"))}
        if part and name == "output_changes":
            self._mount_outputs(part, (name,), moved("value", "after"))
        return part

    def _change(self, record: Json, item: AttributePath) -> Json:
        change = record["change"]
        if "deposed" in record or record["address"] not in self._entities:
            return record
        after = self._values(record, change.get("after") or {}, item, "change", "after")
        return {**record, "change": {**change, "after": after}}

    def _module(self, module: Json, path: AttributePath) -> Json:
        shown = dict(module)
        if resources := module.get("resources"):
            shown["resources"] = [
                {
                    **one,
                    "values": self._values(one, one.get("values") or {}, (*path, "resources", at), "values"),
                }
                for at, one in enumerate(resources)
            ]
        if children := module.get("child_modules"):
            shown["child_modules"] = [
                self._module(one, (*path, "child_modules", at)) for at, one in enumerate(children)
            ]
        return shown

    def _values(self, record: Json, values: Json, item: AttributePath, *prefix: str) -> Json:
        if entity := self._entities.get(record["address"]):
            self._mounts.append(Mount(entity, item, within(values, *prefix)))
            if self._dialect.shows_region and REGION in entity.values:
                values = {REGION: entity.values[REGION], **values}
        return _trimmed(values, self._dialect)

    def _mount_outputs(self, outputs: Json, path: AttributePath, place: Placing) -> None:
        for name in outputs:
            if entity := self._entities.get(f"output.{name}"):
                self._mounts.append(Mount(entity, (*path, name), place))
