"""A rule's bodies, one by one. Several authors may have written them, each for another form of the input."""

from collections import defaultdict
from typing import NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.reads.readset import Read, ReadSet, Row, Rows
from policy_gate.rego.reads.terms import RegoSet

COMPARISONS = ("equal", "neq", "internal.member_2")
MATCHING = (*COMPARISONS, "and", "minus", "intersection", "object.subset")  # these compare members too
ON_TEXT = frozenset(
    {
        *("startswith", "endswith", "contains", "indexof", "lower", "upper", "split", "replace", "concat"),
        *("trim", "trim_space", "trim_left", "trim_right", "trim_prefix", "trim_suffix", "substring"),
        *("regex.match", "regex.find_n", "regex.replace", "regex.split", "glob.match"),
        *("strings.any_prefix_match", "strings.any_suffix_match"),
    }
)


class Body(NamedTuple):
    reads: list[Read]
    rows: set[int]  # of its conditions, and those of the helpers that it uses


def bodies_of(reads: ReadSet) -> list[Body]:
    grouped = defaultdict(list)
    for read in reads.reads:
        grouped[read.guards[:1]].append(read)
    return [
        Body(own, reads.rows.under(row for one in own for row in (*one.guards, one.fork) if row is not None))
        for own in grouped.values()
    ]


def looked_up(row: Row) -> tuple[int, ...]:
    """The collection and the key, if the term finds one in the other."""
    return row.arguments[:2] if row.op == "get" or (row.op, row.value) == ("call", "object.get") else ()


def compared_with_null(rows: Rows, body: Body) -> set[str]:
    """The keys at which the body's author expects to meet a null."""
    keys = set()
    for at in body.rows:
        op, name, arguments = rows[at]
        if op == "choice" and any(rows[option].is_constant(None) for option in arguments[1::2]):
            keys |= sources(rows, at)[0]  # null is its own fallback for them
        elif op == "call" and name in ("is_null", "type_name"):
            keys |= sources(rows, arguments[0])[0]
        elif op == "call" and name in COMPARISONS:
            left, right = (sources(rows, row) for row in arguments)
            for (named, _), (_, constants) in ((left, right), (right, left)):
                if any(one is None or (isinstance(one, list | RegoSet) and None in one) for one in constants):
                    keys |= named
    return keys


def sources(rows: Rows, row: int) -> tuple[set[str], list[Json]]:
    """The last named key of each place that a term may be, and the constants that it may be."""
    keys, constants = set[str](), list[Json]()
    pending, seen = [row], set[int]()
    while pending:
        if (row := pending.pop()) in seen:
            continue
        seen.add(row)
        op, value, arguments = rows[row]
        if op == "const":
            constants.append(value)
        elif op == "get" and (key := rows[arguments[1]]).op == "const" and isinstance(key.value, str):
            keys.add(key.value)
        elif op == "get":
            pending.append(arguments[0])
        elif op in ("choice", "gather"):
            pending += arguments[1::2]
        elif op in ("array", "set", "mix"):
            pending += arguments
    return keys, constants
