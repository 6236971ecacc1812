"""Arguments that a provider would convert, on a type of which we have no facts.

`size = "5"` reaches the provider as 5 if the argument is a number, and as "5" if it is a string. We cannot
tell which, so a rule that takes the value for another type than it has here is undecided.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from weakref import WeakKeyDictionary

from policy_gate.model.stack import AttributePath, Json
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.reads.bodies import COMPARISONS, sources
from policy_gate.rego.reads.builtins import ORDERINGS
from policy_gate.rego.reads.readset import Read, ReadSet
from policy_gate.rego.reads.terms import RegoSet

_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,18})?")
_BOOLS = {"true": True, "false": False}
_ON_NUMBERS = frozenset({*ORDERINGS, "plus", "minus", "mul", "div", "rem", "is_number", "numbers.range"})


class _Uses(NamedTuple):
    """What one rule does with the values under each key."""

    as_number: set[str]
    as_bool: set[str]
    compared: Mapping[str, list[Json]]  # with these constants
    with_parameter: Mapping[str, set[str]]


_known: WeakKeyDictionary[ReadSet, _Uses] = WeakKeyDictionary()


def convertible(
    value: Json, cursor: Cursor, path: AttributePath = ()
) -> Iterator[tuple[AttributePath, Json]]:
    """The values that some rule reads, and that could be meant as another type."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if (inner := cursor.step(key)).is_read:
                yield from convertible(item, inner, (*path, key))
    elif _converted(value) is not None:
        yield path, value


def mistaking(
    value: Json, path: AttributePath, cursor: Cursor, reads: Mapping[str, ReadSet], parameters: Json
) -> dict[str, list[Read]]:
    """The reads of the value, by rule, of the rules whose answer its conversion could change."""
    by_rule = defaultdict(list)
    for rule, read in cursor.readers:
        by_rule[rule].append(read)
    return {rule: own for rule, own in by_rule.items() if is_mistaken(reads[rule], value, path, parameters)}


def _converted(value: Json) -> Json:
    if isinstance(value, str):
        return float(value) if _NUMBER.fullmatch(value) else _BOOLS.get(value)
    return None if value is None else str(value).lower()


def is_mistaken(reads: ReadSet, value: Json, path: AttributePath, parameters: Json) -> bool:
    """Whether the rule takes the value for the other type that it could be converted to."""
    uses, other = _uses_in(reads), _converted(value)
    names = {key for key in path if isinstance(key, str)}
    if (type(other) is float and names & uses.as_number) or (other is False and names & uses.as_bool):
        return True
    constants = [each for name in names for each in uses.compared.get(name, ())]
    constants += [parameters.get(each) for name in names for each in uses.with_parameter.get(name, ())]
    scalars = [one for each in constants for one in (each if isinstance(each, list | RegoSet) else [each])]
    return _is_among(other, scalars) and not _is_among(value, scalars)


def _is_among(value: Json, scalars: list[Json]) -> bool:
    return any(one == value and (type(one) is bool) == (type(value) is bool) for one in scalars)


def _uses_in(reads: ReadSet) -> _Uses:
    if reads not in _known:
        rows = reads.rows
        as_number, as_bool = set[str](), set[str]()
        compared, with_parameter = defaultdict[str, list[Json]](list), defaultdict[str, set[str]](set)
        for op, name, arguments in rows:
            if op == "holds":
                as_bool.update(sources(rows, arguments[0])[0])
            elif op == "call" and name in _ON_NUMBERS:
                as_number.update(key for row in arguments for key in sources(rows, row)[0])
            elif op == "call" and name in COMPARISONS:
                left, right = (sources(rows, row) for row in arguments)
                for (keys, _), (other_keys, constants) in ((left, right), (right, left)):
                    for key in keys:
                        compared[key] += constants
                        with_parameter[key] |= other_keys
        _known[reads] = _Uses(as_number, as_bool, compared, with_parameter)
    return _known[reads]
