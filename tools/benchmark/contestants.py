"""How each tool is run, and how the public buckets are read from its report."""

import json
import os
import re
import shutil
import sysconfig
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tools.benchmark.measure import Run, measure
from tools.benchmark.workloads import GIT_CONFIG
from tools.conda import TOOLS

_RULES = Path(__file__).with_name("rules")
_FOLDERS = (sysconfig.get_path("scripts"), TOOLS / "peers" / "bin", TOOLS / "checkov" / "bin")
_OFFLINE = {"CKV_SKIP_PACKAGE_UPDATE_CHECK": "true", "AWS_EC2_METADATA_DISABLED": "true"}
_BUCKET_NAME = re.compile(r"\b(?:planted|private|team)_\d+\b")


class Contestant(NamedTuple):
    program: str
    arguments: list[str | Path]
    flagged: Callable[[Any], Iterable[str]]  # from its JSON report, a text that names each public bucket
    must_find_all: bool
    runs_after_edit: bool = False  # it is timed on its second run

    def locate(self) -> str | None:
        return shutil.which(self.program, path=os.pathsep.join([*map(str, _FOLDERS), *os.get_exec_path()]))

    def run(self, folder: Path, home: Path, longest_seconds: float) -> tuple[Run, set[str]]:
        """In a bare environment, so that no setting, cache or credential of the user's takes part."""
        environment = {"PATH": os.defpath, "HOME": str(home), "LANG": "C.UTF-8", **_OFFLINE}
        environment["GIT_CONFIG_GLOBAL"] = str(folder / GIT_CONFIG)
        if self.program == "policy-gate":  # this checkout, whichever one is installed
            environment["PYTHONPATH"] = str(Path(__file__).resolve().parents[2])
        command = [self.locate(), *self.arguments]
        if self.runs_after_edit:  # one bucket turns public, so a result that was wrongly kept would miss it
            edited = min(folder.rglob("planted.tf"))
            text = edited.read_text()
            edited.write_text(text.replace("public-read", "private"))
            measure(command, folder, environment, longest_seconds)
            edited.write_text(text)
        run = measure(command, folder, environment, longest_seconds)
        if run.was_stopped:
            return run, set()
        try:
            texts = list(self.flagged(json.loads(run.stdout)))
        except (ValueError, KeyError):
            raise SystemExit(f"{self.program} gave no report:\n{run.stderr.decode()[-2000:]}") from None
        return run, {name for text in texts for name in _BUCKET_NAME.findall(text)}


def _ours(report: Any, section: str = "findings") -> Iterable[str]:
    for finding in report[section]:
        if finding["rule"].endswith(("public_bucket", "obs-acl-public-read")) and finding["status"] == "fail":
            yield f"{finding['stack']} {finding['resource']}"


def _trivy(report: Any) -> Iterable[str]:
    for result in report.get("Results", ()):
        yield from (finding["Message"] for finding in result.get("Misconfigurations") or ())


def _checkov(report: Any) -> Iterable[str]:
    failed = report["results"]["failed_checks"] if "results" in report else ()  # it decided nothing
    return (finding["resource"] for finding in failed)


def _conftest(report: Any) -> Iterable[str]:
    return (failure["msg"] for result in report for failure in result.get("failures", ()))


_OPTIONS = ["--recursive", "--format=json"]
_CHECK = ["check", *_OPTIONS, "--no-cache"]
ONE_RULE = Contestant("policy-gate", [*_CHECK, "--policy", _RULES / "policy-gate"], _ours, True)
LIBRARY = Contestant("policy-gate", _CHECK, _ours, True)
AFTER_EDIT = Contestant("policy-gate", ["check", *_OPTIONS], _ours, True, runs_after_edit=True)
FETCHING = Contestant("policy-gate", [*_CHECK, "--fetch-modules"], _ours, True)
ALL_VALUES = Contestant("policy-gate", [*_CHECK, "--all-values"], _ours, True)
FIX = Contestant(
    "policy-gate", ["fix", *_OPTIONS, "--no-cache", "--unsafe"], partial(_ours, section="fixed"), True
)
PEERS = {
    "Trivy": Contestant(
        "trivy",
        [
            *("config", ".", "--format=json", "--quiet", "--misconfig-scanners=terraform"),
            *(
                "--config-check",
                _RULES / "trivy",
                "--check-namespaces=user",
                "--raw-config-scanners=terraform",
            ),
            *("--skip-check-update", "--skip-version-check", "--disable-telemetry"),
        ],
        _trivy,
        True,
    ),
    "Checkov": Contestant(
        "checkov",
        [
            *("--directory=.", "--output=json", "--quiet", "--framework=terraform", "--skip-download"),
            *("--external-checks-dir", _RULES / "checkov", "--check=CKV2_PUBLIC_BUCKET"),
        ],
        _checkov,
        False,
    ),
    "conftest": Contestant(
        "conftest",
        [
            "test",
            ".",
            "--output=json",
            "--policy",
            _RULES / "conftest",
            r"--ignore=\.(md|json|ya?ml|tfvars)$",
        ],
        _conftest,
        False,
    ),
}
