"""The benchmark's own checks. Nothing here is timed."""

import sys
from functools import partial

import pytest

from tools.benchmark import tables, workloads
from tools.benchmark.contestants import AFTER_EDIT, ALL_VALUES, FETCHING, FIX, LIBRARY, ONE_RULE
from tools.benchmark.measure import Run, measure
from tools.benchmark.race import Pace, Score, race
from tools.benchmark.realistic import realistic


def test_the_gate_finds_what_each_workload_plants(tmp_path):
    workloads.buckets(tmp_path / "one", 0)
    for write, ours, planted in (
        (partial(workloads.unknown_buckets, count=1), LIBRARY, 0),
        (partial(realistic, count=17), FIX, 1),
        (partial(workloads.stacks, count=2), ONE_RULE, 2),
        (partial(workloads.modules, count=41), ONE_RULE, 3),
        (partial(workloads.examples, source=tmp_path), AFTER_EDIT, 1),
        (partial(workloads.remote_modules, count=2), FETCHING, 1),
        (partial(workloads.units, count=2), ONE_RULE, 1),
        (partial(workloads.switched_buckets, count=2), ALL_VALUES, 1),
    ):
        score = race(write, {"gate": ours}, Pace(1))["gate"]
        assert (score.found, score.planted) == (planted, planted)


def test_a_tool_that_misses_a_planted_bucket_stops_the_benchmark():
    with pytest.raises(SystemExit, match="gate missed 1 and invented 0"):
        race(lambda folder: workloads.buckets(folder, 1) | {"planted_99"}, {"gate": ONE_RULE}, Pace(1))


def test_memory_counts_the_children(tmp_path):
    child = "import time; held = b'x' * 100_000_000; time.sleep(0.5)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure([sys.executable, "-c", parent], tmp_path, {}, 60).peak_bytes > 100_000_000


def test_a_run_that_is_stopped_gives_only_a_bound(tmp_path):
    endless = measure([sys.executable, "-c", "import signal; signal.pause()"], tmp_path, {}, 0.01)
    ours = Score(Run(2, 2, 100_000_000, b"", b"", False), 5, 5)
    theirs = {
        "Trivy": Score(ours.run._replace(seconds=5), 4, 5),
        "Checkov": Score(endless._replace(seconds=60), 0, 5),
    }
    assert tables.side_by_side({"Work": (ours, theirs)}).splitlines()[-1] == (
        "| Work | 2.00 s, 100 MB | 5.00 s, 100 MB (found 4 of 5) | stopped at 60 s | 2.5x | over 30.0x |"
    )
