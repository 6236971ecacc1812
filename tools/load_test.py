"""Load `policy-gate serve` on loopback while OPA is killed and the policies change, and time it beside Trivy.

python -m tools.conda peers && python -m tools.load_test

Exits 1 on a wrong verdict, on growth in memory, or if a warm check takes a twentieth of Trivy's time.
"""

import argparse
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from policy_gate.disk import write_atomically
from policy_gate.model.snapshot import digest_of
from tools.conda import TOOLS
from tools.load_stack import TEAM_POLICY, TIERS, TRIVY_POLICY, stack
from tools.served import Served, serving, wait_for

ROLES = ("service", "worker", "opa")
TARGET_RATIO = 20
_NOISE_MIB = {"service": 5, "worker": 6, "opa": 32}  # Go's heap swings between collections


class TeamPolicy:
    """Each revision retires another tier, so the right verdict depends on the one that a report names."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "team.rego"
        self.revisions: dict[str, int] = {}  # by digest
        self.revise()

    def revise(self) -> str:
        number = len(self.revisions)
        text = TEAM_POLICY.replace("TIER", TIERS[number % 2]).replace("REVISION", str(number)).encode()
        digest = digest_of({self.path.name: text})
        self.revisions[digest] = number
        write_atomically(self.path, text)
        return digest

    def spoil(self) -> None:
        write_atomically(self.path, b"package team\n\ndeny contains if {\n")


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    answers: list[tuple[int, str]] = field(default_factory=list)  # status and verdict
    wrong: list[str] = field(default_factory=list)
    revisions: set[int] = field(default_factory=set)


class Load:
    def __init__(self, served: Served, policy: TeamPolicy) -> None:
        self.served, self.policy = served, policy
        self._numbers = itertools.count()

    def check_one(self, http: httpx.Client, tally: Tally) -> None:
        """No two templates are the same, so nothing can be answered from a cache."""
        number = next(self._numbers)
        tier, is_public = TIERS[number % 2], number % 3 == 0
        body = {"template_body": stack(number, tier, is_public)}
        started = time.perf_counter()
        response = http.post("/v1/checks", json=body)
        tally.seconds.append(time.perf_counter() - started)
        report = response.json()
        tally.answers.append((response.status_code, report["verdict"]))
        if response.status_code == 503 and report["verdict"] == "error":
            return  # no verdict is not a wrong one
        if response.status_code != 200:
            tally.wrong.append(f"check {number}: status {response.status_code}, {report['errors']}")
            return
        revision = self.policy.revisions[report["policies"][-1]["sha256"]]
        tally.revisions.add(revision)
        expected = {f"Bucket shop-{number}-0 is public"} if is_public else set()
        expected |= {f"Revision {revision} retires {tier}"} if tier == TIERS[revision % 2] else set()
        found = {each["message"] for each in report["findings"] if each["rule"].startswith("team")}
        if found != expected or report["verdict"] != ("fail" if expected else "pass"):
            blocking = {each["rule"] for each in report["findings"] if each["blocking"]}
            tally.wrong.append(f"check {number}: {report['verdict']} by {blocking}, {found} for {expected}")

    @contextmanager
    def running(self, clients: int) -> Iterator[Tally]:
        """Each client sends its next check as soon as the last is answered."""
        tally, stopped = Tally(), threading.Event()

        def client() -> None:
            with self.served.client() as http:
                while not stopped.is_set():
                    self.check_one(http, tally)

        with ThreadPoolExecutor(clients) as pool:
            futures = [pool.submit(client) for _ in range(clients)]
            try:
                yield tally
            finally:
                stopped.set()
                for future in futures:
                    future.result()

    def disturbed(self, rounds: int, checks: int, clients: int) -> tuple[Tally, list[dict[str, float]]]:
        """Each round has a bad update, a good one and `checks` more answers. The first half kill OPA too."""
        served, memory = self.served, []
        with self.running(clients) as tally:
            for number in range(rounds):
                self.policy.spoil()
                wait_for(lambda: served.metric("policy_stale") == 1)
                if number < rounds / 2:
                    served.kill_opa()
                revision = self.policy.revisions[self.policy.revise()]
                wait_for(lambda revision=revision: revision in tally.revisions or tally.wrong)
                samples = [self._memory_after(checks // 3, tally) for _ in range(3)]
                memory.append({role: max(each[role] for each in samples) for role in ROLES})
        return tally, memory

    def _memory_after(self, checks: int, tally: Tally) -> dict[str, float]:
        enough = len(tally.answers) + checks
        wait_for(lambda: len(tally.answers) >= enough, 60 + checks)
        found = self.served.processes()
        return {role: sum(each.resident_mib for each in found if each.role == role) for role in ROLES}


def grown(memory: list[dict[str, float]]) -> list[str]:
    """The roles whose memory in the last third of the rounds is above their peak before that."""
    split = len(memory) - max(1, len(memory) // 3)
    before, after = memory[:split], memory[split:]
    return [
        role
        for role, noise in _NOISE_MIB.items()
        if statistics.median(each[role] for each in after) > max(each[role] for each in before) + noise
    ]


def time_trivy(trivy: Path, folder: Path) -> float:
    """One whole run with one Huawei rule, which must find the public bucket."""
    for name, text in {"stack/main.tf": stack(0, TIERS[0], True), "checks/acl.rego": TRIVY_POLICY}.items():
        write_atomically(folder / name, text.encode())
    command = [
        *(trivy, "config", "stack", "--quiet", "--format=json", "--cache-dir=cache"),
        *("--skip-check-update", "--skip-version-check", "--disable-telemetry"),
        *("--raw-config-scanners=terraform", "--config-check=checks", "--check-namespaces=user"),
    ]
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env={"HOME": str(folder)}, capture_output=True, check=True)
    seconds = time.perf_counter() - started
    found = [
        each for part in json.loads(done.stdout)["Results"] for each in part.get("Misconfigurations", ())
    ]
    if [each["Message"] for each in found] != ["Bucket shop-0-0 is public"]:
        raise SystemExit(f"Trivy did not find exactly the public bucket: {found}")
    return seconds


def describe(name: str, tally: Tally, seconds: float | None = None) -> None:
    cuts = statistics.quantiles(tally.seconds, n=100, method="inclusive")
    latency = ", ".join(f"p{rank} {cuts[rank - 1] * 1000:.0f} ms" for rank in (50, 95, 99))
    rate = f", {len(tally.answers) / seconds:.1f} a second" if seconds else ""
    print(f"{name}: {len(tally.answers):,} checks{rate}; {latency}, most {max(tally.seconds) * 1000:.0f} ms")
    counts = (f"{count:,} {status} {verdict}" for (status, verdict), count in Counter(tally.answers).items())
    print(f"  {', '.join(counts)}; {len(tally.wrong)} wrong", *tally.wrong[:3], sep="\n  ", flush=True)


def measure(load: Load, options: argparse.Namespace, folder: Path) -> bool:
    with load.running(options.clients) as warming:
        wait_for(lambda: len(warming.answers) >= 20)
    alone, trivy = Tally(), []
    for _ in range(5):  # in turn, so that both meet the same machine
        trivy.append(time_trivy(options.trivy, folder / "trivy"))
        for _ in range(30):
            load.check_one(load.served.http, alone)
    describe("One client", alone)
    ratio = statistics.median(trivy) / statistics.median(alone.seconds)
    print(
        f"Trivy: median {statistics.median(trivy):.2f} s of {len(trivy)} runs, {ratio:.1f} times our median"
    )

    started = time.perf_counter()
    with load.running(options.clients) as steady:
        time.sleep(options.seconds)
    describe(f"{options.clients} clients", steady, time.perf_counter() - started)

    started = time.perf_counter()
    disturbed, memory = load.disturbed(options.rounds, options.checks, options.clients)
    describe("With OPA killed and the policies changing", disturbed, time.perf_counter() - started)
    for role in ROLES:
        print(f"  {role} MiB by round: {' '.join(f'{each[role]:.0f}' for each in memory)}")
    print(f"  grown: {', '.join(grown(memory)) or 'nothing'}")
    is_right = not any(each.wrong for each in (warming, alone, steady, disturbed))
    return is_right and not grown(memory) and ratio > TARGET_RATIO


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--trivy", type=lambda text: Path(text).absolute(), default=TOOLS / "peers/bin/trivy")
    parser.add_argument("--clients", type=int, default=4)
    parser.add_argument("--seconds", type=float, default=15, help="of steady load")
    parser.add_argument("--rounds", type=int, default=12, choices=range(2, 1000), metavar="N")
    parser.add_argument("--checks", type=int, default=150, help="in each round")
    options = parser.parse_args()
    if not options.trivy.exists():
        parser.error(f"{options.trivy} does not exist: run `python -m tools.conda peers`")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        policy = TeamPolicy(folder)
        with serving(folder, "-p", "builtin", "-p", policy.path.name, "--refresh=2") as served:
            rules = sum(each["rules"] for each in served.http.get("/v1/rules").json()["policies"])
            workers = len(served.processes("worker"))
            print(f"{rules} rules, {workers} workers, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
            return 0 if measure(Load(served, policy), options, folder) else 1


if __name__ == "__main__":
    sys.exit(main())
