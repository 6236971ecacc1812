"""Each deployment is asked for once, and only its own success exits 0."""

import pytest

from policy_gate import __version__
from policy_gate.deploy import watch
from tests.support.cli import bucket
from tests.support.fake_rfs import BEGIN, COMPLETE, FAIL, HANG_UP, Step, event, refusal

APP = {"app/main.tf": bucket("b", '"private"')}
STALE = Step()
THEIRS_BEGINS = Step(BEGIN.status, (event("LOG", "Their turn"),), other=True)
THEIRS_COMPLETES = Step(COMPLETE.status, COMPLETE.events, other=True)
THEIRS_FAILS = Step(FAIL.status, FAIL.events, other=True)
ROLLING_BACK = Step("ROLLBACK_IN_PROGRESS", (event("LOG", "Rolling back"),), other=True)
THROTTLED = refusal(429, "APIGW.0308", "Too many requests")
BROKEN = refusal(500, "RF.10010001", "Internal error")

ENDINGS = {
    "complete": ([BEGIN, STALE, COMPLETE], 0, "DEPLOYMENT_COMPLETE"),
    "complete between two looks": ([(BEGIN, COMPLETE)], 0, "DEPLOYMENT_COMPLETE"),
    "complete without events": ([Step(BEGIN.status), Step(COMPLETE.status)], 0, "DEPLOYMENT_COMPLETE"),
    "unheard-of progress": ([Step("QUEUE_IN_PROGRESS"), BEGIN, COMPLETE], 0, "DEPLOYMENT_COMPLETE"),
    "failed": ([BEGIN, FAIL], 3, "DEPLOYMENT_FAILED"),
    "failed after a stale success": ([STALE, Step(None, BEGIN.events), BEGIN, FAIL], 3, "DEPLOYMENT_FAILED"),
    "rolled back": ([BEGIN, (FAIL, ROLLING_BACK), Step("ROLLBACK_COMPLETE")], 3, "ROLLBACK_COMPLETE"),
    "rollback failed": ([BEGIN, ROLLING_BACK, Step("ROLLBACK_FAILED")], 3, "ROLLBACK_FAILED"),
    "failed, then theirs completes": ([BEGIN, (FAIL, THEIRS_BEGINS, THEIRS_COMPLETES)], 3, None),
    "failed, then theirs begins": ([BEGIN, (FAIL, THEIRS_BEGINS)], 3, None),
    "unseen, then theirs completes": ([BEGIN, (THEIRS_BEGINS, THEIRS_COMPLETES)], 2, BEGIN.status),
    "unseen, then theirs fails": ([BEGIN, (COMPLETE, THEIRS_BEGINS, THEIRS_FAILS)], 2, BEGIN.status),
    "success against its events": ([BEGIN, (FAIL, Step(COMPLETE.status))], 2, "DEPLOYMENT_COMPLETE"),
    "unheard-of ending": ([BEGIN, Step("PARTLY_COMPLETE")], 2, "PARTLY_COMPLETE"),
}


@pytest.mark.parametrize("name", ENDINGS)
def test_endings(deploy, rfs, name):
    rfs.script, exit_status, status = ENDINGS[name]
    stack = rfs.add_stack("web")
    run = deploy(APP, "--timeout", "30")
    assert (run.status, stack.steps) == (exit_status, []), run.err
    record = deploy.record
    assert (record["verdict"], record["status"], record["exit_status"]) == ("pass", status, exit_status)
    assert record["outcome"] == {0: "complete", 2: "unknown", 3: "failed"}[exit_status]
    assert [record["deployment_id"]] == [each.id for each in rfs.deployments]
    assert "Their turn" not in run.err and "did not end within" not in run.err


def test_a_stale_failure_is_not_this_deployments(deploy, rfs):
    rfs.add_stack("web", "DEPLOYMENT_FAILED")
    rfs.script = [STALE, STALE, BEGIN, COMPLETE]
    assert deploy(APP).status == 0


def test_events_are_shown_once_in_order_and_defused(deploy, rfs):
    lines = [f"line {number}" for number in range(10)]
    logs = tuple(event("LOG", line) for line in lines)
    failure = Step(FAIL.status, (event("ERROR", "Quota\x1b[2J\n::error::exceeded"),))
    rfs.script = [Step(BEGIN.status, logs[:5]), STALE, Step(None, logs[5:]), failure]
    run = deploy(APP, "-f", "json")
    assert (run.status, run.report["verdict"]) == (3, "pass")
    assert [line[-6:] for line in run.err.splitlines() if " LOG " in line] == lines
    assert "The deployment failed: Quota" in run.err
    assert "\x1b" not in run.err and "\n::error" not in run.err


def test_a_time_out_is_an_unknown_ending(deploy, rfs, monkeypatch):
    monkeypatch.setattr(watch, "POLL_PAUSES", (1,))
    monkeypatch.setattr(watch, "HEARTBEAT_SECONDS", 0)
    rfs.script = [BEGIN]
    run = deploy(APP, "--timeout", "1")
    assert (run.status, deploy.record["outcome"]) == (2, "unknown")
    assert "may still be running" in run.err


@pytest.mark.parametrize(("ending", "status"), [(COMPLETE, 2), (FAIL, 3)])
def test_without_the_right_to_list_events_no_success_is_proved(deploy, rfs, call, ending, status):
    rfs.faults["events"] = [refusal(403, "RF.10012507", "Not allowed")] * 20
    rfs.script = [BEGIN, ending]
    run = deploy(APP)
    assert (run.status, run.err.count("following its status alone")) == (status, 1)
    assert "rf:stack:listStackEvents" in run.err
    assert "no deployment exits 0" in deploy(APP, "--dry-run").err


def test_a_lagging_status_and_an_opening_event_are_no_success(deploy, rfs):
    rfs.add_stack("web")
    rfs.script = [Step(None, (event("LOG", "Creating required resource now"),)), *[STALE] * 5, FAIL]
    run = deploy(APP)
    assert (run.status, deploy.record["outcome"], deploy.record["evidence"]) == (3, "failed", [])
    assert "is deployed" not in run.err


def test_too_many_creations_at_once_are_waited_out(deploy, rfs, monkeypatch):
    pauses = []
    monkeypatch.setattr("policy_gate.rfs.connection.RETRY_PAUSES", (1, 2))
    monkeypatch.setattr("policy_gate.retry.time", type("Clock", (), {"sleep": pauses.append}))
    crowded = refusal(403, "RF.10012540", "Too many stacks are being created in parallel")
    rfs.faults["create"] = [crowded] * 4 + [THROTTLED]
    run = deploy(APP)
    assert (run.status, pauses, deploy.record["outcome"]) == (2, [10, 20], "not_deployed")
    assert "Create fewer stacks at a time" in run.err
    run = deploy(APP)
    assert (run.status, pauses[2:], len(rfs.deployments)) == (0, [10, 2], 1)
    assert "Too many stacks" in run.err


@pytest.mark.parametrize(
    ("code", "hint"), [("RF.10012507", "rf:stack:createStack"), ("RF.10012538", "quota")]
)
def test_a_lasting_refusal_is_explained_and_not_repeated(deploy, rfs, code, hint):
    rfs.faults["create"] = [refusal(403, code, "No")]
    run = deploy(APP)
    assert (run.status, len(rfs.changes)) == (2, 1)
    assert hint in run.err


def test_a_new_stack_is_followed_without_a_deployment_id(deploy, rfs):
    rfs.faults["create"] = [lambda request: (201, {"stack_id": rfs.usual(request)[1]["stack_id"]})]
    assert (deploy(APP).status, len(rfs.deployments)) == (0, 1)


def test_following_outlasts_an_outage(deploy, rfs):
    rfs.faults["metadata"] = [None, None, *[BROKEN] * 4, HANG_UP, *[THROTTLED] * 4, (200, b"<html>")]
    rfs.faults["events"] = [(200, b"<html>")]
    run = deploy(APP)
    assert (run.status, len(rfs.changes)) == (0, 1), run.err


def test_lost_contact_is_an_unknown_ending(deploy, rfs, monkeypatch):
    monkeypatch.setattr(watch, "PATIENCE_SECONDS", 0)
    rfs.faults["metadata"] = [None, *[HANG_UP] * 3]
    run = deploy(APP)
    assert (run.status, deploy.record["outcome"]) == (2, "unknown")
    assert "Contact with RFS was lost" in run.err


def test_a_stack_deleted_meanwhile_is_an_unknown_ending(deploy, rfs):
    rfs.faults["metadata"] = [None, None, lambda request: rfs.stacks.clear()]
    run = deploy(APP)
    assert run.status == 2
    assert "no longer exists" in run.err


@pytest.fixture(params=["create", "deploy"])
def call(request, rfs):
    if request.param == "deploy":
        rfs.add_stack("web")
    return request.param


def test_a_throttled_request_is_repeated(deploy, rfs, call):
    rfs.faults[call] = [THROTTLED, THROTTLED]
    assert (deploy(APP).status, len(rfs.deployments)) == (0, 1)
    assert [each.headers["Client-Request-Id"] for each in rfs.changes] == [deploy.record["request_id"]] * 3


def test_throttling_is_waited_out_as_asked_but_not_for_ever(deploy, rfs, monkeypatch):
    pauses = []
    monkeypatch.setattr("policy_gate.retry.time", type("Clock", (), {"sleep": pauses.append}))
    rfs.faults["create"] = [(*THROTTLED, {"Retry-After": 7}), THROTTLED, THROTTLED]
    run = deploy(APP)
    assert (run.status, pauses, rfs.deployments, deploy.record["outcome"]) == (2, [7, 0], [], "not_deployed")


@pytest.mark.parametrize("reply", [HANG_UP, BROKEN, (200, b"<html>")], ids=["lost", "500", "garbled"])
def test_a_request_that_may_have_been_taken_is_never_repeated(deploy, rfs, call, reply):
    rfs.faults[call] = [lambda request: rfs.usual(request) and reply]
    run = deploy(APP)
    assert (run.status, len(rfs.changes), deploy.record["outcome"]) == (2, 1, "unknown")
    assert "not repeated, and the stack now shows DEPLOYMENT_IN_PROGRESS" in run.err
    assert deploy.record["request_id"] == rfs.changes[0].headers["Client-Request-Id"]


def test_losing_a_race_for_the_stack_deploys_nothing(deploy, rfs, call):
    def overtake(request):
        (rfs.stacks.get("web") or rfs.add_stack("web")).status = BEGIN.status

    rfs.faults[call] = [overtake]
    run = deploy(APP)
    assert (run.status, len(rfs.changes), rfs.deployments) == (2, 1, [])
    assert "(409 RF.100135" in run.err and "Nothing was deployed" in run.err


def test_ctrl_c_says_that_the_deployment_goes_on(deploy, rfs, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    rfs.script = [BEGIN]
    run = deploy.interrupted(APP, at="DEPLOYMENT_IN_PROGRESS")
    assert run.status == 2
    assert f"The deployment goes on in RFS, as {rfs.deployments[0].id}" in run.err
    assert (deploy.record["outcome"], deploy.record["deployment_id"]) == ("unknown", rfs.deployments[0].id)
    assert list(home.iterdir()) == []
    assert rfs.requests[0].headers["User-Agent"].split("; ")[1:] == [f"policy-gate/{__version__}"]
