"""`policy push --hook`, and `policy list --hooks`."""

import json

import pytest

from tests.deploy.hooks.conftest import HOOK
from tests.support.archives import zip_of
from tests.support.cli import gate
from tests.support.fake_rfs import HANG_UP, refusal
from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.hooks import Hook
from tests.support.fake_rfs.interrupts import interrupting

EVERYWHERE = ("--make-default", "--target-stacks", "all", "--failure-mode", "fail")
ENFORCING = {"target_stacks": "ALL", "failure_mode": "FAIL"}
THROTTLED = refusal(429, "APIGW.0308", "Throttled")
CHANGES = ["create_hook", "add_hook_version", "update_hook"]


def sent(rfs):
    return [request.call for request in rfs.changes]


def older(hooks, configuration=None):
    hooks["guard"] = Hook("0.9.0", {"0.9.0": b"package policy"}, configuration)
    return hooks["guard"]


@pytest.fixture(params=CHANGES)
def change(request, hooks):
    """A call that `push(*EVERYWHERE)` makes."""
    if request.param == "add_hook_version":
        older(hooks)
    return request.param


def test_a_new_hook_acts_on_nothing(push, deploy, rfs, hooks, minio, staging):
    run = push()
    hook, record = hooks["guard"], deploy.record
    address = f"obs://{staging}/hooks/1.0.0.zip"
    assert (run.status, run.out) == (0, f"{address}#sha256={record['hook']['sha256']}\n")
    assert hook.versions == {
        "1.0.0": minio.client.get_object(Bucket=staging, Key="hooks/1.0.0.zip")["Body"].read()
    }
    assert (hook.configuration, "acts on no stack" in run.err) == (None, True)
    assert (record["kind"], record["outcome"], record["action"], record["warnings"]) == (
        "hook",
        "complete",
        "create",
        [],
    )
    assert (record["hook"]["id"], record["hook"]["policy_uri"]) == (hook.id, address)
    assert [each["id"] for each in record["requests"]] == [
        each.headers["Client-Request-Id"] for each in rfs.changes
    ]


def test_a_new_version_waits_until_it_is_made_the_default(push, rfs, hooks):
    hook = older(hooks, ENFORCING)
    run = push()
    assert (run.status, hook.default_version, "does nothing yet" in run.err) == (0, "0.9.0", True)
    run = push("--make-default")
    assert (run.status, hook.default_version, hook.configuration) == (0, "1.0.0", ENFORCING)
    assert "a failure stops the deployment" in run.err
    assert push("--failure-mode", "WARN").status == 0
    assert hook.configuration == {"target_stacks": "ALL", "failure_mode": "WARN"}
    assert push("--make-default", "--failure-mode", "warn").status == 0
    assert sent(rfs) == ["add_hook_version", "update_hook", "update_hook"]


def test_settings_never_turn_on_another_version_than_the_one_pushed(push, rfs, hooks, uploaded):
    older(hooks)
    run = push("--target-stacks", "all")
    assert (run.status, rfs.changes, uploaded()) == (2, [], [])
    assert "would act on version 0.9.0" in run.err


def test_a_version_that_exists_must_hold_the_same_files(push, rfs, hooks, uploaded):
    hook = older(hooks)
    run = push("--make-default", version="0.9.0")
    assert (run.status, rfs.changes, uploaded(), "holds another policy" in run.err) == (2, [], [], True)
    for stored in (zip_of({"hook.rego": HOOK}), HOOK.encode()):
        hook.versions["0.9.0"] = stored
        assert (push(version="0.9.0").status, rfs.changes) == (0, [])


def test_a_policy_that_rfs_stored_wrongly_is_not_turned_on(push, rfs, hooks):
    rfs.faults["hook_policy"] = [rfs.part(Store).redirect(zip_of({"hook.rego": "package other"}))]
    assert (push(*EVERYWHERE).status, sent(rfs), hooks["guard"].configuration) == (2, ["create_hook"], None)


def test_a_dry_run_only_reads(push, deploy, rfs, uploaded):
    run = push("--dry-run", *EVERYWHERE)
    assert (run.status, run.out, rfs.changes, uploaded(), deploy.record["outcome"]) == (
        0,
        "",
        [],
        [],
        "dry_run",
    )
    assert "Would create the hook guard" in run.err and "Would set target_stacks to ALL" in run.err


def test_what_rfs_would_refuse_is_not_sent(push, rfs, uploaded):
    runs = {
        "but the stack's region is cn-east-3": push("--region", "cn-east-3"),
        "as the name of a hook": push(name="1st"),
        "64-bit": push(version=f"{2**64}.0.0"),
        "Cannot write the record": push("--record", "hook/hook.rego/record.json"),
    }
    assert all(run.status == 2 and said in run.err for said, run in runs.items())
    assert (rfs.changes, uploaded()) == ([], [])


def test_the_options_of_a_hook_need_one():
    run = gate("policy", "push", "hook", "obs://bucket/p", "--version", "1.0.0", "--dry-run")
    assert (run.status, "--dry-run needs --hook" in run.err) == (2, True)


def test_a_refusal(push, deploy, rfs, change):
    rfs.faults[change] = [lambda request: refusal(409, "RF.1", f"Conflict {request.body.get('policy_uri')}")]
    run = push(*EVERYWHERE)
    record = deploy.record
    assert (run.status, run.out, sent(rfs).count(change), record["requests"][-1]["answer"]) == (
        2,
        "",
        1,
        "refused",
    )
    assert record["outcome"] == ("failed" if change == "update_hook" else "not_deployed")
    assert "Signature" not in run.err + json.dumps(record) and "changed the hook meanwhile" in run.err


def test_throttling_is_waited_out_under_one_request_id(push, rfs, hooks, change):
    rfs.faults = {change: [THROTTLED] * 2, "hook": [THROTTLED, HANG_UP]}
    assert (push(*EVERYWHERE).status, hooks["guard"].configuration) == (0, ENFORCING)
    ids = [each.headers["Client-Request-Id"] for each in rfs.changes if each.call == change]
    assert (len(ids), len(set(ids))) == (3, 1)


def test_a_lost_answer_is_settled_by_reading(push, deploy, rfs, hooks, change):
    rfs.faults[change] = [lambda request: rfs.usual(request) and HANG_UP]
    assert (push(*EVERYWHERE).status, sent(rfs).count(change), hooks["guard"].configuration) == (
        0,
        1,
        ENFORCING,
    )
    assert "unknown" in [each["answer"] for each in deploy.record["requests"]]


@pytest.mark.parametrize("reply", [HANG_UP, (200, {})], ids=["lost", "accepted"])
def test_a_change_that_does_not_show_is_not_repeated_or_believed(push, deploy, rfs, hooks, change, reply):
    rfs.faults[change] = [reply]
    run = push(*EVERYWHERE)
    assert (run.status, sent(rfs)[-1], sent(rfs).count(change), deploy.record["outcome"]) == (
        2,
        change,
        1,
        "unknown",
    )
    assert (push(*EVERYWHERE).status, hooks["guard"].configuration) == (0, ENFORCING)


def test_an_interruption_leaves_the_request_on_record(push, deploy, rfs, change):
    on_disk = []
    with interrupting(rfs, change, lambda: on_disk.append(deploy.record)):
        run = push(*EVERYWHERE)
    assert (run.status, on_disk[0]["outcome"], deploy.record["outcome"]) == (2, "requested", "unknown")
    assert on_disk[0]["requests"][-1]["id"] == rfs.changes[-1].headers["Client-Request-Id"]


def test_listing_pages_and_shows_all_or_nothing(deploy, rfs, hooks):
    def listed(*more):
        return gate("policy", "list", "--hooks", *more, cwd=deploy.folder)

    assert (listed().out, listed("-f", "json").report) == ("", [])
    older(hooks, ENFORCING)
    hooks |= {f"h{number}": Hook("1.0.0", {}) for number in range(4)}
    rfs.faults["hooks"] = [THROTTLED, None, HANG_UP]
    run = listed()
    assert run.out.splitlines()[:3] == [
        "HOOK   DEFAULT  STACKS  ON FAILURE",
        "guard  0.9.0    ALL     FAIL",
        "h0     1.0.0    NONE    WARN",
    ]
    assert (run.status, run.err) == (0, "5 hooks in cn-north-4, 1 acting on stacks\n")
    assert listed("-f", "json").report[0]["failure_mode"] == "FAIL"
    for replies in (
        [None, refusal(403, "RF.10012507", "No")],
        [None, (200, {})],
        [(200, b"<html>")],
        [HANG_UP] * 3,
    ):
        rfs.faults["hooks"] = replies
        run = listed()
        assert (run.status, run.out) == (2, "")
    assert listed("-p", "rules").status == 2
    with interrupting(rfs, "hooks"):
        run = listed()
    assert (run.status, run.out) == (2, "")
