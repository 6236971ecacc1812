"""A change cannot hide a folder behind a call that creates nothing, a workspace or a wrong name."""

import pytest

from tests.support.cli import bucket, write
from tests.support.clone import CONFIG, sorted_names
from tests.support.hcl_text import block


def calling(count):
    return {"a/main.tf": block('module "m"', 'source = "../b"', f"count = {count}")}


def test_a_new_folder_that_is_called_in_vain_is_checked(clone):
    run = clone.propose({"a/main.tf": ""}, {**calling(0), "b/main.tf": bucket("hidden")}).review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["hidden"]})


def test_turning_a_module_off_makes_no_finding_new(clone):
    run = clone.propose({**calling(1), "b/main.tf": bucket("old")}, calling(0)).review()
    assert (run.status, run.report["change"]["new"]) == (0, [])


def test_turning_a_module_on_does(clone):
    run = clone.propose({**calling(0), "b/main.tf": bucket("old")}, calling(1)).review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["old"]})


def test_the_jobs_workspace_holds_at_both_ends(clone, monkeypatch):
    acl = 'terraform.workspace == "prod" ? "public-read" : "private"'
    clone.propose({"a/main.tf": bucket("old", acl)}, {"a/more.tf": bucket("added", acl)})
    assert sorted_names(clone.review()) == {}
    write(clone.folder, {"a/.terraform/environment": "prod"})
    assert sorted_names(clone.review()) == {"new": ["added"], "existing": ["old"]}
    monkeypatch.setenv("TF_DATA_DIR", "data")
    assert sorted_names(clone.review()) == {}
    write(clone.folder, {"a/data/environment": "prod"})
    assert sorted_names(clone.review()) == {"new": ["added"], "existing": ["old"]}


def test_a_misnamed_template_is_outside_the_gate(clone):
    change = {"a/more.TF": bucket("b")}
    run = clone.propose({"a/main.tf": ""}, change).review()
    assert [each["file"] for each in run.report["change"]["unchecked"]] == ["a/more.TF"]


@pytest.mark.parametrize(("before", "after"), [(calling(1), {"a/main.tf": ""}), (calling(0), {})])
def test_a_module_that_is_declared_as_a_stack_has_no_old_findings(clone, before, after):
    config = {"policy-gate.toml": f'{CONFIG}[[stacks]]\npath = "b"\n'}
    run = clone.propose({**before, "b/main.tf": bucket("old")}, after | config).review()
    assert (run.status, [each["stack"] for each in run.report["change"]["new"]]) == (1, ["b"])
