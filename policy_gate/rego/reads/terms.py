"""Symbolic values, and conditions on them.

Values:
    const        `value` is JSON, with `RegoSet` for sets
    input        the whole input document
    var          the key that an `each` condition binds; `value` is true if it is never a collection
    get          (base, key)
    call         the built-in named by `value`, on arguments that have been read
    text         (format, arguments) for sprintf, not read until it is known what the text is for
    array, set   (item, ...)
    object       (key, value, key, value, ...)
    choice       (condition, value, condition, value, ...), as from a function with several bodies
    lazy         a comprehension or partial rule, which is walked anew wherever it is used
    gather       (condition, member, ...): a lazy collection that was used as a whole
    mix          some merger of the places in `args`
    test         (condition) as a boolean
    is_set       (value): the library's `is_set`
    unknown      anything at all, or nothing

Conditions: `all` (the scope of the variables that it binds), `any`, `not`, `holds` (defined and not false),
`defined`, and `each` (var, collection).

A `fork` is (body, fork, body, fork, ...): the inner bodies that can come next on the way to a read, each with
what follows it. An empty one ends the way.
"""

from collections.abc import Iterable
from typing import Any

from policy_gate.model.stack import Json

# Keys that no input has. Each stands for another way to look at a text, so that a read of it has a path too:
# `json.unmarshal(r.values.policy).Statement` reads `(..., "policy", PARSED, "Statement")`.
PARSED = "\0parsed"  # as JSON
ANY_ID = "\0any_id"  # with a placeholder for each ID in it, by the library's `any_id`
SPELT = "\0spelt"  # an address as letters, and not as the name of its resource
LENSES = (PARSED, ANY_ID, SPELT)


class RegoSet(tuple[Json, ...]):
    """A set whose members need not be hashable."""

    __slots__ = ()


class Term:
    __slots__ = ("args", "op", "value", "within")

    def __init__(self, op: str, args: "tuple[Term, ...]" = (), value: Any = None) -> None:
        self.op = op
        self.args = args
        self.value = value
        self.within: Term | None = None  # for a `var`, the collection whose key it is

    def pairs(self) -> "list[tuple[Term, Term]]":
        return list(zip(self.args[::2], self.args[1::2], strict=True))

    @property
    def is_scalar(self) -> bool:
        return self.op == "const" and not isinstance(self.value, list | dict | RegoSet)


INPUT = Term("input")
ANYTHING = Term("unknown")
MISSING_DATA = Term("unknown", (), "missing data")  # what no policy set defines
ALWAYS = Term("all")
NEVER = Term("any")
PERHAPS = Term("holds", (ANYTHING,))


def const(value: Json) -> Term:
    return Term("const", (), value)


def paired(op: str, pairs: Iterable[tuple[Term, Term]], value: Any = None) -> Term:
    return Term(op, tuple(term for pair in pairs for term in pair), value)


def any_of(conditions: Iterable[Term]) -> Term:
    options = tuple(conditions)
    if any(option.op == "all" and not option.args for option in options):
        return ALWAYS
    return Term("any", options) if options else NEVER


def negated(condition: Term) -> Term:
    if condition is ALWAYS:
        return NEVER
    return ALWAYS if condition is NEVER else Term("not", (condition,))


def location(term: Term) -> tuple[Term, ...] | None:
    """The keys that lead from the input to the term, if it is a part of the input."""
    keys = []
    while term.op == "get":
        term, key = term.args
        keys.append(key)
    return tuple(reversed(keys)) if term is INPUT else None
