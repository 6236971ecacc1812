"""Which resource or data source a read goes to, and where within it, whichever view it takes."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from policy_gate.model.stack import Entity
from policy_gate.rego.reads.readset import Read, ReadSet, Row
from policy_gate.rego.reads.shape import FIELD_AT, LINKED_SECTIONS, Pattern, place_of
from policy_gate.rego.reads.terms import LENSES

_BY_TYPE = {
    **dict.fromkeys(("resources", "resource"), "resources"),
    **dict.fromkeys(("data_sources", "data"), "data_sources"),
}
_OF_PLAN = ("resource_changes", "planned_values", "configuration")
_CONTAINERS = (*_OF_PLAN, "root_module", "resources", "child_modules", "module_calls", "module", None)
_ARGUMENTS = ("after", "after_unknown", "after_sensitive", "values", "sensitive_values", "expressions", None)


class Place(NamedTuple):
    section: str  # empty in a view that lists both
    type: str  # empty if it may be any
    keys: tuple[int, ...]  # the rows of those that choose the entity
    within: Pattern | None  # its arguments. None for anything else of it, such as its address

    def takes(self, entity: Entity) -> bool:
        return self.takes_kind(entity.section, frozenset([entity.type, entity.written_type]))

    def takes_kind(self, section: str, types: frozenset[str]) -> bool:
        return section in LINKED_SECTIONS and self.section in ("", section) and self.type in ("", *types)


def place_read(read: Read, reads: ReadSet) -> Place | None:
    pattern = tuple(takewhile(lambda key: key not in LENSES, read.pattern))
    root = pattern[0] if pattern else None
    if section := _BY_TYPE.get(str(root)):
        rest = pattern[FIELD_AT:]
        if root in LINKED_SECTIONS:
            within = _among_arguments(rest)
        else:  # a name may hold a list of blocks
            within = rest if rest and isinstance(rest[0], str) else rest[1:]
        return Place(section, str(pattern[1] or "") if pattern[1:] else "", read.keys[:FIELD_AT], within)
    if root not in _OF_PLAN:
        return None
    if not (found := place_of(pattern)):
        return Place("", "", (), ()) if set(pattern) <= set(_CONTAINERS) else None
    rest = pattern[found[0] :]
    within = _among_arguments(rest[1:] if rest[:1] == ("change",) else rest)
    type_name = reads.required_type(read) if root == "resource_changes" else ""
    return Place("", type_name, read.keys[: found[0]], within)


def reported_keys(rows: Sequence[Row], head: int | None) -> tuple[int, ...]:
    """The keys that lead to `r`, if the result is `{"resource": r.address, ...}`."""
    pairs = rows[head].pairs() if head is not None and rows[head].op == "object" else []
    row = next((value for key, value in pairs if rows[key].is_constant("resource")), None)
    keys: list[int] = []
    while row is not None and rows[row].op == "get":
        row, key = rows[row].arguments
        keys.insert(0, key)
    return tuple(keys[:-1])


def _among_arguments(fields: Pattern) -> Pattern | None:
    return fields[1:] if not fields or fields[0] in _ARGUMENTS else None
