"""The time and memory of a command and all that it starts. Linux only: memory is read from /proc."""

import mmap
import os
import select
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_SAMPLE_SECONDS = 0.025


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    stdout: bytes
    stderr: bytes


def measure(command: Sequence[str | Path], folder: Path, environment: Mapping[str, str]) -> Run:
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr
        )
        ended = os.pidfd_open(process.pid)
        while not select.select([ended], [], [], _SAMPLE_SECONDS)[0]:
            peak = max(peak, _resident_bytes(process.pid))
        seconds = time.perf_counter() - started
        os.close(ended)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        stdout.seek(0)
        stderr.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, peak, stdout.read(), stderr.read())


def _resident_bytes(pid: int) -> int:
    """Of a process and its descendants. A page that forked workers share counts once for each."""
    entry = Path("/proc", str(pid))
    try:
        pages = int((entry / "statm").read_text().split()[1])
        children = [
            int(child) for path in entry.glob("task/*/children") for child in path.read_text().split()
        ]
    except OSError:  # it has just ended
        return 0
    return pages * mmap.PAGESIZE + sum(map(_resident_bytes, children))
