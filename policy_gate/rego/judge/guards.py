"""Evaluates a rule's conditions on one input, in three-valued logic.

`r.values.direction == "ingress"` is True or False where the direction is known, and None where it is not.
True and False must hold for every filling-in of the unknowns, since a pass can rest on them. So whenever this
evaluator cannot go on (a built-in that it lacks, too many entries, too many steps) it answers None or
`UNKNOWN`.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple, TypeAlias

from policy_gate.model.stack import ANY_KEY, AttributePath, Json
from policy_gate.rego.input import uncertain
from policy_gate.rego.input.uncertain import (
    SOMETHING,
    UNDEFINED,
    UNKNOWN,
    Bag,
    Between,
    Blocks,
    KeyOf,
    Members,
    Perhaps,
    Truth,
    Vague,
    Wording,
    is_known,
)
from policy_gate.rego.judge.wordings import call_on_wording
from policy_gate.rego.reads.builtins import (
    BUILTINS,
    CANNOT_SAY,
    COLLECTIONS,
    ORDERINGS,
    TYPE_TESTS,
    entries,
    look_up,
    make_set,
    order,
    under_lens,
)
from policy_gate.rego.reads.readset import Rows
from policy_gate.rego.reads.terms import LENSES, SPELT, RegoSet

Bindings: TypeAlias = Mapping[int, Json]  # by the variable's row
Pins: TypeAlias = Mapping[int, tuple[Json, ...]]  # the only keys to try for some variables


class Solution(NamedTuple):
    """One way in which a body can hold."""

    bound: Bindings
    is_sure: bool  # it holds whatever the unknowns are


class _Remembered(NamedTuple):
    value: Json
    bound: Bindings  # kept alive, since the memory's keys hold the ids of its values


_STEPS_FOR_EACH_ENTRY = 40
_MOST_REMEMBERED = 50_000
_VERB = re.compile(r"(%[-+# .0-9\[\]]*.)")
_PLAIN_TEXT = re.compile(r"[ !#-\[\]-~]*")


class GuardEvaluator:
    # Assume that no built-in fails. That is safe only for showing that a finding which OPA returned stands.
    trusts_built_ins = False
    # Addresses from an execution plan that lack their module, each with the part that is sure to end it.
    address_ends: Mapping[str, str] = {}

    def __init__(self, rows: Rows, document: Json, marked: "GuardEvaluator | None" = None) -> None:
        """For the document that OPA was sent, `marked` evaluates the marked one, and answers `is_set`."""
        self._rows = rows
        self._document = document
        self._is_as_sent = marked is not None
        self._allowance = 0
        self._steps = _STEPS_FOR_EACH_ENTRY
        self._memory: dict[object, _Remembered] = {}
        self._operations: dict[str, Callable[[Json, tuple[int, ...], Bindings], Json]] = {
            "call": self._call,
            "text": self._text,
            "array": lambda _, items, bound: [self.value(item, bound) for item in items],
            "set": self._set,
            "object": self._object,
            "choice": self._choice,
            "gather": self._gather,
            "test": lambda _, inner, bound: _boolean(self._truth(inner[0], bound)),
            "is_set": (marked or self)._is_set,
            "lazy": lambda *_: SOMETHING,
        }

    def solve(self, bodies: Sequence[int], pins: Pins, allowance: int) -> list[Solution]:
        """The ways in which the bodies, each inside the one before, can hold.

        Once `allowance` entries have been tried, a collection stands for one entry that could be anything.
        """
        self._allowance, self._steps = allowance, allowance * _STEPS_FOR_EACH_ENTRY
        return self._solve([row for body in bodies for row in self._rows[body].arguments], {}, pins)

    def _solve(self, conditions: Sequence[int], bound: Bindings, pins: Pins) -> list[Solution]:
        solutions = [Solution(bound, True)]
        for condition in conditions:
            op, _, arguments = self._rows[condition]
            if op == "each":
                variable, collection = arguments
                solutions = [
                    Solution({**one, variable: key}, is_sure and is_there)
                    for one, is_sure in solutions
                    for key, is_there in self._keys(self.value(collection, one), pins.get(variable))
                ]
            else:
                truths = [(one, is_sure, self._truth(condition, one)) for one, is_sure in solutions]
                solutions = [
                    Solution(one, is_sure and bool(truth))
                    for one, is_sure, truth in truths
                    if truth is not False
                ]
            if not solutions:
                break
        return solutions

    def _keys(self, collection: Json, pinned: tuple[Json, ...] | None) -> list[tuple[Json, bool]]:
        is_there, collection = type(collection) is not Perhaps, _listed(_entry(collection))
        if collection is UNDEFINED or not isinstance(collection, (*COLLECTIONS, Vague)):
            return []
        if pinned is not None:  # a stand-in is checked as if it were there
            items = [(key, _get(collection, key)) for key in pinned]
            return [(key, _is_defined(item) is True) for key, item in items if item is not UNDEFINED]
        if isinstance(collection, Members) and len(collection.items) <= self._allowance:
            self._allowance -= len(collection.items)
            return [*((KeyOf(defined=True, item=item), True) for item in collection.items), (UNKNOWN, False)]
        if isinstance(collection, Vague) or len(collection) > self._allowance:
            return [(UNKNOWN, False)]
        self._allowance -= len(collection)
        return [(key, is_there and uncertain.is_surely_there(item)) for key, item in entries(collection)]

    def _remembered(
        self, compute: Callable[[int, Bindings], Json], row: int, bound: Bindings, default: Json
    ) -> Json:
        """Terms share their parts, so without this the work would double with each level of helper."""
        used = self._rows.variables_in(row)
        key = (
            row,
            *[(v, k) if type(k) in (str, int) else (v, id(k), None) for v, k in bound.items() if v in used],
        )
        if key not in self._memory:
            if self._steps <= 0:
                return default
            self._steps -= 1
            if len(self._memory) > _MOST_REMEMBERED:
                self._memory.clear()
            self._memory[key] = _Remembered(compute(row, bound), bound)
        return self._memory[key].value

    def _truth(self, condition: int, bound: Bindings) -> Truth:
        used = self._rows.variables_in(condition)
        if any(key is UNKNOWN and variable in used for variable, key in bound.items()):
            return None  # the entry could be anything, so the answer could too
        truth: Truth = self._remembered(self._work_out_truth, condition, bound, None)
        return truth

    def _work_out_truth(self, condition: int, bound: Bindings) -> Truth:
        op, _, arguments = self._rows[condition]
        if op == "all":
            solutions = self._solve(arguments, bound, {})
            return (any(is_sure for _, is_sure in solutions) or None) if solutions else False
        if op == "any":
            result: Truth = False
            for option in arguments:
                truth = self._truth(option, bound)
                if truth:
                    return True
                result = None if truth is None else result
            return result
        if op == "not":
            truth = self._truth(arguments[0], bound)
            return None if truth is None else not truth
        if op == "defined" and self.trusts_built_ins and self._rows[arguments[0]].op in ("call", "unknown"):
            return True
        value = self.value(arguments[0], bound)
        if op == "holds" and (_entry(value) is False or type(value) is Vague):
            return False if _entry(value) is False or value is UNDEFINED else None
        return _is_defined(value)

    def result(self, row: int, bound: Bindings) -> Json:
        """A term's value in one of the solutions."""
        self._steps = max(self._steps, _STEPS_FOR_EACH_ENTRY)
        return self.value(row, bound)

    def looks(self, row: int, variable: int, key: Json) -> object:
        """All that the conditions learn from a plain look-up, a test of one, or the variable's loop."""
        op, _, arguments = self._rows[row]
        if op == "each":
            return tuple(is_there for _, is_there in self._keys(self.value(arguments[1], {}), (key,)))
        if op == "defined":
            return _is_defined(self.value(arguments[0], {variable: key}))
        value = self.value(row, {variable: key})
        return None if value is UNDEFINED else repr(value)

    def at(self, path: AttributePath) -> Json:
        return reduce(_get, path, self._document)

    def value(self, row: int, bound: Bindings) -> Json:
        op, value, arguments = self._rows[row]
        if op == "get":
            base, key = self.value(arguments[0], bound), self.value(arguments[1], bound)
            if key == SPELT:
                return _as_sure_as([base], self._spelling(_entry(base)))
            found = _look_up(_entry(base), key)
            return _entry(found) if row in self._rows.met else _as_sure_as([base], found)
        if op == "const":
            return value
        if op == "var":
            return bound.get(row, UNKNOWN)
        if op == "input":
            return self._document
        return self._remembered(self._operate, row, bound, UNKNOWN) if op in self._operations else UNKNOWN

    def _spelling(self, address: Json) -> Json:
        if type(address) is str and address in self.address_ends:
            return Wording(defined=True, pieces=("", self.address_ends[address]))
        if self._is_as_sent or type(address) is not str or ANY_KEY not in address:
            return address
        return Wording(defined=True, pieces=tuple(address.replace(ANY_KEY, "[\0]").split("\0")))

    def _operate(self, row: int, bound: Bindings) -> Json:
        op, value, arguments = self._rows[row]
        return self._operations[op](value, arguments, bound)

    def _is_set(self, _: None, rows: tuple[int, ...], bound: Bindings) -> Json:
        return _boolean(uncertain.has_value(self.value(rows[0], bound)))

    def _call(self, name: str, rows: tuple[int, ...], bound: Bindings) -> Json:
        given = [self.value(row, bound) for row in rows]
        arguments = [_listed(_entry(each)) for each in given]
        if any(argument is UNDEFINED for argument in arguments):
            return UNDEFINED
        try:
            if not all(map(is_known, arguments)):
                return _as_sure_as(given, _call_with_unknowns(name, arguments))
            return _as_sure_as(given, BUILTINS[name].function(*arguments))
        except CANNOT_SAY:
            return UNKNOWN

    def _text(self, _: None, rows: tuple[int, ...], bound: Bindings) -> Json:
        template, arguments = (self.value(row, bound) for row in rows)
        if not isinstance(template, str) or not isinstance(arguments, list):
            return SOMETHING
        first, *rest = _VERB.split(template)
        if len(rest) != 2 * len(arguments) or any("[" in verb or verb.endswith("%") for verb in rest[::2]):
            return Wording(defined=True, pieces=(first, ""))
        pieces = [first]
        for verb, following, argument in zip(rest[::2], rest[1::2], arguments, strict=True):
            text = _formatted(verb, argument)
            pieces[-1:] = [pieces[-1], following] if text is None else [pieces[-1] + text + following]
        return pieces[0] if len(pieces) == 1 else Wording(defined=True, pieces=tuple(pieces))

    def _set(self, _: None, rows: tuple[int, ...], bound: Bindings) -> Json:
        items = [self.value(row, bound) for row in rows]
        return make_set(items) if is_known(items) else SOMETHING

    def _object(self, _: None, rows: tuple[int, ...], bound: Bindings) -> Json:
        parts = [self.value(row, bound) for row in rows]
        has_names = all(isinstance(key, str) for key in parts[::2])
        return dict(zip(parts[::2], parts[1::2], strict=True)) if has_names else SOMETHING

    def _options(self, rows: tuple[int, ...], bound: Bindings) -> list[tuple[Json, bool]]:
        return [
            (self.value(value, solution), is_sure)
            for condition, value in zip(rows[::2], rows[1::2], strict=True)
            for solution, is_sure in self._solve(self._rows[condition].arguments, bound, {})
        ]

    def _choice(self, _: None, rows: tuple[int, ...], bound: Bindings) -> Json:
        options = self._options(rows, bound)
        return next((value for value, is_sure in options if is_sure), UNKNOWN if options else UNDEFINED)

    def _gather(self, shape: str, rows: tuple[int, ...], bound: Bindings) -> Json:
        options = self._options(rows, bound)
        sure = [value for value, is_sure in options if is_sure]
        if shape == "set" and len(sure) == len(options) and is_known(sure):
            return make_set(sure)
        low = max(len({order(value) for value in sure if is_known(value)}), min(len(sure), 1))
        if low == len(options):
            return Bag(defined=True, size=low)
        high = len(options) if len(sure) == len(options) else float("inf")
        return Bag(defined=True, size=Between(defined=True, low=low, high=high))


def _boolean(truth: Truth) -> Json:
    return SOMETHING if truth is None else truth


def _is_defined(value: Json) -> Truth:
    return False if value is UNDEFINED else uncertain.is_surely_there(value) or None


def _listed(value: Json) -> Json:
    return value.items if type(value) is Blocks else value


def _entry(value: Json) -> Json:
    return value.entry if type(value) is Perhaps else value


def _as_sure_as(sources: list[Json], value: Json) -> Json:
    """What is taken from something that may not be there may not be there either."""
    is_doubtful = Perhaps in map(type, sources) and value is not UNDEFINED and type(value) is not Perhaps
    return Perhaps(entry=value) if is_doubtful else value


def _get(base: Json, key: Json) -> Json:
    return _entry(_look_up(base, key))


def _look_up(base: Json, key: Json) -> Json:
    if type(base) is dict and type(key) is str:
        found = base.get(key, UNDEFINED)
    elif base is UNDEFINED or key is UNDEFINED:
        return UNDEFINED
    elif type(base) is Blocks and type(key) is int:
        return _look_up(base.items, key)
    elif isinstance(base, Members) and isinstance(key, KeyOf) and any(key.item is one for one in base.items):
        return key.item
    elif key in LENSES and not isinstance(base, Vague):
        return _under_lens(base, key)
    elif isinstance(base, Vague):
        return base.known_part.get(key, UNKNOWN) if base.known_part and type(key) is str else UNKNOWN
    elif not is_known(key):
        return UNKNOWN if isinstance(base, COLLECTIONS) and base else UNDEFINED
    else:
        found = next(iter(look_up(base, key)), UNDEFINED)
    return found


def _under_lens(value: Json, lens: str) -> Json:
    try:
        return next(iter(under_lens(value, lens)), UNDEFINED)
    except CANNOT_SAY:
        return UNKNOWN


def _call_with_unknowns(name: str, arguments: list[Json]) -> Json:
    first = arguments[0]
    if name in ("equal", "neq", *ORDERINGS):
        truth = uncertain.compare(name, *arguments)
        return UNKNOWN if truth is None else truth
    if name == "count" and isinstance(first, Bag):
        return first.size
    if name == "internal.member_2" and isinstance(arguments[1], RegoSet | list):
        return (
            UNKNOWN if any(uncertain.are_equal(first, item) is not False for item in arguments[1]) else False
        )
    if isinstance(first, Wording):
        return call_on_wording(name, first, arguments[1:])
    if isinstance(first, COLLECTIONS) and uncertain.is_surely_there(first):
        if name == "count":
            return uncertain.size_of(first)
        if name in TYPE_TESTS:
            return BUILTINS[name].function(first)
    return UNKNOWN


def _formatted(verb: str, argument: Json) -> str | None:
    if (verb, type(argument)) in {("%s", str), ("%v", str), ("%d", int), ("%v", int)}:
        return str(argument)
    is_plain = verb == "%q" and isinstance(argument, str) and _PLAIN_TEXT.fullmatch(argument)
    return f'"{argument}"' if is_plain else None
