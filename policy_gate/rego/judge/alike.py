"""Finds the resources that a rule's conditions cannot tell apart, so that only one of them is judged.

    some r in input.resources.bucket
    r.values.encryption
    not r.values.key

sees nothing of `r` but that it is there, and those two values. Wherever they are the same, so is the answer.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

from policy_gate.model.stack import Json
from policy_gate.rego.judge.guards import GuardEvaluator, Pins
from policy_gate.rego.reads.readset import ReadSet, Row

_known: WeakKeyDictionary[ReadSet, Mapping[int, list[int]]] = WeakKeyDictionary()


class Lookalikes:
    """For one rule and one document."""

    def __init__(self, reads: ReadSet, evaluator: GuardEvaluator) -> None:
        self._reads, self._evaluator = reads, evaluator
        self._by_key: dict[tuple[int, Json], Json] = {}
        self._by_looks: dict[tuple[object, ...], Json] = {}

    def first(self, pins: Pins) -> Pins:
        """The pins, with the outermost moved to the first entry that looked the same as its own."""
        variable, keys = next(iter(pins.items()), (0, ()))
        if len(keys) != 1:
            return pins
        key = keys[0]
        if (variable, key) not in self._by_key:
            if self._reads not in _known:
                _known[self._reads] = _sights(self._reads)
            sights = _known[self._reads].get(variable, ())
            looks = [self._evaluator.looks(row, variable, key) for row in sights]
            self._by_key[variable, key] = self._by_looks.setdefault((variable, *looks), key)
        return {**pins, variable: (self._by_key[variable, key],)}


def _sights(reads: ReadSet) -> Mapping[int, list[int]]:
    """For each variable, the rows through which its key can affect a condition, or the key of a read.

    Each is a plain look-up that needs no other variable. If the key is used in any other way, the variable
    is itself among them, and then no two entries look the same.
    """
    rows = reads.rows
    plain: dict[int, frozenset[int]] = {}  # the look-ups, with the variable of each if it has one
    for row, (op, _, arguments) in enumerate(rows):  # a row comes after its arguments
        if op in ("input", "const", "var"):
            plain[row] = frozenset([row] if op == "var" else ())
        elif op in ("get", "defined") and arguments[0] in plain and arguments[-1] in plain:
            variables = plain[arguments[0]] | plain[arguments[-1]]
            if len(variables) <= 1:
                plain[row] = variables
    pending = [row for read in reads.reads for row in read.guards]
    pending += [read.fork for read in reads.reads if read.fork is not None]
    pending += [row for read in reads.reads for row in read.keys if rows[row].op != "var"]
    sights, seen = defaultdict(list), set()
    while pending:
        if (row := pending.pop()) in seen:
            continue
        seen.add(row)
        op, _, arguments = rows[row]
        if row in plain:
            for variable in plain[row]:
                sights[variable].append(row)
        elif op == "each" and plain.get(arguments[1]) == frozenset():
            sights[arguments[0]].append(row)
        else:
            pending += arguments
    return {variable: _outermost(found, rows, plain) for variable, found in sights.items()}


def _outermost(sights: list[int], rows: Sequence[Row], plain: Mapping[int, frozenset[int]]) -> list[int]:
    """Where `r.values.policy` is seen whole, `r.values.policy.Statement` adds nothing."""
    whole = set(sights)

    def is_within_another(row: int) -> bool:
        op, _, arguments = rows[row]
        if op == "defined" or (op == "get" and not plain[arguments[1]]):
            return arguments[0] in whole or is_within_another(arguments[0])
        return False

    return [row for row in sights if not is_within_another(row)]
