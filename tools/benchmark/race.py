"""Several tools on one workload."""

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from tools.benchmark.contestants import Contestant
from tools.benchmark.measure import Run


class Pace(NamedTuple):
    rounds: int = 3
    enough_seconds: float = 30  # a tool is not run again on a workload once it has had this long
    longest_seconds: float = 300  # a run is stopped after this long


class Score(NamedTuple):
    run: Run  # the one of median wall time
    found: int
    planted: int


def race(write: Callable[[Path], set[str]], field: dict[str, Contestant], pace: Pace) -> dict[str, Score]:
    """The tools take turns, so that a change in the machine's speed touches them all."""
    runs: dict[str, list[Run]] = {name: [] for name in field}
    found: dict[str, int] = {}
    with tempfile.TemporaryDirectory(prefix="policy-gate-benchmark-") as scratch:
        original = Path(scratch, "templates")
        planted = write(original)
        for name, contestant in list(field.items()) * pace.rounds:
            if sum(run.seconds for run in runs[name]) > pace.enough_seconds:
                continue
            # A run may write fixes, a lock file or a cache, and no other may see them.
            with tempfile.TemporaryDirectory(dir=scratch) as home:
                folder = Path(shutil.copytree(original, Path(home, "templates")))
                run, flagged = contestant.run(folder, Path(home), pace.longest_seconds)
            if contestant.must_find_all and not run.was_stopped and flagged != planted:
                sys.exit(f"{name} missed {len(planted - flagged)} and invented {len(flagged - planted)}")
            print(f"  {name}: {run.seconds:.2f} s, {run.cpu_seconds:.2f} s of CPU", file=sys.stderr)
            runs[name].append(run)
            found[name] = len(flagged & planted)
    return {name: Score(statistics.median_low(runs[name]), found[name], len(planted)) for name in field}
