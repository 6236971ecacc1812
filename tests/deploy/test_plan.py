"""`deploy --plan` applies only the plan that it has checked, and leaves no other behind."""

import pytest

from policy_gate.deploy import watch
from tests.support.cli import bucket
from tests.support.fake_rfs import BEGIN, COMPLETE, FAIL, HANG_UP, Step, event, refusal
from tests.support.fake_rfs.plans import Plans, item

APP = {"app/main.tf": bucket("b", '"private"')}
UPDATE = item("UPDATE", "huaweicloud_obs_bucket.b", attributes={"acl": ("public-read", "private")})
LOSS = item("DELETE", "huaweicloud_rds_instance.db", resource_id="db-1")
THROTTLED = refusal(429, "APIGW.0308", "Too many requests")
MADE, APPLIED, DELETED = ((f"{verb}ExecutionPlan", "accepted") for verb in ("Create", "Apply", "Delete"))


@pytest.fixture
def plans(rfs):
    rfs.add_stack("web")
    rfs.part(Plans).items = [UPDATE]
    return rfs.part(Plans)


def lost_after_acting(rfs):
    return [lambda request: rfs.usual(request) and HANG_UP]


def test_the_plan_is_made_from_the_checked_bytes_and_applied_by_its_id(deploy, rfs, plans):
    on_disk = []
    rfs.faults["apply plan"] = [lambda request: on_disk.append(deploy.record)]
    rfs.script = [BEGIN, Step(None, tuple(event("LOG", f"Line {n}") for n in range(7))), COMPLETE]  # 3 pages
    run = deploy(APP, "--plan")
    assert run.status == 0, run.err
    assert run.out.startswith(
        "Changes: 0 to create, 1 to update, 0 to replace, 0 to delete\n"
        "  Action  Resource                  Details\n"
        "  update  huaweicloud_obs_bucket.b  acl\n"
    )
    assert all(f"Line {n}" in run.err for n in range(7))
    record, (_, applied, _) = deploy.record, rfs.changes
    assert rfs.deployments[0].template == APP["app/main.tf"].encode()
    assert applied.body == {"execution_plan_id": record["plan"]["id"], "stack_id": rfs.stacks["web"].id}
    assert [each["id"] for each in record["requests"]] == [
        each.headers["Client-Request-Id"] for each in rfs.changes
    ]
    assert deploy.requests == [MADE, APPLIED, DELETED] and not plans.stored
    assert (record["kind"], record["outcome"], record["plan"]["status"]) == ("plan", "complete", "APPLIED")
    assert on_disk[0]["outcome"] == "requested" and on_disk[0]["plan"]["changes"][0]["action"] == "update"


def test_a_zip_is_staged_for_the_plan(deploy, rfs, plans, staging):
    run = deploy({**APP, "app/more.tf": "locals {}"}, "--plan")
    assert (run.status, set(rfs.deployments[0].files)) == (0, {"main.tf", "more.tf"})


def test_the_config_can_require_a_plan(deploy, rfs, plans):
    plans.items = [LOSS]
    assert deploy({**APP, "policy-gate.toml": "plan = true"}).status == 1
    assert (deploy.record["kind"], rfs.deployments) == ("plan", [])


def test_a_template_that_fails_gets_no_plan(deploy, rfs, plans):
    assert (deploy({"app/main.tf": bucket("b")}, "--plan").status, rfs.requests) == (1, [])


def test_a_new_stack_is_created_empty(deploy, rfs):
    rfs.part(Plans).items = [item("ADD", "huaweicloud_obs_bucket.b")]
    assert deploy(APP, "--plan", "--agency", "deployer").status == 0
    assert rfs.changes[0].body.keys() == {"stack_name", "agencies"}
    assert deploy.requests == [("CreateStack", "accepted"), MADE, APPLIED, DELETED]
    assert (deploy.record["action"], len(rfs.deployments)) == ("create", 1)


def test_a_refused_first_plan_owns_up_to_the_empty_stack(deploy, rfs):
    rfs.part(Plans).statuses = ["CREATION_FAILED"]
    run = deploy(APP, "--plan")
    assert run.status == 2 and "The empty stack web was created for the plan, and stays" in run.err


@pytest.mark.parametrize(
    ("items", "options", "status", "outcome"),
    [([UPDATE], ["--dry-run", "--agency", "new"], 0, "dry_run"), ([LOSS], [], 1, "refused")],
)
def test_a_dry_run_or_a_refusal_deletes_the_plan(deploy, rfs, plans, items, options, status, outcome):
    plans.items = items
    assert deploy(APP, "--plan", *options).status == status
    assert (deploy.requests, plans.stored, rfs.deployments) == ([MADE, DELETED], {}, [])
    assert (deploy.record["outcome"], deploy.record["plan"]["deleted"]) == (outcome, True)


def test_a_dry_run_creates_no_stack(deploy, rfs):
    run = deploy(APP, "--plan", "--dry-run")
    assert (run.status, rfs.changes) == (0, [])
    assert "create  huaweicloud_obs_bucket.b" in run.out and "no plan is made" in run.err


def test_a_dry_run_without_keys_has_checked_no_change(deploy, monkeypatch):
    monkeypatch.delenv("HW_PROJECT_ID")
    assert deploy(APP, "--plan", "--dry-run").status == 2


@pytest.mark.parametrize(
    ("statuses", "items", "answer", "said"),
    [
        (["CREATION_IN_PROGRESS", "CREATION_FAILED"], [], None, "The flavor does not exist"),
        (["APPLIED"], [], None, "it is APPLIED"),
        (["AVAILABLE"], [item("FORGET", "huaweicloud_vpc.a")], None, 'unknown action "FORGET"'),
        (["AVAILABLE"], [item("ADD", "huaweicloud_vpc.a", mode="ODD")], None, 'unknown mode "ODD"'),
        (["AVAILABLE"], [item("", "huaweicloud_vpc.a")], None, 'unknown action ""'),
        (["AVAILABLE"], [LOSS], {}, "summary has 1 to delete"),
        (["AVAILABLE"], [LOSS, UPDATE], {"execution_plan_items": [UPDATE]}, "summary has 1 to delete"),
        (["AVAILABLE"], [], b"<html>", "Cannot read the execution plan"),
    ],
    ids=["failed", "applied", "action", "mode", "no action", "no items", "too few", "not JSON"],
)
def test_a_plan_that_cannot_be_read_is_not_one_without_changes(
    deploy, rfs, plans, statuses, items, answer, said
):
    plans.statuses, plans.items = statuses, items
    rfs.faults["plan items"] = [] if answer is None else [(200, answer)] * 3
    run = deploy(APP, "--plan")
    assert run.status == 2 and said in run.out and "Changes:" not in run.out
    assert deploy.requests == [MADE, DELETED]


def test_a_plan_without_changes_is_applied(deploy, rfs, plans):
    plans.items = [item(None, "huaweicloud_vpcs.all", mode="DATA")]
    run = deploy(APP, "--plan", "-f", "json")
    assert (run.status, run.report["stacks"][0]["changes"]) == (0, [])
    assert "Changes: 0 to create" in run.err


def test_a_plan_that_is_never_finished_is_named(deploy, rfs, plans, monkeypatch):
    monkeypatch.setattr(watch, "POLL_PAUSES", (1,))
    plans.statuses = []
    run = deploy(APP, "--plan", "--timeout", "1")
    assert run.status == 2 and "The plan was not checked" in run.out
    assert f"Delete the plan {deploy.record['plan']['name']}" in run.err
    assert deploy.requests == [MADE, ("DeleteExecutionPlan", "refused")]


def test_a_deployment_in_between_voids_the_plan(deploy, rfs, plans):
    rfs.faults["apply plan"] = [lambda request: rfs.stacks["web"].deployment_ids.append("theirs")]
    run = deploy(APP, "--plan")
    assert run.status == 2 and "RF.10012545" in run.err and "Nothing was deployed" in run.err
    assert deploy.requests == [MADE, ("ApplyExecutionPlan", "refused"), DELETED]


@pytest.mark.parametrize(
    ("script", "status", "outcome"),
    [([BEGIN, FAIL], 3, "failed"), ([Step(None, BEGIN.events[:1])], 2, "unknown"), ([], 2, "unknown")],
    ids=["failed", "stale status", "silence"],
)
def test_an_applied_plan_is_no_success_in_itself(deploy, rfs, plans, script, status, outcome):
    rfs.script = script
    assert (deploy(APP, "--plan").status, deploy.record["outcome"]) == (status, outcome)
    assert bool(plans.stored) == (outcome == "unknown")


def test_a_success_waits_for_the_plan_to_be_applied(deploy, rfs, plans, monkeypatch):
    monkeypatch.setattr(watch, "POLL_PAUSES", (0, 0, 0, 1))

    def stuck(request):
        next(iter(plans.stored.values())).statuses = ["APPLY_IN_PROGRESS"] * 99

    rfs.faults["apply plan"] = [stuck]
    run = deploy(APP, "--plan", "--timeout", "1")
    assert run.status == 2 and "the plan is APPLY_IN_PROGRESS" in run.err


def test_throttling_is_waited_out(deploy, rfs, plans):
    crowded = refusal(403, "RF.10012541", "Too many execution plans are being created in parallel")
    rfs.faults = {call: [THROTTLED] for call in ("plan metadata", "plan items", "apply plan", "delete plan")}
    rfs.faults["make plan"] = [crowded, THROTTLED]
    assert deploy(APP, "--plan").status == 0
    assert (deploy.requests, len(rfs.deployments)) == ([MADE, APPLIED, DELETED], 1)


@pytest.mark.parametrize("call", ["make plan", "delete plan"])
def test_a_lost_answer_is_settled_by_reading(deploy, rfs, plans, call):
    rfs.faults[call] = lost_after_acting(rfs)
    assert deploy(APP, "--plan").status == 0
    assert [each.call for each in rfs.changes] == ["make plan", "apply plan", "delete plan"]
    assert deploy.record["plan"]["deleted"] and "unknown" in dict(deploy.requests).values()


def test_a_plan_that_may_have_been_made_is_not_asked_for_again(deploy, rfs, plans):
    rfs.faults["make plan"] = [HANG_UP]
    run = deploy(APP, "--plan")
    assert run.status == 2 and "was not repeated" in run.out
    assert deploy.requests == [("CreateExecutionPlan", "unknown")] and len(rfs.changes) == 1


def test_a_stack_that_may_have_been_created_is_not_asked_for_again(deploy, rfs):
    rfs.faults["create"] = lost_after_acting(rfs)
    run = deploy(APP, "--plan")
    assert (run.status, len(rfs.changes)) == (2, 1) and "may have been created" in run.err


@pytest.mark.parametrize(("was_taken", "said"), [(True, "RFS has taken it"), (False, "RFS has not taken it")])
def test_an_apply_without_an_answer_is_unknown(deploy, rfs, plans, was_taken, said):
    rfs.faults["apply plan"] = (
        lost_after_acting(rfs) if was_taken else [refusal(502, "APIGW.0201", "Gateway")]
    )
    run = deploy(APP, "--plan")
    assert (run.status, deploy.record["outcome"]) == (2, "unknown") and said in run.err
    assert [each.call for each in rfs.changes] == ["make plan", "apply plan"]


@pytest.mark.parametrize(("options", "status"), [([], 0), (["--dry-run"], 2)])
def test_a_plan_that_cannot_be_deleted_fails_the_run_if_it_could_still_be_applied(
    deploy, rfs, plans, options, status
):
    rfs.faults["delete plan"] = [refusal(403, "RF.10012507", "Not allowed")]
    run = deploy(APP, "--plan", *options)
    assert run.status == status and "Delete the plan policy-gate-" in run.err
    assert not deploy.record["plan"]["deleted"]


def test_a_report_that_cannot_be_written_applies_nothing(deploy, rfs, plans):
    assert deploy(APP, "--plan", "-o", "json=app/main.tf/report.json").status == 2
    assert deploy.requests == [MADE, DELETED]


def test_ctrl_c_before_the_apply_deletes_the_plan(deploy, rfs, plans, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr("policy_gate.deploy.plans.send.check_changes", interrupt)
    run = deploy(APP, "--plan")
    assert (run.status, deploy.record["outcome"], deploy.requests) == (2, "not_deployed", [MADE, DELETED])


def test_ctrl_c_after_the_apply_says_that_it_goes_on(deploy, rfs, plans):
    rfs.script, plans.statuses = [BEGIN], ["AVAILABLE"]
    run = deploy.interrupted(APP, "--plan", at="DEPLOYMENT_IN_PROGRESS")
    assert run.status == 2 and "The deployment goes on in RFS" in run.err
    assert (deploy.record["outcome"], deploy.requests) == ("unknown", [MADE, APPLIED])
