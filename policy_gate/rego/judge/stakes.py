"""How grave an unknown is: as grave as the worst finding that its value could bring about."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from policy_gate.model.policy import SEVERITIES, Severity
from policy_gate.model.stack import Json
from policy_gate.rego.reads.readset import Read, ReadSet, Row

_OPAQUE = Row("unknown", None, ())
_TEXT_FUNCTIONS = ("concat", "lower", "upper", "replace", "trim_space")


class Stakes(NamedTuple):
    severity: Severity = "high"  # the rule's
    parts: Sequence[Severity | None] = ()  # of each document, such as `deny_low`, if it has its own
    only_part: int | None = (
        None  # set while the rule's `exception` holds: only that can then change the answer
    )

    def rank(self, severity: Severity | None) -> int:
        return SEVERITIES.index(severity or self.severity)

    def worst(self, reads: Sequence[Read], read_set: ReadSet) -> Severity | None:
        """None stands for the rule's own severity."""
        found: list[Severity | None] = []
        for read in reads:
            usual = self.parts[read.part] if read.part < len(self.parts) else None
            head = _OPAQUE if read.head is None else read_set.rows[read.head]
            stated = _stated(read_set.rows, head) if read_set.names_severity else ()
            found += [severity if severity in SEVERITIES else usual for severity in stated] or [usual]
        return max(found, key=self.rank)


def _stated(rows: Sequence[Row], result: Row) -> Iterator[Json]:
    """What a body's result can hold under `severity`. One that we cannot see into can hold anything."""
    if result.op == "const":
        is_ours = isinstance(result.value, dict) and not isinstance(result.value.get("msg"), str)
        yield result.value.get("severity") if is_ours else None
    elif result.op == "object":
        yield from _stated_in(rows, [(rows[key], rows[item]) for key, item in result.pairs()])
    elif not _is_text(result):
        yield SEVERITIES[-1]


def _stated_in(rows: Sequence[Row], pairs: Sequence[tuple[Row, Row]]) -> Iterator[Json]:
    """A text under `msg` makes it conftest's result, whose `severity` means nothing to us."""

    def under(name: str) -> list[Row]:
        return [item for key, item in pairs if key.op != "const" or key.value == name]

    if under("msg"):
        yield None
    if under("message") and not any(key.is_constant("msg") and _is_text(item) for key, item in pairs):
        for item in under("severity"):
            yield from _values(rows, item)


def _is_text(term: Row) -> bool:
    if term.op == "call":
        return term.value in _TEXT_FUNCTIONS
    return term.op == "text" or (term.op == "const" and isinstance(term.value, str))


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
