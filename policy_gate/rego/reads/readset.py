"""What one rule can read, as plain data that can be cached.

    some r in input.resources.bucket
    r.values.acl == "public"

reads the pattern `("resources", "bucket", None, "values", "acl")`, where None is any key. The rule's terms
and conditions (see `terms`) are kept in a table of rows, and everything else refers to them by row number.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import repeat, takewhile, zip_longest
from typing import NamedTuple, Self

from policy_gate.model.stack import Json
from policy_gate.rego.reads.shape import ADDRESS_AT, LINK_FIELDS, META_ARGUMENTS, TYPED_SECTIONS, Key, Pattern
from policy_gate.rego.reads.state import Depth
from policy_gate.rego.reads.terms import LENSES, RegoSet


class Row(NamedTuple):
    """A `Term`, with row numbers in place of its arguments."""

    op: str
    value: Json
    arguments: tuple[int, ...]

    def is_constant(self, value: Json) -> bool:
        return self.op == "const" and self.value == value

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.arguments[::2], self.arguments[1::2], strict=True))


class Rows(list[Row]):
    """One rule's table."""

    def __init__(self, rows: Iterable[Row]) -> None:
        super().__init__(rows)
        self._variables: dict[int, frozenset[int]] = {}

    def variables_in(self, row: int) -> frozenset[int]:
        if row not in self._variables:
            op, _, arguments = self[row]
            own = frozenset([row] if op == "var" else ())
            parts = {own, *map(self.variables_in, arguments)}
            largest = max(parts, key=len)  # most rows add no variable, and can share a set
            self._variables[row] = largest if all(map(largest.issuperset, parts)) else own.union(*parts)
        return self._variables[row]

    @cached_property
    def met(self) -> frozenset[int]:
        """The look-ups of what a loop or a link has met, and so is there even if it is a stand-in."""
        loops = {row.arguments[0]: row.arguments[1] for row in self if row.op == "each"}

        def is_met(base: int, key: int) -> bool:
            op, _, arguments = self[key]
            if op == "var":
                return key not in loops or loops[key] == base or self[loops[key]].op == "mix"
            return op == "get" and self[arguments[1]].is_constant("address")

        return frozenset(at for at, row in enumerate(self) if row.op == "get" and is_met(*row.arguments))

    def under(self, rows: Iterable[int]) -> set[int]:
        """Those rows, and all that they are made of."""
        pending, seen = list(rows), set()
        while pending:
            if (row := pending.pop()) not in seen:
                seen.add(row)
                pending += self[row].arguments
        return seen


class KeyTest(NamedTuple):
    """A condition on one key of an object, as in `not after.tags`."""

    op: str  # `defined` if the key must be there, `holds` if it must also not be false
    key: str  # empty if the condition is of another kind


class Read(NamedTuple):
    pattern: Pattern
    depth: Depth
    counted: bool = False  # the answer can change with the number of entries there, as under `count` or `not`
    keys: tuple[int, ...] = ()  # the row of each key of the pattern
    guards: tuple[int, ...] = ()  # the rows of the bodies around it, outermost first
    head: int | None = None  # the row of what the outermost body returns
    linked_from: int | None = None  # the variable of the entity whose link leads here
    part: int = 0  # which of the rule's documents (`deny`, `warn`, `exception`) has the outermost body
    # If several chains of inner bodies lead to the read, the `fork` row that holds them all.
    # `guards` then has only the shortest.
    fork: int | None = None
    # Under a `not` or a count: a bit for each key that is asked for, and not found by a loop over its place.
    asked: int = 0

    @property
    def guards_before_fork(self) -> tuple[int, ...]:
        return self.guards if self.fork is None else self.guards[:1]


class ReadSet:
    def __init__(
        self,
        reads: Sequence[Read],
        rows: Sequence[Row] = (),
        needs_types: frozenset[str] | None = None,
        warnings: Sequence[str] = (),
        names_severity: bool = False,
    ) -> None:
        self.needs_types = needs_types  # without one of these types the rule has nothing to say
        self.warnings = tuple(warnings)
        self.names_severity = names_severity  # its set has the word, so a finding may state its own
        # Most rules of a large set do not apply to a given stack, so loading one leaves this as text.
        self._content: tuple[Sequence[Read], Rows] | str = (reads, Rows(rows))

    @property
    def reads(self) -> Sequence[Read]:
        return self._unpacked()[0]

    @property
    def rows(self) -> Rows:
        return self._unpacked()[1]

    @cached_property
    def shapes(self) -> frozenset[tuple[Pattern, Depth]]:
        """The distinct places that are read, and how deeply. They are far fewer than the reads."""
        return frozenset((read.pattern, read.depth) for read in self.reads)

    @cached_property
    def keys(self) -> frozenset[Key | None]:
        """All that its patterns name."""
        return frozenset().union(*(pattern for pattern, _ in self.shapes))

    @cached_property
    def sweeps(self) -> bool:
        """Whether a read takes in every key of the input, or every field of an entity."""
        return any(_sweeps(*shape) for shape in self.shapes)

    @cached_property
    def names(self) -> frozenset[str]:
        """Every text that the rule uses as a key or a constant. The types that it knows are among them."""
        return texts_of(self.rows)

    @cached_property
    def takes_resources_singly(self) -> bool:
        """Whether what the rule says of one resource rests on that resource alone."""
        loops: dict[tuple[int, ...], int] = {}
        for read in self.reads:
            root = read.pattern[0] if read.pattern else None
            at = ADDRESS_AT if root in TYPED_SECTIONS else 1 if root == "resource_changes" else None
            if root == "context" or (at and len(read.pattern) <= at and read.depth is Depth.PRESENT):
                continue
            if at is None or len(read.pattern) <= at or (read.counted and len(read.pattern) == at + 1):
                return False
            loop = loops.setdefault(read.guards[:1], read.keys[at])
            if loop != read.keys[at] or self.rows[loop].op != "var" or set(LINK_FIELDS) & set(read.pattern):
                return False
        return True

    def _unpacked(self) -> tuple[Sequence[Read], Rows]:
        content = self._content
        if isinstance(content, str):
            reads, rows = json.loads(content)
            content = self._content = (
                [*_records(Read, reads, tuple, Depth, bool, tuple, tuple)],
                Rows(_records(Row, rows, str, _decode, tuple)),
            )
        return content

    def attributes(self) -> set[tuple[str, str, tuple[str, ...]]]:
        """The (section, type, path) of each attribute that is read by name. Paths have no list indices."""
        return set(self._attributes())

    def _attributes(self) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        for read in self.reads:
            match tuple(takewhile(lambda key: key not in LENSES, read.pattern)):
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
                case ("resource_changes", _, "change", "after", *rest) if type := self.required_type(read):
                    section = "resources"
                case _:
                    continue
            if rest and isinstance(rest[0], str):
                yield section, type, tuple(key for key in rest if isinstance(key, str))

    def required_type(self, read: Read) -> str:
        """The type that the rule asks of the change that is read, as in `change.type == "bucket"`."""
        rows = self.rows
        conditions = (rows[row] for body in read.guards[:1] for row in rows[body].arguments)
        for test in (rows[condition.arguments[0]] for condition in conditions if condition.op == "holds"):
            if test.op == "call" and test.value == "equal":
                name, field = sorted((rows[row] for row in test.arguments), key=lambda row: row.op)
                if name.op == "const" and field.op == "get":
                    change, key = (rows[row] for row in field.arguments)
                    if key.is_constant("type") and change.arguments[1:] == read.keys[1:2]:
                        return str(name.value)
        return ""

    def parameters(self) -> set[str]:
        """The parameters that are read with no fallback."""
        named = {one[2] for one, _ in self.shapes if one[:2] == ("context", "parameters") and len(one) > 2}
        negations = self.negated_tests() if named else []
        optional = {test.key for tests in negations if all(one.key for one in tests) for test in tests}
        return {name for name in named - optional if isinstance(name, str)}

    def negated_tests(self, among: Iterable[int] | None = None) -> list[list[KeyTest]]:
        """For each `not` in the rule, or among those rows, the conditions under it."""
        rows = self.rows if among is None else map(self.rows.__getitem__, among)
        return [list(self._key_tests(row)) for row in rows if row.op == "not"]

    def _key_tests(self, condition: Row) -> Iterator[KeyTest]:
        for inner in map(self.rows.__getitem__, condition.arguments):
            if inner.op in ("all", "any"):
                yield from self._key_tests(inner)
            else:
                yield KeyTest(inner.op, self._tested_key(inner))

    def _tested_key(self, condition: Row) -> str:
        if condition.op not in ("holds", "defined"):
            return ""
        subject = self.rows[condition.arguments[0]]
        key = self.rows[subject.arguments[1]] if subject.op == "get" else None
        return key.value if key and key.op == "const" and isinstance(key.value, str) else ""

    def to_json(self) -> dict[str, Json]:
        rows = [(op, _encode(value), arguments) for op, value, arguments in self.rows]
        return {
            "needs_types": None if self.needs_types is None else sorted(self.needs_types),
            "warnings": self.warnings,
            "names_severity": self.names_severity,
            "content": json.dumps([_packed(self.reads, Read), _packed(rows, Row)], separators=(",", ":")),
        }

    @classmethod
    def from_json(cls, saved: dict[str, Json]) -> Self:
        types = saved["needs_types"]
        loaded = cls(
            (), (), None if types is None else frozenset(types), saved["warnings"], saved["names_severity"]
        )
        loaded._content = saved["content"]
        return loaded


def texts_of(rows: Iterable[Row]) -> frozenset[str]:
    constants = (row.value for row in rows if row.op == "const")
    lists = (one if isinstance(one, list | dict | RegoSet) else [one] for one in constants)
    return frozenset(name for names in lists for name in names if isinstance(name, str))


def _sweeps(pattern: Pattern, depth: Depth) -> bool:
    is_whole = depth >= Depth.SET
    if not pattern or pattern[0] is None:
        return is_whole or bool(pattern)
    return pattern[0] in TYPED_SECTIONS and (is_whole if len(pattern) < 4 else pattern[3] is None)


def _packed(records: Sequence[tuple[Json, ...]], kind: type[Read | Row]) -> Json:
    """For each field, its distinct values and each record's choice of them. Loaded records share those."""
    fields = []
    for position in range(len(kind._fields)):
        values = [record[position] for record in records]
        texts = list(map(repr, values))  # since 1 equals True, and lists have no hash
        distinct = dict(zip(texts, values, strict=True))
        numbers = {text: number for number, text in enumerate(distinct)}
        fields.append((list(distinct.values()), [numbers[text] for text in texts]))
    return fields


def _records(kind: type[Read | Row], fields: Json, *decoders: Callable[[Json], Json]) -> Iterator[Json]:
    """What `_packed` was given. The last fields may need no decoder."""
    columns = []
    for (values, chosen), decode in zip_longest(fields, decoders):
        distinct = list(map(decode, values)) if decode else values
        columns.append(map(distinct.__getitem__, chosen))
    return map(tuple.__new__, repeat(kind), zip(*columns, strict=True))  # thrice as quick as calling `kind`


def _encode(value: Json) -> Json:
    """JSON has no sets, so every array says first whether it is one."""
    if isinstance(value, list | RegoSet):
        return [isinstance(value, RegoSet), *map(_encode, value)]
    return {key: _encode(item) for key, item in value.items()} if isinstance(value, dict) else value


def _decode(value: Json) -> Json:
    if isinstance(value, list):
        return (RegoSet if value[0] else list)(map(_decode, value[1:]))
    return {key: _decode(item) for key, item in value.items()} if isinstance(value, dict) else value
