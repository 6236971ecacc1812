"""Arguments that a provider would convert, on a type of which we have no facts.

`size = "5"` reaches the provider as 5 if the argument is a number, and as "5" if it is a string. We cannot
tell which, so a rule that takes the value for another type than it has here is undecided.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.model.stack import AttributePath, Json, Stack, names_of
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.reads.bodies import MATCHING, ON_TEXT, Body, bodies_of, looked_up, sources
from policy_gate.rego.reads.builtins import COLLECTIONS, ORDERINGS, entries, order
from policy_gate.rego.reads.readset import Read, ReadSet, Rows
from policy_gate.rego.reads.terms import RegoSet

_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")
_BOOLS = {"true": True, "false": False}
_ON_NUMBERS = frozenset({*ORDERINGS, "plus", "minus", "mul", "div", "rem", "is_number", "numbers.range"})


class _Match(NamedTuple):
    """A term is compared with some others, or looked up among them."""

    term: int
    constants: list[Json]
    names: set[str]  # of parameters, or of other arguments
    beside: tuple[int, ...]  # the conditions of the innermost body that does so


class Uses:
    """What one body does with the values under each key. The next may be about another type."""

    def __init__(self, rows: Rows, body: Body) -> None:
        self.reads, self._rows = body.reads, rows
        self._as_number, self._as_bool, self._as_text = set[str](), set[str](), set[str]()
        self._matches = defaultdict[str, list[_Match]](list)
        # What it returns may hold a comparison too, as a hook's `is_passed` does.
        terms = tuple({row for one in body.reads for row in (one.head, *one.keys) if row is not None})
        scopes = (rows[row].arguments for row in body.rows | rows.under(terms) if rows[row].op == "all")
        for scope in (*scopes, *((row,) for row in terms)):
            pending = set(scope)
            seen = set(pending)
            while pending:
                if rows[row := pending.pop()].op != "all":
                    self._note(row, scope)
                    pending.update(set(rows[row].arguments) - seen)
                    seen.update(rows[row].arguments)

    def _note(self, row: int, beside: tuple[int, ...]) -> None:
        rows = self._rows
        op, name, arguments = rows[row]
        if op == "holds":
            self._as_bool |= sources(rows, arguments[0])[0]
        elif (pair := looked_up(rows[row])) and rows[pair[1]].op not in ("const", "var"):
            names, tables = sources(rows, pair[0])
            keys = [key for table in tables for key, _ in entries(table)]
            self._add(_Match(pair[1], keys, names, beside))
        elif op == "call" and name in MATCHING and (name != "minus" or any(map(self._is_set, arguments))):
            for term, other in permutations(arguments, 2) if arguments[1:] else [arguments * 2]:
                names, constants = sources(rows, other)
                self._add(_Match(term, constants, names, beside))
        elif op == "call" and (name in _ON_NUMBERS or name in ON_TEXT):
            taken = self._as_text if name in ON_TEXT else self._as_number
            # A last argument that is a count, as that of `substring` is, is no text.
            texts = {"substring": 1, "regex.find_n": 2}.get(name)
            taken.update(key for one in arguments[:texts] for key in sources(rows, one)[0])

    def _is_set(self, row: int) -> bool:
        return self._rows[row].op in ("set", "gather") or isinstance(self._rows[row].value, RegoSet)

    def _add(self, match: _Match) -> None:
        for key in sources(self._rows, match.term)[0]:
            self._matches[key].append(match)

    def mistakes(self, value: Json, names: tuple[str, ...], parameters: Json, *, around: str = "") -> bool:
        """Whether it takes the value for the other type. `around` is the key of a block that it scans."""
        other = converted(value)
        taken = (
            self._as_text if isinstance(other, str) else self._as_bool if other is False else self._as_number
        )
        if other is not True and not taken.isdisjoint(names):
            return True
        matches = [one for name in (*names, around) for one in self._matches.get(name, ())]
        wrong, right = ([one for one in matches if _meets(one, each, parameters)] for each in (other, value))
        # It is ready for both types only if it asks no more along with the one than with the other.
        return any(all(not self._further(twin) <= self._further(one) for twin in right) for one in wrong)

    def _further(self, match: _Match) -> set[int]:
        return {row for row in match.beside if match.term not in self._rows.under([row])}

    def compares_with_other_type(self, value: Json, names: tuple[str, ...], stack: Stack) -> bool:
        """Whether an argument that it compares the value with has it in the other type."""
        others = {other for name in names for one in self._matches.get(name, ()) for other in one.names}
        return any((other, order(converted(value))) in _arguments_of(stack) for other in others)


_known: WeakKeyDictionary[ReadSet, dict[tuple[int, ...], Uses]] = WeakKeyDictionary()
_arguments: WeakKeyDictionary[Stack, set[tuple[str, object]]] = WeakKeyDictionary()


def uses_in(reads: ReadSet) -> Mapping[tuple[int, ...], Uses]:
    """By the outermost guard of each body."""
    if reads not in _known:
        _known[reads] = {body.reads[0].guards[:1]: Uses(reads.rows, body) for body in bodies_of(reads)}
    return _known[reads]


def convertible(
    value: Json, cursor: Cursor, path: AttributePath = ()
) -> Iterator[tuple[AttributePath, Json]]:
    """The values that some rule reads, and that could be meant as another type."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if (inner := cursor.step(key)).is_read:
                yield from convertible(item, inner, (*path, key))
    elif converted(value) is not None:
        yield path, value


def mistaking(
    value: Json,
    path: AttributePath,
    cursor: Cursor,
    reads: Mapping[str, ReadSet],
    stack: Stack,
    parameters: Json,
) -> dict[str, list[Read]]:
    """The reads of the value, by rule, in the bodies whose answer its conversion could change."""
    by_body = defaultdict(list)
    for rule, read in cursor.readers:
        named = (key for key in reversed(read.pattern) if isinstance(key, str))
        by_body[rule, read.guards[:1], next(named, "")].append(read)
    by_rule, names = defaultdict[str, list[Read]](list), names_of(path)
    for (rule, body, last), own in by_body.items():
        uses = uses_in(reads[rule])[body]
        if uses.mistakes(value, names, parameters, around=last) or uses.compares_with_other_type(
            value, names, stack
        ):
            by_rule[rule] += own
    return by_rule


def converted(value: Json) -> Json:
    """The value in the other type that it could be meant as, if there is one."""
    if not isinstance(value, str):
        return None if value is None else str(value).lower()
    if _NUMBER.fullmatch(value):
        return float(value) if "." in value else int(value)
    return _BOOLS.get(value)


def _meets(match: _Match, value: Json, parameters: Json) -> bool:
    given = [parameters.get(name) for name in match.names]
    given += [one for name, one in _scalars(parameters, "") if name in match.names] if given else []
    keys = [list(one) for one in given if isinstance(one, dict)]
    return any(
        one == value and (type(one) is bool) == (type(value) is bool)
        for _, one in _scalars([match.constants, given, keys], "")
    )


def _scalars(value: Json, name: str) -> Iterator[tuple[str, Json]]:
    """Each with the last name on the way to it."""
    if not isinstance(value, COLLECTIONS):
        yield name, value
    for key, item in entries(value):
        yield from _scalars(item, key if isinstance(value, dict) else name)


def _arguments_of(stack: Stack) -> set[tuple[str, object]]:
    if stack not in _arguments:
        values = [entity.values for entity in stack.entities.values()]
        _arguments[stack] = {(name, order(one)) for name, one in _scalars(values, "")}
    return _arguments[stack]
