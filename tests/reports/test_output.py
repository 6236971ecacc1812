import errno
import json
import shlex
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


def in_shell(folder, arguments):
    command = f"{shlex.quote(sys.executable)} -m policy_gate {arguments}"
    return subprocess.run(["sh", "-c", command], cwd=folder, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("how", ["-o baseline=base.json", "-o json=./base.json", "-f baseline > base.json"])
def test_the_first_baseline_is_written_although_the_config_already_names_it(project, how):
    files = {"main.tf": bucket("b"), "policy-gate.toml": 'baseline = "base.json"'}
    missing = project.run(files)
    assert (missing.status, "-o baseline=" in missing.out) == (2, True)
    assert in_shell(project.folder, f"check -p rules {how}").returncode == 1
    assert [each["status"] for each in project.check({}).findings] == ["baselined"]


@pytest.mark.parametrize("arguments", [["-p", "no-such-rules"], ["no-such-template"]])
def test_a_run_that_checked_nothing_leaves_no_baseline(project, arguments):
    run = project.run(CLEAN, *arguments, "-o", "baseline=base.json")
    assert (run.status, (project.folder / "base.json").exists()) == (2, False)


@pytest.mark.parametrize("command", ["check -p rules", "inspect .", "policy list -p rules"])
@pytest.mark.parametrize(("redirection", "cause"), [("> /dev/full", "No space left"), (">&-", "Bad file")])
def test_standard_output_that_cannot_be_written_is_an_error_but_no_bug(project, command, redirection, cause):
    done = in_shell(write(project.folder, CLEAN), f"{command} {redirection}")
    assert (done.returncode, cause in done.stderr, "bug" in done.stderr) == (2, True, False)


@pytest.mark.parametrize("redirection", ["2> /dev/full", "2>&-"])
@pytest.mark.parametrize(("arguments", "status"), [("", 0), ("--no-such-flag", 2), ("-f json missing", 2)])
def test_standard_error_that_cannot_be_written_changes_no_exit_status(
    project, redirection, arguments, status
):
    done = in_shell(write(project.folder, CLEAN), f"check -p rules {arguments} {redirection}")
    assert done.returncode == status


def test_a_full_disk_during_a_check_is_no_bug(project, monkeypatch):
    def fill(*arguments, **options):
        raise OSError(errno.ENOSPC, "with a path that may be a secret")

    monkeypatch.setattr("policy_gate.gate.reading.templates.evaluate_stack", fill)
    (error,) = project.check(CLEAN).report["errors"]
    assert error["message"] == "This machine cannot finish the check: No space left on device"
