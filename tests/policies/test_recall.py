"""The templates behind the manual's figure for recall, which were written without sight of the rules."""

import tomllib
from pathlib import Path

import pytest

from tests.support.cli import gate
from tests.support.programs import REPOSITORY

FAULTY = Path(__file__).parent / "faulty"
LABELS = tomllib.loads((FAULTY / "labels.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def caught():
    """The finding that names each template's fault, where there is one."""
    run = gate("check", "-r", ".", "-f", "json", cwd=FAULTY)
    assert run.status == 1
    found = {}
    for finding in sorted(run.findings, key=lambda finding: finding["blocking"]):
        case = Path(finding["stack"]).name
        wanted = (LABELS[case].get("rule"), LABELS[case]["resource"], "fail")
        if (finding["rule"], finding["resource"], finding["status"]) == wanted:
            found[case] = finding
    return found


def test_each_fault_that_was_caught_still_is(caught):
    assert set(caught) == {case for case, label in LABELS.items() if "rule" in label}


def test_the_manual_gives_these_figures(caught):
    serious = [case for case, label in LABELS.items() if label["serious"]]
    blocked = [case for case in serious if case in caught and caught[case]["blocking"]]
    manual = (REPOSITORY / "docs/rules.md").read_text(encoding="utf-8")
    assert f"**{len(caught)} of {len(LABELS)}**" in manual
    assert f"{len(blocked)} of the {len(serious)} serious" in manual
