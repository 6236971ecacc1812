"""Run each tool in turn on the same templates, and print the results as Markdown tables."""

import argparse
import os
import platform
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tools.benchmark import tables, workloads
from tools.benchmark.contestants import (
    AFTER_EDIT,
    ALL_VALUES,
    FETCHING,
    FIX,
    LIBRARY,
    ONE_RULE,
    PEERS,
    Contestant,
)
from tools.benchmark.race import Pace, Score, race
from tools.benchmark.realistic import realistic


class Row(NamedTuple):
    title: str
    write: Callable[..., set[str]]
    count: int | None  # None for the provider's examples
    ours: Contestant


HEADLINE = {
    "realistic-50": Row("Realistic, 50 resources", realistic, 50, LIBRARY),
    "realistic-1000": Row("Realistic, 1,000", realistic, 1000, LIBRARY),
    "realistic-5000": Row("Realistic, 5,000", realistic, 5000, LIBRARY),
    "examples": Row("The provider's examples", workloads.examples, None, LIBRARY),
    "examples-cached": Row("The examples again, after one edit", workloads.examples, None, AFTER_EDIT),
}
WITH_ONE_RULE = {
    "buckets-20": Row("20 buckets", workloads.buckets, 20, ONE_RULE),
    "buckets-1000": Row("1,000 buckets", workloads.buckets, 1000, ONE_RULE),
    "buckets-10000": Row("10,000 buckets", workloads.buckets, 10000, ONE_RULE),
    "examples-one-rule": Row("The provider's examples", workloads.examples, None, ONE_RULE),
}
SCALING = {
    "modules": Row("Module calls", workloads.modules, 300, ONE_RULE),
    "stacks": Row("Stacks", workloads.stacks, 100, ONE_RULE),
    "findings": Row("Findings", workloads.public_buckets, 1000, ONE_RULE),
    "unknowns": Row("Buckets with eight unknowns", workloads.unknown_buckets, 300, LIBRARY),
    "fetching": Row("Modules fetched with git", workloads.remote_modules, 10, FETCHING),
    "terragrunt": Row("Terragrunt units", workloads.units, 30, LIBRARY),
    "all-values": Row("Buckets, with `--all-values`", workloads.switched_buckets, 100, ALL_VALUES),
    "fix": Row("Realistic resources, with `fix`", realistic, 100, FIX),
}
GROUPS = {"headline": HEADLINE, "one-rule": WITH_ONE_RULE, "scaling": SCALING}
ROWS = HEADLINE | WITH_ONE_RULE | SCALING


def compare(names: Sequence[str], peers: Sequence[str], examples: Path | None, pace: Pace) -> None:
    """Rows with one workload share a race, so that the peers run on it once."""
    scores: dict[str, Mapping[str, Score]] = {}
    for heading, rows in (("With the whole library", HEADLINE), ("With one rule", WITH_ONE_RULE)):
        chosen = [name for name in rows if name in names]
        for name in (name for name in chosen if name not in scores):
            _, write, count, _ = row = ROWS[name]
            print(row.title, file=sys.stderr)
            field = {
                one: ROWS[one].ours for one in names if (ROWS[one].write, ROWS[one].count) == (write, count)
            }
            given = partial(write, count=count) if count else partial(write, source=examples)
            scores |= dict.fromkeys(field, race(given, field | {peer: PEERS[peer] for peer in peers}, pace))
        shown = [peer for peer in peers if rows is WITH_ONE_RULE or peer != "conftest"]
        lines = {
            ROWS[name].title: (scores[name][name], {peer: scores[name][peer] for peer in shown})
            for name in chosen
        }
        if lines:
            print(f"\n## {heading}\n\n{tables.side_by_side(lines)}", flush=True)


def scale(names: Sequence[str], pace: Pace) -> None:
    lines = []
    for name in names:
        title, write, count, ours = SCALING[name]
        print(title, file=sys.stderr)
        usual, large = (
            race(partial(write, count=size), {name: ours}, pace)[name].run for size in (count, 10 * count)
        )
        lines.append((title, count, usual, large))
    if lines:
        print(f"\n## Ten times the work\n\n{tables.growth(lines)}", flush=True)


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    return f"{cores} cores of {processor}, Python {platform.python_version()}, load {load:.1f} at the start"


def _parser() -> argparse.ArgumentParser:
    parser, usual = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__), Pace()
    option = parser.add_argument
    option("--examples", type=Path, metavar="DIR", help="the provider's examples folder")
    groups = "; ".join(f"{group} ({', '.join(rows)})" for group, rows in GROUPS.items())
    option("--rows", nargs="+", choices=[*GROUPS, *ROWS], metavar="ROW", help=f"default: all of {groups}")
    option("--peers", nargs="*", choices=[*map(str.lower, PEERS)], help="default: all")
    option("--rounds", type=int, default=usual.rounds, metavar="N", help="runs of each tool (%(default)s)")
    seconds = partial(option, type=float, metavar="SECONDS")
    seconds(
        "--enough", default=usual.enough_seconds, help="after which a tool has no more rounds (%(default)s)"
    )
    seconds("--longest", default=usual.longest_seconds, help="after which a run is stopped (%(default)s)")
    return parser


def main() -> None:
    parser = _parser()
    given = parser.parse_args()
    asked = {row for name in given.rows or GROUPS for row in GROUPS.get(name, [name])}
    if not given.examples:  # unless they are named, those rows are left out
        asked -= {name for name in asked - set(given.rows or ()) if ROWS[name].count is None}
    has_examples = given.examples and any(given.examples.rglob("*.tf"))
    if any(ROWS[name].count is None for name in asked) and not has_examples:
        parser.error("--examples must name a folder of templates")
    if min(given.rounds, given.enough, given.longest) <= 0:
        parser.error("--rounds, --enough and --longest must be above 0")
    compared = [name for name in ROWS if name in asked and name not in SCALING]
    peers = [name for name in PEERS if compared and (given.peers is None or name.lower() in given.peers)]
    if missing := [each.program for each in (ONE_RULE, *map(PEERS.get, peers)) if not each.locate()]:
        parser.error(f"not installed: {', '.join(missing)}. `make bench` installs every tool.")
    pace = Pace(given.rounds, given.enough, given.longest)
    print(_machine(), flush=True)
    compare(compared, peers, given.examples, pace)
    scale([name for name in SCALING if name in asked], pace)


if __name__ == "__main__":
    main()
