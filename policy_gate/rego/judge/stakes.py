"""How grave an unknown is: as grave as the worst finding that its value could bring about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from policy_gate.model.policy import SEVERITIES, Severity
from policy_gate.model.stack import Json
from policy_gate.rego.reads.readset import Read, Row


class Stakes(NamedTuple):
    severity: Severity = "high"  # the rule's
    parts: Sequence[Severity | None] = ()  # of each document, such as `deny_low`, if it has its own
    only_part: int | None = (
        None  # set while the rule's `exception` holds: only that can then change the answer
    )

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
    result = rows[head]
    if result.op == "const" and isinstance(result.value, dict):
        yield result.value.get("severity")
    elif result.op == "object":
        for key, item in result.pairs():
            if rows[key].is_constant("severity"):
                yield from _values(rows, rows[item])


def _values(rows: Sequence[Row], term: Row) -> Iterator[Json]:
    if term.op == "choice":
        for _, option in term.pairs():
            yield from _values(rows, rows[option])
    elif (
        term.op == "get"
        and (table := rows[term.arguments[0]]).op == "const"
        and isinstance(table.value, dict)
    ):
        yield from table.value.values()
    else:
        yield term.value if term.op == "const" else SEVERITIES[-1]
