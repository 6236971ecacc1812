"""An execution plan's changes, in the shape of Terraform's plan. What RFS does not tell is a gap."""

import json
import re
from collections.abc import Iterator, Sequence

from policy_gate.model.changes import Change
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Stack
from policy_gate.rego.input.links import Gap
from policy_gate.rego.input.mounts import Mount, under
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.uncertain import Vague
from policy_gate.rego.reads.terms import SPELT
from policy_gate.values.marks import Cause

_ANY_OTHER = "\0other"  # stands for the attributes that no rule names
_COUNT = r"0|[1-9][0-9]{0,8}"
_NOT_GIVEN = "RFS's execution plan does not give"
_NO_HOLE = Hole((), frozenset())


class ChangeView:
    def __init__(self, stack: Stack, mounts: list[Mount], root: Cursor) -> None:
        self._entities, self._changes = stack.entities, stack.changes or ()
        self._mounts, self._root = mounts, root

    def resource_changes(self, as_new: Sequence[Json]) -> list[Json]:
        """`as_new` has a record for each resource of the template. Their positions stay."""
        made = {change.address: change for change in self._changes if not change.is_drift}
        records: list[Json] = []
        for record in as_new:
            if record["mode"] == "managed":
                entity = self._entities[record["address"]]
                change = made.pop(entity.address, None) or Change(entity.type, entity.name, None, ("no-op",))
                before = self._before(change, entity, ("resource_changes", len(records)))
                record = {**record, "change": {**record["change"], **_told(change), "before": before}}
            records.append(record)
        for change in made.values():
            records.append(self._record(change, ("resource_changes", len(records))))
        return records

    def resource_drift(self) -> list[Json]:
        drift = (change for change in self._changes if change.is_drift)
        return [self._record(change, ("resource_drift", at)) for at, change in enumerate(drift)]

    def _record(self, change: Change, item: AttributePath) -> Json:
        """Of a change whose values the template does not give."""
        entity = self._entities.get(change.address)
        subject = Entity("resources", change.address, change.type, change.name, "", {})
        gaps = [] if entity else list(_module_gaps(subject, item))
        values: dict[str, Json] = {"before": None, "after": None, "after_unknown": {}}
        open_sides = {"create": ("after", "after_unknown"), "delete": ("before",)}.get(change.action, values)
        for side in list(open_sides):
            values[side] = {}
            gaps += self._value_gaps(subject, (*item, "change", side), {})
        self._add(subject, gaps)
        index = change.index and (int(change.index) if re.fullmatch(_COUNT, change.index) else change.index)
        return {
            "address": change.address,
            **({"module_address": entity.module} if entity and entity.module else {}),
            "mode": "managed",
            "type": change.type,
            "name": change.name,
            **({} if index is None else {"index": index}),
            "change": {**_told(change), **values},
        }

    def _before(self, change: Change, entity: Entity, item: AttributePath) -> Json:
        """RFS lists the attributes that change, as text. The form of a block or a collection is not known."""
        if change.action == "create":
            return None
        listed = {re.split(r"[.\[]", name)[0] for name in change.attributes}
        is_told = bool(listed) or change.action == "no-op"
        before = {}
        for name, value in entity.values.items():
            if name in change.attributes:
                value = _typed(change.attributes[name].before, value)
            elif change.action != "no-op" and (
                not is_told or name in listed or isinstance(value, dict | list)
            ):
                continue
            if value is not None and not any(hole.path[:1] == (name,) for hole in entity.holes):
                before[name] = value
        subject = Entity("resources", entity.address, entity.type, entity.name, entity.module, {})
        self._add(subject, list(self._value_gaps(subject, (*item, "change", "before"), before)))
        return before

    def _value_gaps(self, subject: Entity, path: AttributePath, known: dict[str, Json]) -> Iterator[Gap]:
        for name in sorted(self._root.follow(path).named - known.keys(), key=str):
            what = f"{path[-1]}.{name}"
            hole = Hole((), frozenset({Cause("function", what)}), may_be_empty=True)
            yield Gap("value", (*path, name), subject, hole, Vague(), reason=f"{_NOT_GIVEN} {what}")
        reason = f"{_NOT_GIVEN} all of {path[-1]}"
        yield Gap("key", (*path, _ANY_OTHER), subject, _NO_HOLE, Vague(), reason=reason)

    def _add(self, subject: Entity, gaps: Sequence[Gap]) -> None:
        if gaps:
            self._mounts.append(Mount(subject, gaps[0].path, under(), tuple(gaps)))


def _told(change: Change) -> dict[str, Json]:
    return {"actions": list(change.actions), **({"importing": {"id": change.id}} if change.is_import else {})}


def _module_gaps(subject: Entity, item: AttributePath) -> Iterator[Gap]:
    reason = "RFS's execution plan does not say which module it is in, so test its type and name instead"
    yield Gap("lack", (*item, "address", SPELT), subject, _NO_HOLE, Vague(), reason=reason)
    yield Gap("lack", (*item, "module_address"), subject, _NO_HOLE, Vague(), reason=reason)


def _typed(text: str | None, now: Json) -> Json:
    """The text as a value of the type that the attribute has now. None if it is not one."""
    if text is None or isinstance(now, str):
        return None if text == "null" else text
    pattern = "true|false" if isinstance(now, bool) else r"-?(0|[1-9][0-9]{0,30})(\.[0-9]+)?"
    return json.loads(text) if isinstance(now, int | float) and re.fullmatch(pattern, text) else None
