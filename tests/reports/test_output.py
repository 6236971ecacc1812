import json
import subprocess
import sys

import pytest

from policy_gate.cli.output import STEP_SUMMARY_BYTES, deliver
from policy_gate.model.result import Result
from policy_gate.reports import FORMATS
from policy_gate.verdict.decide import conclude
from tests.support.cli import bucket, write
from tests.support.reports import rendered

CLEAN = {"main.tf": bucket("b", '"private"')}


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_changes_the_exit_status(mixed, name, capsys):
    result = Result.model_validate_json(mixed.raw["json"])
    assert deliver(result, name, []) == 2
    assert capsys.readouterr().out == mixed.raw[name]
    for status, findings in enumerate(
        ([each for each in result.findings if not each.blocking], result.findings)
    ):
        assert deliver(conclude(findings=findings, rules=result.rules), name, []) == status


def test_a_report_that_cannot_be_written_is_an_error_in_all_the_others(project):
    run = project.check(CLEAN, "-o", "junit=a.xml", "-o", "html=main.tf/b.html", "-o", "json=new/c.json")
    assert (run.status, run.report["verdict"]) == (2, "error")
    for report in (
        run.err,
        (project.folder / "a.xml").read_text(),
        (project.folder / "new/c.json").read_text(),
    ):
        assert "Cannot write the html report" in report


def test_an_incomplete_check_does_not_replace_a_baseline(project):
    project.run({"main.tf": bucket("b")}, "-o", "baseline=old.json")
    before = (project.folder / "old.json").read_text()
    run = project.run({"main.tf": "= oops"}, "-o", "baseline=old.json")
    assert (run.status, (project.folder / "old.json").read_text()) == (2, before)
    assert "The baseline old.json was left as it is" in run.out


def test_a_report_sent_to_redirected_standard_output_loses_nothing(project):
    log = write(project.folder, CLEAN) / "log"
    with log.open("w") as out:
        command = [sys.executable, "-m", "policy_gate", "check", "-p", "rules", "-o", "junit=/dev/stdout"]
        subprocess.run(command, cwd=project.folder, stdout=out, check=True)
    assert "</testsuites>" in log.read_text()
    assert "PASS: nothing blocks" in log.read_text()


def test_the_step_summary_is_added_to_and_stays_within_githubs_limit(project, monkeypatch):
    summary = project.folder / "summary.md"
    summary.write_text("x" * (STEP_SUMMARY_BYTES - 3000) + "\n\n")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    run = project.run({"main.tf": bucket("b", extra="  count = 50\n")}, "-f", "github")
    assert run.status == 1
    assert STEP_SUMMARY_BYTES - 1500 < summary.stat().st_size <= STEP_SUMMARY_BYTES
    assert "50 blocking findings" in rendered(summary.read_text().lstrip("x")).text


def test_a_step_summary_that_cannot_be_written_is_an_error_in_the_files(project, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(project.folder))
    run = project.run(CLEAN, "-f", "github", "-o", "json=r.json")
    assert (run.status, json.loads((project.folder / "r.json").read_text())["verdict"]) == (2, "error")
