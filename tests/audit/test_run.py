"""Many stacks, and an RFS that is not well."""

import signal
import subprocess
import sys
import threading

import pytest

from policy_gate.audit.run import MOST_AT_ONCE
from policy_gate.reports import FORMATS
from tests.support.cli import PUBLIC_ACL_RULE, bucket, heed_interrupts, write
from tests.support.fake_rfs import HANG_UP, refusal
from tests.support.fake_rfs.inventory import add_deployed
from tests.support.project import notes

PUBLIC, PRIVATE = bucket("b"), bucket("b", '"private"')
FORBIDDEN = refusal(403, "RF.10012507", "Not allowed")
THROTTLED = refusal(429, "APIGW.0308", "Throttled")


def verdicts(run):
    return {each["name"]: each["verdict"] for each in run.report["stacks"]}


def calls(rfs, call):
    return sum(request.call == call for request in rfs.requests)


def test_every_page_is_audited(audit, rfs):
    add_deployed(rfs, "最早", PUBLIC)
    for number in range(6):
        add_deployed(rfs, f"s{number}", PRIVATE)
    run = audit()
    assert (run.status, calls(rfs, "stacks")) == (1, 3)
    assert verdicts(run) == {"最早": "fail", **{f"s{number}": "pass" for number in range(6)}}


def test_named_stacks_need_no_listing(audit, rfs):
    add_deployed(rfs, "good", PRIVATE)
    add_deployed(rfs, "bad", PUBLIC)
    run = audit("good", "good")
    assert (run.status, verdicts(run), calls(rfs, "stacks")) == (0, {"good": "pass"}, 0)
    run = audit("good", "gone")
    assert (run.status, verdicts(run)) == (2, {"good": "pass", "gone": "error"})
    assert "There is no stack gone" in run.err
    assert 'does not take "../x"' in audit("../x").err


def test_a_project_without_stacks_is_no_pass(audit):
    run = audit()
    assert (run.status, "has no deployed stack in cn-north-4" in run.err) == (2, True)


def test_a_stack_that_cannot_be_read_hides_no_other(audit, rfs):
    for name, template in {"a": PRIVATE, "b": "resource {", "c": b"PK\x03\x04broken", "d": PUBLIC}.items():
        add_deployed(rfs, name, template)
    rfs.faults["template"] = [FORBIDDEN]
    run = audit("-j", "1")
    assert (run.status, verdicts(run)) == (2, {"a": "error", "b": "error", "c": "error", "d": "fail"})
    assert "rf:stack:getStackTemplate" in run.err


@pytest.mark.parametrize("reply", [FORBIDDEN, (200, {})])
def test_a_list_that_breaks_off_is_an_error_beside_what_was_listed(audit, rfs, reply):
    for number in range(4):
        add_deployed(rfs, f"s{number}", PRIVATE)
    rfs.faults["stacks"] = [None, reply]
    run = audit()
    assert (run.status, list(verdicts(run))) == (2, ["s1", "s2", "s3"])
    assert "Only some of the stacks were checked" in run.err


@pytest.mark.parametrize("call", ["stacks", "metadata", "template"])
def test_throttling_and_lost_answers_are_waited_out_but_not_for_ever(audit, rfs, call):
    add_deployed(rfs, "web", PRIVATE)
    rfs.faults[call] = [THROTTLED, HANG_UP]
    assert audit().status == 0
    for replies in ([THROTTLED] * 3, [HANG_UP] * 3, [(200, b"<html>Sign in</html>")], [(200, {})]):
        rfs.faults[call] = list(replies)
        assert audit().status == 2, replies


def test_a_throttled_read_waits_as_long_as_rfs_asks(audit, rfs, monkeypatch):
    pauses = []
    monkeypatch.setattr("policy_gate.retry.time", type("Clock", (), {"sleep": pauses.append}))
    add_deployed(rfs, "web", PRIVATE)
    rfs.faults["template"] = [(*THROTTLED, {"Retry-After": 7})]
    assert (audit().status, pauses) == (0, [7])


def test_a_few_stacks_are_read_at_once_and_no_more(audit, rfs):
    for number in range(2 * MOST_AT_ONCE):
        add_deployed(rfs, f"s{number}", PRIVATE)
    together, begun = threading.Barrier(MOST_AT_ONCE, lambda: begun.append(calls(rfs, "metadata"))), []

    def wait(request):
        together.wait(30)

    rfs.faults["template"] = [wait] * (2 * MOST_AT_ONCE)
    assert (audit().status, begun[0]) == (0, MOST_AT_ONCE)


def test_an_interruption_waits_for_no_request_and_is_no_pass(audit, rfs, deploy):
    add_deployed(rfs, "web", PRIVATE)
    ended = threading.Event()
    rfs.faults["template"] = [
        lambda request: process.send_signal(signal.SIGINT) or (ended.wait(60) and HANG_UP)
    ]
    command = [sys.executable, "-m", "policy_gate", "audit", "-p", "rules"]
    process = subprocess.Popen(
        command, cwd=deploy.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=heed_interrupts
    )
    try:
        out, err = process.communicate(timeout=50)
    finally:
        ended.set()
        process.kill()
    assert (process.returncode, out, b"Interrupted" in err) == (2, b"", True)


def test_waivers_baselines_and_a_draft_policy(audit, rfs, deploy):
    add_deployed(rfs, "old", PUBLIC)
    add_deployed(rfs, "site", PUBLIC)
    waiver = '[[waivers]]\nrule = "public-acl"\naddress = "*"\nstack = "site"\nreason = "A website"'
    write(deploy.folder, {"policy-gate.toml": f'baseline = "known.json"\n{waiver}'})
    assert audit("-o", "baseline=known.json").status == 1
    run = audit()
    assert (run.status, [each["status"] for each in run.findings]) == (0, ["baselined", "waived"])
    write(deploy.folder, {"draft/rule.rego": PUBLIC_ACL_RULE.replace("public-acl", "stricter")})
    run = audit(policies="draft")
    assert (run.status, [each["stack"] for each in run.findings]) == (1, ["old", "site"])


def test_every_format_names_the_finding(audit, rfs, deploy):
    add_deployed(rfs, "web", PUBLIC)
    assert audit(*(f"-o{name}=report.{name}" for name in FORMATS)).status == 1
    for name in FORMATS:
        assert "public-acl" in (deploy.folder / f"report.{name}").read_text(encoding="utf-8"), name


def test_no_control_passes_beside_a_stack_that_was_not_read(audit, rfs):
    def controls():
        run = audit("--framework", "iso-27001", policies="builtin")
        return {each["status"] for each in run.report["controls"]}

    add_deployed(rfs, "web", bucket("b", extra="versioning = true\n"))
    assert {"pass", "fail"} <= controls()
    add_deployed(rfs, "busy", PRIVATE, "DEPLOYMENT_IN_PROGRESS")
    assert controls() & {"pass", "fail"} == {"fail"}


def test_what_is_missing_is_said_before_any_request(audit, rfs, monkeypatch):
    assert audit(policies="nowhere").status == 2
    for name, needed in (("HW_PROJECT_ID", "a project id"), ("HW_REGION_NAME", "a region")):
        monkeypatch.delenv(name)
        run = audit()
        assert (run.status, f"An audit needs {needed}" in run.err) == (2, True)
    assert rfs.requests == []


def test_a_profile_that_is_not_read_is_noted(audit, rfs, monkeypatch):
    add_deployed(rfs, "web", PRIVATE)
    monkeypatch.setenv("HW_PROFILE", "prod")
    assert "does not read HW_PROFILE" in notes(audit())
