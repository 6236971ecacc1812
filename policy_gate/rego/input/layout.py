"""Whether a rule takes a block for an object, as in `b.logging.prefix`, or for a list of them.

conftest has had both forms, and a plan's `configuration` has whichever the provider chose.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.reads.bodies import MATCHING, ON_TEXT, Body, bodies_of, looked_up, sources
from policy_gate.rego.reads.builtins import ORDERINGS, entries
from policy_gate.rego.reads.readset import Read, ReadSet, Row, Rows
from policy_gate.rego.reads.shape import BLOCK_DEPTHS, Pattern
from policy_gate.rego.reads.terms import LENSES, RegoSet

_Use: TypeAlias = Literal["object", "keys", "list", "count", "loop", "first", "index", "constant"]

_TAKEN_FOR: dict[str, _Use] = {
    "is_array": "list",
    **dict.fromkeys(("is_object", "object.get", "json.filter", "json.remove"), "object"),
}
_SCALAR_TESTS = ("is_string", "is_number", "is_boolean", *ORDERINGS)
_OF_PROVIDER = (("source",), ("version",))  # what stands before these is a provider's name, and no index


class Places(frozenset[Pattern]):
    def has(self, path: AttributePath | Pattern) -> bool:
        return any(len(one) == len(path) and all(map(_may_be_same, one, path)) for one in self)


def _may_be_same(key: object, other: object) -> bool:
    return key is None or other is None or key == other


class Layout(NamedTuple):
    """A place that the rule is ready to find in either form is among neither `objects` nor `lists`."""

    objects: Places = Places()
    lists: Places = Places()
    by_keys: Places = Places()  # the objects whose keys it goes through
    constants: Places = Places()  # the expressions of `configuration` that it takes for arguments
    indexed: Places = Places()  # the names under which it reads a block by its position
    first_only: Places = Places()  # and those under which it reads nothing but `[0]`
    bare: frozenset[str] = frozenset()  # the views that it reads as older conftest had them
    # All that it reads, if that decides which instances are shown. It then has an input of its own.
    private: frozenset[Pattern] = frozenset()

    def wants_object(self, path: AttributePath, *, otherwise: bool) -> bool:
        return not self.lists.has(path) and (otherwise or self.objects.has(path))


def layout_of(reads: ReadSet) -> Layout:
    patterns = frozenset(pattern for pattern, _ in reads.shapes if pattern)
    is_declared = any(pattern[0] == "configuration" for pattern in patterns)
    if not is_declared and not any(map(_may_be_block, patterns)):
        return Layout()
    uses: dict[_Use, dict[Pattern, set[object]]] = defaultdict(lambda: defaultdict(set))
    for body in bodies_of(reads):
        # For older conftest, a condition is often written twice: for one block, and for several.
        constants = (reads.rows[row].value for row in body.rows if reads.rows[row].op == "const")
        wording = frozenset(repr(one) for one in constants if one != 0 or one is False)
        for use, place in _uses(reads.rows, body):
            if place and _may_be_block(place):
                uses[use][place].add(wording)
    as_object, as_list = uses["object"], uses["list"]
    objects = Places(
        place
        for place, bodies in as_object.items()
        if bodies.difference(as_list.get(place, ()))
        and not (place[:-1] in as_list and not isinstance(place[-1], str))  # an item of a list of blocks
    )
    lists = {place for place, bodies in as_list.items() if bodies.difference(as_object.get(place, ()))}
    repeatable = (place for place in uses["count"] if place[0] != "terraform")
    lists.update(place for place in repeatable if not Places(as_object).has(place))
    indexed = Places(place for place in (*uses["first"], *uses["index"]) if _holds_instances(place))
    others = Places((*uses["loop"], *uses["count"], *uses["index"]))
    listed_views = {place[0] for place in as_list if _is_outermost(place)}
    is_by_name = any(_is_outermost(place) and place[-1] is not None for place in objects)
    return Layout(
        objects,
        # Lists are the usual form, so most rules for conftest state nothing and can share one input.
        Places(place for place in lists if objects or place[0] == "configuration"),
        Places(place for place in uses["keys"] if place in objects),
        Places(uses["constant"]),
        indexed,
        Places(place for place in indexed if not others.has(place)),
        frozenset(str(one[0]) for one in objects if _is_outermost(one) and one[0] not in listed_views),
        patterns if is_declared or indexed or is_by_name else frozenset(),
    )


def _may_be_block(place: Pattern) -> bool:
    if place[0] == "configuration":
        return "expressions" in place[:-1]
    return place[0] in BLOCK_DEPTHS and len(place) >= BLOCK_DEPTHS[str(place[0])]


def _is_outermost(place: Pattern) -> bool:
    return len(place) == BLOCK_DEPTHS.get(str(place[0]))


def _holds_instances(place: Pattern) -> bool:
    """In conftest, a name has one block. Here it has one for each instance."""
    return _is_outermost(place) and place[0] in ("resource", "data", "module")


def _uses(rows: Rows, body: Body) -> Iterator[tuple[_Use, Pattern]]:
    texts, of_arguments = set(_taken_for_text(rows, body)), set(_taken_for_arguments(rows, body))
    for read in body.reads:
        steps = list(zip(read.pattern, read.keys, strict=False))
        is_name = _which_are_names(rows, read, texts, of_arguments)
        for at, (key, row) in enumerate(steps):
            place = read.pattern[:at]
            if key in LENSES:
                break
            if key in ("constant_value", "references") and place[:1] == ("configuration",):
                yield "constant", place
                break
            is_requirement = place[-1:] == ("required_providers",) and read.pattern[at + 1 :] in _OF_PROVIDER
            if is_name[at] or is_requirement:
                yield "object", place
                if key is None:
                    yield "keys", place
            elif key is not None:
                yield "list", place
                yield "index" if key else "first", place
            else:
                yield "count" if rows[row].op == "unknown" else "loop", place
                if is_name[at + 1 : at + 2] == [True]:
                    yield "list", place
    for op, name, arguments in map(rows.__getitem__, body.rows):
        if op != "call":
            continue
        if name in _TAKEN_FOR:
            yield from ((_TAKEN_FOR[name], place) for place in _places(rows, arguments[0]))
        elif name == "object.subset" and any(_is_object(rows[row]) for row in arguments):
            yield from (("object", place) for row in arguments for place in _places(rows, row))


def _which_are_names(rows: Rows, read: Read, texts: set[int], of_arguments: set[int]) -> list[bool]:
    """For each key of the read, whether it is a name and no index."""
    steps = list(zip(read.pattern, read.keys, strict=False))
    is_name = [isinstance(key, str) or row in texts or rows[row].op in ("get", "text") for key, row in steps]
    # Only of an outermost block: further in, a list may hold scalars.
    top = BLOCK_DEPTHS.get(str(read.pattern[0]), len(steps)) if steps else 0
    for at, (_, row) in enumerate(steps[top : top + 2], top):
        if row in of_arguments and rows[row].op == "var" and not is_name[top]:
            is_name[at] = True
    return is_name


def _is_object(row: Row) -> bool:
    return row.op == "object" or isinstance(row.value, dict)


def _taken_for_text(rows: Rows, body: Body) -> Iterator[int]:
    for row in map(rows.__getitem__, body.rows):
        if (pair := looked_up(row)) and rows[pair[0]].op == "const":
            if any(isinstance(key, str) for key, _ in entries(rows[pair[0]].value)):
                yield pair[1]
        elif row.op == "call" and (keys := [key for one in row.arguments for key in _variables(rows, one)]):
            constants = (one for at in row.arguments if rows[at].op != "get" for one in sources(rows, at)[1])
            items = (item for one in constants for item in _flat(one))
            if row.value in ON_TEXT or (
                row.value in MATCHING and any(isinstance(item, str) for item in items)
            ):
                yield from keys


def _taken_for_arguments(rows: Rows, body: Body) -> Iterator[int]:
    """Keys that lead to a scalar, or that a parameter names. Neither fits a list of blocks."""
    for row in map(rows.__getitem__, body.rows):
        is_match = row.op == "call" and row.value in MATCHING
        operands = row.arguments if is_match else looked_up(row)
        if any(
            place[:1] == ("context",)
            for one in operands
            for at in _members(rows, one)
            for place in _places(rows, at)
        ):
            yield from (key for one in operands for key in _variables(rows, one))
        constants = (one for at in operands if rows[at].op == "const" for one in _flat(rows[at].value))
        if row.op == "call" and (row.value in ON_TEXT or row.value in _SCALAR_TESTS):
            scalars = row.arguments
        elif any(isinstance(one, str | int | float) and one != "" and one is not False for one in constants):
            is_found_in = not is_match or row.value == "internal.member_2"
            scalars = operands if not is_found_in else operands[:1] if is_match else operands[1:]
        else:
            continue
        yield from (
            rows[at].arguments[1] for one in scalars for at in _members(rows, one) if rows[at].op == "get"
        )


def _flat(constant: Json) -> Iterable[Json]:
    return constant if isinstance(constant, list | RegoSet) else [constant]


def _members(rows: Rows, row: int) -> Sequence[int]:
    """What a collection that the rule builds holds, or else the term itself."""
    op, _, arguments = rows[row]
    return arguments[1::2] if op == "gather" else arguments if op in ("set", "array") else [row]


def _variables(rows: Rows, row: int) -> list[int]:
    return [one for one in _members(rows, row) if rows[one].op == "var"]


def _places(rows: Rows, row: int) -> list[Pattern]:
    """Those of the input that the term may be."""
    op, _, arguments = rows[row]
    if op == "get":
        key = rows[arguments[1]]
        step = key.value if key.op == "const" and type(key.value) in (str, int) else None
        return [(*place, step) for place in _places(rows, arguments[0])]
    if op == "choice":
        return [place for option in arguments[1::2] for place in _places(rows, option)]
    return [()] if op == "input" else []
