"""What one rule can read, as plain data that can be cached."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from policy_gate.model.stack import Json
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import RegoSet

Key: TypeAlias = str | int
Pattern: TypeAlias = tuple[Key | None, ...]  # None stands for any key
Row: TypeAlias = tuple[str, Json, tuple[int, ...]]  # a term's op and value, and the rows of its arguments


class Read(NamedTuple):
    pattern: Pattern
    depth: Depth
    counted: bool = False
    keys: tuple[int, ...] = ()  # the row of each key of the pattern
    guards: tuple[int, ...] = ()  # the rows of the bodies around it, outermost first
    head: int | None = None  # the row of what the outermost body returns
    linked_from: int | None = None  # the variable of the entity whose link leads here


@dataclass(frozen=True, eq=False)
class ReadSet:
    reads: tuple[Read, ...]
    rows: tuple[Row, ...] = ()
    needs_types: frozenset[str] | None = None  # without one of these types the rule has nothing to say
    warnings: tuple[str, ...] = ()

    def attributes(self) -> set[tuple[str, str, tuple[str, ...]]]:
        """The (section, type, path) of each attribute that is read by name. Paths have no list indices."""
        return set(self._attributes())

    def _attributes(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        for read in self.reads:
            match read.pattern:
                case ("resources" | "data_sources" | "providers" as section, str(type), _, field, *rest):
                    if field == "refs" and rest and isinstance(rest[0], str):
                        rest = [*rest[0].split(".")]
                    elif field not in ("values", "origins"):
                        continue
                case ("resource" | "data" as view, str(type), _, _, *rest):
                    section = "resources" if view == "resource" else "data_sources"
                case _:
                    continue
            if rest and isinstance(rest[0], str):
                yield section, type, tuple(key for key in rest if isinstance(key, str))

    def to_json(self) -> dict[str, Json]:
        return {
            "reads": self.reads,
            "rows": [(op, _encode(value), arguments) for op, value, arguments in self.rows],
            "needs_types": None if self.needs_types is None else sorted(self.needs_types),
            "warnings": self.warnings,
        }

    @classmethod
    def from_json(cls, saved: dict[str, Json]) -> Self:
        return cls(
            tuple(
                Read(tuple(pattern), Depth(depth), counted, tuple(keys), tuple(guards), head, linked_from)
                for pattern, depth, counted, keys, guards, head, linked_from in saved["reads"]
            ),
            tuple((op, _decode(value), tuple(arguments)) for op, value, arguments in saved["rows"]),
            None if saved["needs_types"] is None else frozenset(saved["needs_types"]),
            tuple(saved["warnings"]),
        )


def _encode(value: Json) -> Json:
    """JSON has no sets, so every array says first whether it is one."""
    if isinstance(value, list | RegoSet):
        return [isinstance(value, RegoSet), *map(_encode, value)]
    return {key: _encode(item) for key, item in value.items()} if isinstance(value, dict) else value


def _decode(value: Json) -> Json:
    if isinstance(value, list):
        return (RegoSet if value[0] else list)(map(_decode, value[1:]))
    return {key: _decode(item) for key, item in value.items()} if isinstance(value, dict) else value
