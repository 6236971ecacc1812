import signal
import subprocess
import sys

import pytest

from tests.support.cli import heed_interrupts, write
from tests.support.opa import is_running, opa_processes, wait_until

ENDLESS = """
locals {
  n = [for a in range(999) : length([for b in range(999) : length([for c in range(999) : c if false])])]
}
"""


def children_of(pid):
    listing = subprocess.run(["ps", "-o", "pid=,args=", "--ppid", str(pid)], capture_output=True, text=True)
    return [int(line.split()[0]) for line in listing.stdout.splitlines() if "policy_gate check" in line]


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, 2), (signal.SIGTERM, 2), (signal.SIGKILL, -9)]
)
def test_a_stopped_run_leaves_no_process_and_no_report(project, number, status):
    write(project.folder, {"a/main.tf": ENDLESS, "b/main.tf": ENDLESS})
    before = sorted(project.folder.iterdir())
    command = [
        sys.executable,
        "-m",
        "policy_gate",
        "check",
        "a",
        "b",
        "-p",
        "rules",
        "-j2",
        "-o",
        "json=r.json",
    ]
    with subprocess.Popen(
        command, cwd=project.folder, stderr=subprocess.PIPE, text=True, preexec_fn=heed_interrupts
    ) as process:
        try:
            wait_until(lambda: len(children_of(process.pid)) == 2)
            started = [*opa_processes(process.pid), *children_of(process.pid)]
            process.send_signal(number)
            assert process.wait(30) == status
        finally:
            process.kill()
        assert len(started) == 3
        wait_until(lambda: not any(map(is_running, started)))
        assert "Traceback" not in process.stderr.read()
    assert sorted(project.folder.iterdir()) == before


def test_an_endless_evaluation_ends_at_its_limit(project):
    run = project.check({"main.tf": ENDLESS, "policy-gate.toml": "limits.evaluation_seconds = 0.2"})
    assert (run.status, run.report["errors"][0]["kind"]) == (2, "limit")
