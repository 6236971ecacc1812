"""A real `policy-gate serve` on loopback, for the load test and the test suite."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
from prometheus_client.parser import text_string_to_metric_families


class Process(NamedTuple):
    pid: int
    role: str  # service, worker, opa or other
    resident_mib: float


class Served:
    def __init__(self, process: subprocess.Popen, log: Path) -> None:
        self.process, self.log = process, log
        self.url = wait_for(self._announced_url)
        self.http = self.client()

    def client(self) -> httpx.Client:
        return httpx.Client(base_url=self.url, trust_env=False, verify=False, timeout=120)

    def events(self, name: str) -> list[dict]:
        whole_lines = self.log.read_text().split("\n")[:-1]
        events = (json.loads(line) for line in whole_lines if line.startswith("{"))
        return [each for each in events if each["event"] == name]

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        samples = [each for family in families for each in family.samples]
        return next(
            each.value
            for each in samples
            if each.name == f"policy_gate_{name}" and labels.items() <= each.labels.items()
        )

    def processes(self, role: str | None = None) -> list[Process]:
        """The service and its living descendants."""
        command = ["ps", "-Awwo", "pid=,ppid=,rss=,stat=,args="]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout
        rows = [line.split(None, 4) for line in listing.splitlines()]
        family = [str(self.process.pid)]
        for member in family:
            family += [row[0] for row in rows if row[1] == member]
        found = [
            Process(int(pid), "service" if pid == family[0] else _role_of(arguments), int(resident) / 1024)
            for pid, _, resident, state, arguments in rows
            if pid in family and not state.startswith("Z")
        ]
        return [each for each in found if role in (None, each.role)]

    def kill_opa(self) -> None:
        while True:
            with suppress(ProcessLookupError):  # it was being replaced just then
                return os.kill(wait_for(lambda: self.processes("opa"))[0].pid, signal.SIGKILL)

    def _announced_url(self) -> str | None:
        if self.process.poll() is not None:
            raise RuntimeError(f"The service ended:\n{self.log.read_text()}")
        return next((each["url"] for each in self.events("listening")), None)


@contextmanager
def serving(folder: Path, *arguments: object, variables: Mapping[str, str] | None = None) -> Iterator[Served]:
    """The service runs in `folder`, and logs there."""
    log = folder / f"service-{time.monotonic_ns()}.log"
    command = [sys.executable, "-m", "policy_gate", "serve", "--port=0", *map(str, arguments)]
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=folder, env={**os.environ, **(variables or {})}, stdout=output, stderr=output
        )
    try:
        served = Served(process, log)
        try:
            yield served
        finally:
            served.http.close()
    finally:
        process.kill()
        process.wait()


def wait_for(condition: Callable[[], object], seconds: float = 90):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"{condition} stayed false")
        time.sleep(0.05)
    return outcome


def _role_of(arguments: str) -> str:
    if "policy_gate.service.worker" in arguments:
        return "worker"
    return "opa" if "run --server" in arguments and "supervisor" not in arguments else "other"
