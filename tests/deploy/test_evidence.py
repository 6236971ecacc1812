"""What counts as this deployment's end. The clock is the test's own, so hours pass at once."""

import random

import pytest

from policy_gate.deploy import follow, watch
from policy_gate.rfs.account import Account
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.stacks import Rfs
from policy_gate.storage.credentials import Credentials
from tests.support.fake_rfs import BEGIN, COMPLETE, FAIL, PROJECT_ID, SUMMARY, Step, event, refusal
from tests.support.minio import ACCESS_KEY, SECRET_KEY

STALE = Step()
OPENING = Step(None, (event("LOG", "Creating required resource now"),))
RUNNING, DONE = Step(BEGIN.status), Step(COMPLETE.status)
THEIRS_BEGINS = Step(BEGIN.status, BEGIN.events, other=True)
THEIRS_COMPLETES = Step(COMPLETE.status, COMPLETE.events, other=True)
THEIRS_FAILS = Step(FAIL.status, FAIL.events, other=True)
CHATTER = Step(None, tuple(event("LOG", f"line {number}") for number in range(7)))


def unseen(step):
    """Its events, under a status that lags."""
    return Step(None, step.events, step.other)


class Clock:
    now = 0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def ending(rfs, monkeypatch):
    clock = Clock()
    monkeypatch.setattr(follow, "time", clock)
    monkeypatch.setattr(watch, "time", clock)
    account = Account(rfs.endpoint, PROJECT_ID, Credentials("", ACCESS_KEY, SECRET_KEY), None)
    client = Rfs(Connection(account), "web")

    def run(script, before=COMPLETE.status, pause=5, looks=12, faults=None):
        monkeypatch.setattr(watch, "POLL_PAUSES", (pause,))
        stack = rfs.add_stack("web", before)
        earlier = follow.Before(before, follow.newest_events(client, stack.id))
        rfs.script, rfs.faults = script, faults or {}
        started = client.deploy("0" * 36, {"template_body": "# Nothing"}, stack.id)
        return follow.Follower(
            client, started, earlier, watch.Watch(lambda line: None, pause * looks)
        ).follow()

    return run


GUESSES = {
    "nothing": [],
    "an opening event": [OPENING],
    "resources that have ended, and no summary": [unseen(BEGIN), Step(None, COMPLETE.events[:1])],
    "the summary of a plan": [Step(None, (event("SUMMARY", "Plan: 1 to add, 0 to change, 0 to destroy."),))],
    "a summary, and then more work": [
        (Step(None, (SUMMARY,)), unseen(BEGIN), Step(None, COMPLETE.events[:1]))
    ],
    "a summary with a resource in progress": [unseen(BEGIN), Step(None, (SUMMARY,))],
    "a status that falls back with a resource in progress": [BEGIN, DONE],
    "a failure that the status does not show": [unseen(BEGIN), unseen(FAIL)],
    "theirs, while ours is queued": [THEIRS_BEGINS, THEIRS_COMPLETES],
    "theirs, and then ours opens": [THEIRS_BEGINS, (THEIRS_COMPLETES, OPENING)],
    "theirs, pages behind ours": [RUNNING, (THEIRS_COMPLETES, CHATTER)],
    "theirs, whose events come late": [(OPENING, RUNNING), DONE, unseen(THEIRS_COMPLETES)],
    "a success after a rollback": [RUNNING, Step("ROLLBACK_IN_PROGRESS"), DONE],
}


@pytest.mark.parametrize("name", GUESSES)
def test_no_success_is_guessed(ending, name):
    assert ending(GUESSES[name]).outcome == "unknown"


def test_a_success_in_place_of_an_old_failure_may_be_anothers(ending):
    assert ending([(OPENING, DONE)], before=FAIL.status).outcome == "unknown"


def test_a_new_update_time_is_no_evidence(ending, rfs):
    edits = [lambda request: rfs.stacks["web"].settings.update(update_time="2027-01-01T00:00:00Z")]
    assert ending([], faults={"metadata": edits}).outcome == "unknown"


def test_a_status_is_not_that_of_a_deployment_which_rfs_does_not_list(ending, rfs):
    def unlisted(request):
        return refusal(404, "RF.10013010", "No such deployment") if "deployment_id" in request.query else None

    assert ending([RUNNING, DONE], faults={"events": [unlisted] * 99}).outcome == "unknown"


def test_a_page_that_is_refused_hides_no_failure(ending):
    def first_page_only(request):
        return refusal(404, "RF.10013010", "Gone") if "marker" in request.query else None

    script = [(unseen(FAIL), CHATTER, Step(None, (SUMMARY,)))]
    assert ending(script, faults={"events": [first_page_only] * 99}).outcome == "unknown"


@pytest.mark.parametrize(
    ("script", "evidence"),
    [
        ([BEGIN, COMPLETE], ("summary", "status_change")),
        ([(BEGIN, COMPLETE)], ("summary",)),
        ([(OPENING, RUNNING), DONE], ("status_change",)),
        ([BEGIN, DONE, STALE, STALE, STALE, unseen(COMPLETE)], ("summary", "status_change")),
        ([THEIRS_BEGINS, THEIRS_COMPLETES, STALE, BEGIN, COMPLETE], ("summary",)),
        ([THEIRS_BEGINS, (THEIRS_FAILS, OPENING), STALE, BEGIN, COMPLETE], ("summary",)),
    ],
    ids=["both", "quick", "no summary", "late events", "after their success", "after their failure"],
)
def test_a_success_names_its_evidence(ending, script, evidence):
    assert ending(script) == ("complete", COMPLETE.status, "", evidence)


def test_a_failure_just_after_the_summary_is_heard(ending):
    assert ending([(unseen(BEGIN), unseen(COMPLETE)), STALE, Step(FAIL.status)]).outcome == "failed"


def test_a_rollback_between_two_looks_is_a_failure(ending):
    rolled_back = Step("ROLLBACK_COMPLETE", (event("LOG", "Rolled back"),), other=True)
    assert ending([BEGIN, rolled_back]).outcome == "failed"


def test_an_earlier_failure_does_not_end_this_deployment(ending):
    script = [THEIRS_BEGINS, (THEIRS_FAILS, unseen(BEGIN), unseen(COMPLETE)), STALE, DONE]
    assert ending(script).outcome == "complete"


def test_a_quick_failure_of_a_failed_stack(ending):
    assert ending([(BEGIN, FAIL)], before=FAIL.status)[:3] == ("failed", FAIL.status, "Quota exceeded")


def test_a_queued_deployment_is_awaited_for_hours(ending):
    assert ending([*[STALE] * 10, BEGIN, COMPLETE], pause=1800).outcome == "complete"
    assert "it may be queued" in ending([], pause=1800).reason


@pytest.mark.parametrize("seed", range(25))
def test_a_deployment_that_fails_never_completes_however_it_is_seen(ending, seed):
    chance = random.Random(seed)
    theirs = [THEIRS_BEGINS, THEIRS_COMPLETES]
    steps = [*chance.choice([[], theirs]), OPENING, BEGIN, FAIL, *chance.choice([[], theirs])]
    script = [()]
    for step in steps:
        script[-1] += (step if chance.random() < 0.6 else unseen(step),)
        script += [()] * chance.choice([0, 0, 1, 4])
    assert (
        ending(script, chance.choice([COMPLETE.status, FAIL.status]), looks=len(script) + 4).outcome
        != "complete"
    )
