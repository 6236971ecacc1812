"""Bodies that can never hold, because they need a path that the input or the data lacks. They cover nothing.

The shape alone rules most such paths out, and compiling remarks on those. The rest are nested wrongly:
they put a key of the shape where the template chooses the names, so the stack has the last word.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.model.stack import Stack
from policy_gate.rego.reads.readset import ReadSet, Row, Rows
from policy_gate.rego.reads.shape import (
    BLOCK_DEPTHS,
    CONFTEST_VIEWS,
    PLAN_WRAPPERS,
    TYPED_SECTIONS,
    Lack,
    Pattern,
    never_supplied,
)
from policy_gate.rego.reads.strays import stray
from policy_gate.rego.reads.terms import MISSING_DATA, RegoSet
from policy_gate.rego.reads.walks import ELSEWHERE

_OUTERMOST = (*CONFTEST_VIEWS, *TYPED_SECTIONS, "resource_changes", "planned_values", "configuration")
_HOLDING_ANY = (*PLAN_WRAPPERS, "locals")  # where one of those keys can really be a level down


class _Suspects(NamedTuple):
    absent: frozenset[Pattern]  # from every input
    shifted: frozenset[Pattern]  # each ends in a key that may belong a level further up
    compared: dict[int, Pattern]  # by row, the comparisons of a collection with a scalar
    lacks_data: bool


_known: WeakKeyDictionary[ReadSet, _Suspects] = WeakKeyDictionary()


class Futility:
    """Of one rule on one stack."""

    def __init__(self, reads: ReadSet, stack: Stack) -> None:
        if reads not in _known:
            _known[reads] = _suspects(reads)
        absent, shifted, self._compared, self._lacks_data = _known[reads]
        misplaced = [lack for pattern in shifted if (lack := _misplaced(pattern, stack))]
        reason = "which is a whole block or list, and compares it with a single value."
        self.misnested = sorted(
            {*misplaced, *(Lack(one, reason) for one in self._compared.values())}, key=str
        )
        self._absent = absent.union(lack.pattern for lack in misplaced)
        self._rows = reads.rows
        self._failing: dict[int, bool] = {}

    def rules_out(self, bodies: Iterable[int]) -> bool:
        return bool(self._absent or self._compared or self._lacks_data) and any(map(self._fails, bodies))

    def _fails(self, row: int) -> bool:
        """Whether the condition never holds, or the term is never defined."""
        if row not in self._failing:
            op, value, arguments = self._rows[row]
            if op == "unknown":
                fails = value == MISSING_DATA.value
            elif op == "any":
                fails = all(map(self._fails, arguments))
            elif op == "get":
                fails = _place(self._rows, row) in self._absent or self._fails(arguments[0])
            elif op == "holds" and arguments[0] in self._compared:
                fails = True
            else:
                fails = op in ("all", "each", "defined", "holds", "call") and any(map(self._fails, arguments))
            self._failing[row] = fails
        return self._failing[row]


def _suspects(reads: ReadSet) -> _Suspects:
    patterns = {pattern for pattern, _ in reads.shapes if pattern}
    absent = (lack.pattern for one in patterns if (lack := never_supplied(one) or stray(one)))
    shifted = set(filter(None, map(_shifted, patterns)))
    if any(pattern[0] in _HOLDING_ANY for pattern in patterns):
        shifted = {pattern for pattern in shifted if pattern[0] is not None}
    # A rule that also looks inside is ready for a collection.
    whole = {
        one
        for one in filter(_is_collection, patterns)
        if not any(other[: len(one)] == one != other for other in patterns)
    }
    compared = {
        number: place
        for number, row in enumerate(reads.rows if whole else ())
        for operand in _taken_for_scalars(reads.rows, row)
        if (place := _place(reads.rows, operand)) in whole
    }
    lacks_data = any(row.op == "unknown" and row.value == MISSING_DATA.value for row in reads.rows)
    return _Suspects(frozenset(absent), frozenset(shifted), compared, lacks_data)


def _shifted(pattern: Pattern) -> Pattern:
    """The part of it that may have one loop too many."""
    match pattern:
        case (None, str(key), *_) if key in _OUTERMOST:
            return pattern[:2]
        case ("resource" | "data", None, str(), *_):
            return pattern[:3]
        case (section, _, _, None, "values", *_) if section in TYPED_SECTIONS:
            return pattern[:5]
    return ()


def _misplaced(pattern: Pattern, stack: Stack) -> Lack | None:
    """None if the stack has something of that name there."""
    key, entities = pattern[-1], stack.entities.values()
    if pattern[0] is None:
        is_wrong = not any(key in (one.type or one.name, one.written_type) for one in entities)
        hint = "The input is one stack, not a list of files."
    elif pattern[0] in TYPED_SECTIONS:
        own = (one for one in entities if pattern[1] in (None, one.type, one.written_type))
        is_wrong = not any(key in one.values or any(h.path[:1] == (key,) for h in one.holes) for one in own)
        hint = "Entries are keyed by type, and then by address."
    else:
        is_wrong = key in stack.types() and all(one.name != key for one in entities)
        hint = "Blocks are keyed by type, and then by name."
    return Lack(pattern, f'where "{key}" is one level too deep. {hint}') if is_wrong else None


def _is_collection(pattern: Pattern) -> bool:
    if pattern[0] == "resource_changes":
        return pattern[2:] == ("change", "actions")
    depth = 2 if pattern[0] in ("variables", "outputs") else BLOCK_DEPTHS.get(str(pattern[0]))
    return len(pattern) == depth and isinstance(pattern[-1], str)


def _taken_for_scalars(rows: Rows, test: Row) -> Iterator[int]:
    """Comparing with null, false or "" only asks whether something is there."""
    if test.op != "call" or test.value not in ("equal", "internal.member_2"):
        return
    for operand, other in (test.arguments, test.arguments[::-1])[: 2 if test.value == "equal" else 1]:
        value = rows[other].value if rows[other].op == "const" else None
        options = value if test.value != "equal" and isinstance(value, list | RegoSet) else [value]
        if options and all(one and isinstance(one, str | int | float) for one in options):
            yield operand


def _place(rows: Rows, row: int) -> Pattern:
    """Empty if the term is no part of the input, or one that a walk may have found at any depth."""
    keys: list[Row] = []
    while rows[row].op == "get":
        row, key = rows[row].arguments
        keys.insert(0, rows[key])
    if rows[row].op != "input" or any(key.op == "unknown" and key.value == ELSEWHERE for key in keys):
        return ()
    return tuple(key.value if key.op == "const" and type(key.value) in (str, int) else None for key in keys)
