"""Scores as the Markdown tables of docs/benchmarks.md."""

from collections.abc import Mapping, Sequence

from tools.benchmark.measure import Run
from tools.benchmark.race import Score

_COMPARED = ("Trivy", "Checkov")  # conftest evaluates nothing, so a ratio to it would say little


def side_by_side(rows: Mapping[str, tuple[Score, Mapping[str, Score]]]) -> str:
    """Each row has our score, and those of the same peers."""
    peers = list(next(iter(rows.values()))[1])
    compared = [peer for peer in peers if peer in _COMPARED]
    lines = [
        [
            work,
            *map(_cell, (ours, *theirs.values())),
            *(_ratio(theirs[peer].run, ours.run) for peer in compared),
        ]
        for work, (ours, theirs) in rows.items()
    ]
    return _table(["Work", "policy-gate", *peers, *(f"Speed against {peer}" for peer in compared)], lines)


def growth(rows: Sequence[tuple[str, int, Run, Run]]) -> str:
    """Each row has what is counted, its usual number, and the runs at that size and at ten times it."""
    lines = [
        [work, f"{count:,}", _costs(usual), f"{10 * count:,}", _costs(large), _ratio(large, usual)]
        for work, count, usual, large in rows
    ]
    return _table(["Work", "Usual size", "Cost", "Ten times", "Cost", "Growth in time"], lines)


def _cell(score: Score) -> str:
    is_whole = score.run.was_stopped or score.found == score.planted
    return _costs(score.run) + ("" if is_whole else f" (found {score.found} of {score.planted})")


def _costs(run: Run) -> str:
    if run.was_stopped:
        return f"stopped at {run.seconds:.0f} s"
    return f"{run.seconds:.{2 if run.seconds < 10 else 1}f} s, {run.peak_bytes / 1e6:,.0f} MB"


def _ratio(run: Run, other: Run) -> str:
    if other.was_stopped:
        return ""
    return f"{'over ' if run.was_stopped else ''}{run.seconds / other.seconds:.1f}x"


def _table(heads: list[str], lines: list[list[str]]) -> str:
    alignment = ["---", *["--:"] * (len(heads) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heads, alignment, *lines))
