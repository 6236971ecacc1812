"""What one rule can read, as plain data that can be cached."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self, TypeAlias

from policy_gate.model.stack import Json
from policy_gate.rego.reads.shape import META_ARGUMENTS, Pattern
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import RegoSet

Row: TypeAlias = tuple[str, Json, tuple[int, ...]]  # a term's op and value, and the rows of its arguments


class Read(NamedTuple):
    pattern: Pattern
    depth: Depth
    counted: bool = False
    keys: tuple[int, ...] = ()  # the row of each key of the pattern
    guards: tuple[int, ...] = ()  # the rows of the bodies around it, outermost first
    head: int | None = None  # the row of what the outermost body returns
    linked_from: int | None = None  # the variable of the entity whose link leads here
    part: int = 0  # which of the rule's documents the outermost body belongs to


class ReadSet:
    def __init__(
        self,
        reads: Sequence[Read],
        rows: Sequence[Row] = (),
        needs_types: frozenset[str] | None = None,
        warnings: Sequence[str] = (),
    ) -> None:
        self.needs_types = needs_types  # without one of these types the rule has nothing to say
        self.warnings = tuple(warnings)
        # Most rules of a large set do not apply to a given stack, so loading one leaves this as text.
        self._content: tuple[Sequence[Read], Sequence[Row]] | str = (reads, rows)

    @property
    def reads(self) -> Sequence[Read]:
        return self._unpacked()[0]

    @property
    def rows(self) -> Sequence[Row]:
        return self._unpacked()[1]

    @cached_property
    def shapes(self) -> frozenset[tuple[Pattern, Depth]]:
        """The distinct places that are read, and how deeply. They are far fewer than the reads."""
        return frozenset((read.pattern, read.depth) for read in self.reads)

    def _unpacked(self) -> tuple[Sequence[Read], Sequence[Row]]:
        content = self._content
        if isinstance(content, str):
            reads, rows = json.loads(content)
            content = self._content = (
                [
                    Read(tuple(pattern), Depth(depth), counted, tuple(keys), tuple(guards), *rest)
                    for pattern, depth, counted, keys, guards, *rest in reads
                ],
                [(op, _decode(value), tuple(arguments)) for op, value, arguments in rows],
            )
        return content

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
                case ("resource" | "data" as view, str(type), _, *rest):
                    section = "resources" if view == "resource" else "data_sources"
                    rest = rest if rest and isinstance(rest[0], str) else rest[1:]
                    if rest and rest[0] in (*META_ARGUMENTS, "dynamic"):
                        continue
                case _:
                    continue
            if rest and isinstance(rest[0], str):
                yield section, type, tuple(key for key in rest if isinstance(key, str))

    def to_json(self) -> dict[str, Json]:
        rows = [(op, _encode(value), arguments) for op, value, arguments in self.rows]
        return {
            "needs_types": None if self.needs_types is None else sorted(self.needs_types),
            "warnings": self.warnings,
            "content": json.dumps([self.reads, rows], separators=(",", ":")),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Json]) -> Self:
        types = saved["needs_types"]
        loaded = cls((), (), None if types is None else frozenset(types), saved["warnings"])
        loaded._content = saved["content"]
        return loaded


def _encode(value: Json) -> Json:
    """JSON has no sets, so every array says first whether it is one."""
    if isinstance(value, list | RegoSet):
        return [isinstance(value, RegoSet), *map(_encode, value)]
    return {key: _encode(item) for key, item in value.items()} if isinstance(value, dict) else value


def _decode(value: Json) -> Json:
    if isinstance(value, list):
        return (RegoSet if value[0] else list)(map(_decode, value[1:]))
    return {key: _decode(item) for key, item in value.items()} if isinstance(value, dict) else value
