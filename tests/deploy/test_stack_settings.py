"""A stack's settings outlast a deployment, so they are changed only for one that RFS can take."""

import json

import pytest

from tests.support.cli import bucket
from tests.support.fake_rfs import HANG_UP, refusal

APP = {"app/main.tf": bucket("b", '"private"')}
IMPORTS = {
    "native": {"app/import.tf": 'import {\n  to = huaweicloud_obs_bucket.b\n  id = "b"\n}\n'},
    "json": {"app/import.tf.json": json.dumps({"import": [{"to": "huaweicloud_obs_bucket.b", "id": "b"}]})},
}


@pytest.mark.parametrize("status", ["DEPLOYMENT_FAILED", "ROLLBACK_FAILED", "DELETION_FAILED"])
def test_rollback_cannot_be_turned_on_in_a_failed_stack(deploy, rfs, status):
    rfs.add_stack("web", status)
    for more in (("--dry-run",), ("--agency", "deployer")):
        run = deploy(APP, "--auto-rollback", *more)
        assert (run.status, rfs.changes) == (2, [])
        assert status in run.err and "without --auto-rollback" in run.err


def test_a_failed_stack_that_has_rollback_keeps_it(deploy, rfs):
    rfs.add_stack("web", "ROLLBACK_FAILED", enable_auto_rollback=True)
    assert (deploy(APP, "--auto-rollback").status, deploy.record["settings_sent"]) == (0, {})


def test_a_stack_that_fails_meanwhile_gets_the_same_advice(deploy, rfs):
    stack = rfs.add_stack("web")
    rfs.faults["update"] = [lambda request: setattr(stack, "status", "DEPLOYMENT_FAILED")]
    run = deploy(APP, "--auto-rollback")
    assert (run.status, rfs.deployments, deploy.record["settings_sent"]) == (2, [], {})
    assert "RF.10012546" in run.err and "without --auto-rollback" in run.err


@pytest.mark.parametrize("syntax", IMPORTS)
def test_rollback_and_imports_exclude_each_other(deploy, rfs, staging, syntax):
    files = APP | IMPORTS[syntax]
    run = deploy(files, "--auto-rollback")
    assert (run.status, rfs.requests) == (2, [])
    assert "app/import.tf" in run.out and "--no-auto-rollback" in run.out
    rfs.add_stack("web", enable_auto_rollback=True)
    for more in (("--dry-run",), ("--agency", "deployer")):
        run = deploy(files, *more)
        assert (run.status, rfs.changes) == (2, [])
        assert "the stack web has automatic rollback" in run.err
    assert deploy(files, "--no-auto-rollback").status == 0
    assert deploy.record["settings_sent"] == {"auto_rollback": False}


def test_a_change_of_settings_is_recorded_first_and_never_repeated(deploy, rfs):
    rfs.add_stack("web")
    when_sent = []
    rfs.faults["update"] = [lambda request: when_sent.append(deploy.record) or HANG_UP]
    assert (deploy(APP, "--agency", "deployer").status, len(rfs.changes)) == (2, 1)
    assert when_sent[0]["settings_sent"] == {"agencies": {"huaweicloud": "deployer"}}


def test_a_refused_deployment_says_that_the_settings_stay(deploy, rfs):
    rfs.add_stack("web")
    rfs.faults["deploy"] = [refusal(400, "RF.10011001", "No")]
    run = deploy(APP, "--auto-rollback")
    assert (run.status, deploy.record["outcome"]) == (2, "not_deployed")
    assert "is not undone: auto_rollback" in run.err
