"""The time and memory of a command and all that it starts. Linux only: memory is read from /proc."""

import mmap
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_SAMPLE_SECONDS = 0.025


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    stdout: bytes
    stderr: bytes
    was_stopped: bool


def measure(
    command: Sequence[str | Path], folder: Path, environment: Mapping[str, str], longest_seconds: float
) -> Run:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started, peak, was_stopped = time.perf_counter(), 0, False
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], _SAMPLE_SECONDS)[0]:
            family = _family(process.pid)
            peak = max(peak, sum(family.values()))
            if time.perf_counter() - started > longest_seconds:
                was_stopped = True
                for pid in family:
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
        seconds = time.perf_counter() - started
        os.close(ended)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        stdout.seek(0)
        stderr.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak, stdout.read(), stderr.read(), was_stopped)


def _family(pid: int) -> dict[int, int]:
    """The resident bytes of a process and of each descendant. A page that they share counts for each."""
    entry = Path("/proc", str(pid))
    try:
        pages = int((entry / "statm").read_text().split()[1])
        children = [
            int(child) for path in entry.glob("task/*/children") for child in path.read_text().split()
        ]
    except OSError:  # it has just ended
        return {}
    return {pid: pages * mmap.PAGESIZE} | {
        one: size for child in children for one, size in _family(child).items()
    }
