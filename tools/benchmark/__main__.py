"""Run each tool in turn on the same templates, and print the results as Markdown tables."""

import argparse
import os
import platform
import re
import statistics
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tools.benchmark import workloads
from tools.benchmark.contestants import LIBRARY, ONE_RULE, PEERS, Contestant
from tools.benchmark.measure import Run

ROWS = ("20", "1000", "10000", "examples")
SCALING = {
    "resources": (workloads.buckets, 1000),
    "modules": (workloads.modules, 300),
    "stacks": (workloads.stacks, 100),
    "findings": (workloads.public_buckets, 1000),
}
_ENOUGH_SECONDS = 30  # a tool is not run again on a row once it has had this long


class Score(NamedTuple):
    run: Run  # the one of median wall time
    found: int
    planted: int


def race(write: Callable[[Path], set[str]], field: dict[str, Contestant], rounds: int) -> dict[str, Score]:
    """The tools take turns, so that a change in the machine's speed touches them all."""
    runs: dict[str, list[Run]] = {name: [] for name in field}
    found: dict[str, int] = {}
    with tempfile.TemporaryDirectory(prefix="policy-gate-benchmark-") as scratch:
        folder = Path(scratch, "templates")
        planted = write(folder)
        for name, contestant in list(field.items()) * rounds:
            if sum(run.seconds for run in runs[name]) > _ENOUGH_SECONDS:
                continue
            run, flagged = contestant.run(folder, Path(tempfile.mkdtemp(dir=scratch)))
            if contestant.must_find_all and flagged != planted:
                sys.exit(f"{name} missed {len(planted - flagged)} and invented {len(flagged - planted)}")
            print(f"  {name}: {run.seconds:.2f} s", file=sys.stderr)
            runs[name].append(run)
            found[name] = len(flagged & planted)
    medians = {name: statistics.median_low(each) for name, each in runs.items()}
    return {name: Score(medians[name], found[name], len(planted)) for name in field}


def compare(rows: Sequence[str], peers: Sequence[str], examples: Path | None, rounds: int) -> None:
    results: dict[str, dict[str, Score]] = {}
    for row in rows:
        if row == "examples":
            title, write = "examples", partial(workloads.examples, source=examples)
        else:
            title, write = f"{int(row):,} buckets", partial(workloads.buckets, count=int(row))
        field = {"policy-gate": ONE_RULE}
        if row in (ROWS[0], ROWS[-1]):
            field["policy-gate, whole library"] = LIBRARY
        print(title, file=sys.stderr)
        results[title] = race(write, field | {name: PEERS[name] for name in peers}, rounds)
    lines = [
        [title, name, *_costs(score.run), f"{score.found} of {score.planted}"]
        + [
            f"{scores[peer].run.seconds / score.run.seconds:.1f}x" if name not in PEERS else ""
            for peer in peers
        ]
        for title, scores in results.items()
        for name, score in scores.items()
    ]
    ratios = [f"Speed against {peer}" for peer in peers]
    _print_table(["Work", "Tool", "Wall", "CPU", "Memory", "Found", *ratios], lines)


def scale(rounds: int) -> None:
    lines = []
    for name, (write, count) in SCALING.items():
        print(name, file=sys.stderr)
        small, large = (
            race(partial(write, count=size), {"policy-gate": ONE_RULE}, rounds)["policy-gate"].run
            for size in (count, 10 * count)
        )
        growth = [f"{after / before:.1f}x" for before, after in zip(small[:3], large[:3], strict=True)]
        lines += [
            [f"{count:,} {name}", *_costs(small)],
            [f"{10 * count:,} {name}", *map("{} ({})".format, _costs(large), growth)],
        ]
    _print_table(["Work", "Wall", "CPU", "Memory"], lines)


def _costs(run: Run) -> list[str]:
    return [f"{run.seconds:.2f} s", f"{run.cpu_seconds:.2f} s", f"{run.peak_bytes / 1e6:,.0f} MB"]


def _print_table(heads: list[str], lines: list[list[str]]) -> None:
    print()
    for cells in (heads, ["---"] * len(heads), *lines):
        print(f"| {' | '.join(cells)} |", flush=True)


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    return f"{cores} cores of {processor}, Python {platform.python_version()}, load {load:.1f} at the start"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("--examples", type=Path, metavar="DIR", help="the provider's examples folder")
    parser.add_argument("--rows", nargs="*", choices=ROWS, help="default: all that can be run")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    parser.add_argument("--scaling", action="store_true", help="also time policy-gate on ten times the work")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="runs of each tool (default: 3)")
    given = parser.parse_args()
    rows = given.rows if given.rows is not None else ROWS if given.examples else ROWS[:-1]
    if "examples" in rows and not (given.examples and any(given.examples.rglob("*.tf"))):
        parser.error("--examples must name a folder of templates")
    if given.rounds < 1:
        parser.error("--rounds must be at least 1")
    needed = [ONE_RULE, *(PEERS[name] for name in given.peers if rows)]
    if missing := [contestant.program for contestant in needed if not contestant.locate()]:
        parser.error(f"not installed: {', '.join(missing)}. `make bench` installs every tool.")
    print(_machine())
    if rows:
        compare(rows, given.peers, given.examples, given.rounds)
    if given.scaling:
        scale(given.rounds)


if __name__ == "__main__":
    main()
