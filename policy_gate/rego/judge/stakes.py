"""How grave an unknown is: as grave as the worst finding that its value could bring about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from policy_gate.model.policy import SEVERITIES, Severity
from policy_gate.model.stack import Json
from policy_gate.rego.reads.readset import Read, Row


class Stakes(NamedTuple):
    severity: Severity = "high"  # the rule's
    parts: Sequence[Severity | None] = ()  # of each of its documents, where it differs
    only_part: int | None = None  # its `exception`, while that switches the others off

    def rank(self, severity: Severity | None) -> int:
        return SEVERITIES.index(severity or self.severity)

    def worst(self, reads: Sequence[Read], rows: Sequence[Row]) -> Severity | None:
        """None stands for the rule's own severity."""
        found: list[Severity | None] = []
        for read in reads:
            usual = self.parts[read.part] if read.part < len(self.parts) else None
            stated = () if read.head is None else _stated(rows, read.head)
            found += [severity for severity in stated if severity in SEVERITIES] or [usual]
        return max(found, key=self.rank)


def _stated(rows: Sequence[Row], head: int) -> Iterator[Json]:
    """What a body's result can hold under `severity`."""
    op, value, arguments = rows[head]
    if op == "const" and isinstance(value, dict):
        yield value.get("severity")
    elif op == "object":
        for key, item in zip(arguments[::2], arguments[1::2], strict=True):
            if rows[key][:2] == ("const", "severity"):
                yield from _values(rows, item)


def _values(rows: Sequence[Row], row: int) -> Iterator[Json]:
    op, value, arguments = rows[row]
    if op == "choice":
        for option in arguments[1::2]:
            yield from _values(rows, option)
    elif (
        op == "get" and rows[arguments[0]][0] == "const" and isinstance(table := rows[arguments[0]][1], dict)
    ):
        yield from table.values()
    else:
        yield value if op == "const" else SEVERITIES[-1]
