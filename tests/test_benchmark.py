"""The benchmark's own checks. Nothing here is timed."""

import sys
from functools import partial

import pytest

from tools.benchmark import workloads
from tools.benchmark.__main__ import race
from tools.benchmark.contestants import ONE_RULE
from tools.benchmark.measure import measure


def test_the_gate_finds_what_each_workload_plants(tmp_path):
    workloads.buckets(tmp_path / "one", 0)
    for write, planted in (
        (partial(workloads.stacks, count=2), 2),
        (partial(workloads.modules, count=41), 3),
        (partial(workloads.examples, source=tmp_path), 1),
    ):
        score = race(write, {"gate": ONE_RULE}, 1)["gate"]
        assert (score.found, score.planted) == (planted, planted)


def test_a_tool_that_misses_a_planted_bucket_stops_the_benchmark():
    with pytest.raises(SystemExit, match="gate missed 1 and invented 0"):
        race(lambda folder: workloads.buckets(folder, 1) | {"planted_99"}, {"gate": ONE_RULE}, 1)


def test_memory_counts_the_children(tmp_path):
    child = "import time; held = b'x' * 100_000_000; time.sleep(0.5)"
    parent = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}])"
    assert measure([sys.executable, "-c", parent], tmp_path, {}).peak_bytes > 100_000_000
