import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket
from tests.support.project import statuses

CORS_RULE = """
package rules.cors

deny contains {"resource": r.address, "path": ["cors_rule", i, "allowed_origins"], "message": "Any"} if {
	some r in input.resources.huaweicloud_obs_bucket
	"*" in r.values.cors_rule[i].allowed_origins
}
"""


def cors(*methods):
    blocks = "".join(
        f'cors_rule {{\n allowed_origins = ["*"]\n allowed_methods = ["{m}"]\n}}\n' for m in methods
    )
    return {"main.tf": bucket("b", '"private"', blocks), "rules/cors.rego": CORS_RULE}


@pytest.mark.parametrize("kind", ["json", "baseline"])
def test_only_new_findings_block_though_lines_move_and_messages_change(project, kind):
    project.run({"main.tf": bucket("old")}, "-o", f"{kind}=base.json")
    reworded = {"rules/public_acl.rego": PUBLIC_ACL_RULE.replace("The ACL is", "Open:")}
    run = project.check({"main.tf": "\n\n" + bucket("old"), **reworded}, "--baseline", "base.json")
    assert (run.status, statuses(run)) == (0, {"old": "baselined"})
    run = project.check({"main.tf": bucket("new") + bucket("old")}, "--baseline", "base.json")
    assert (run.status, statuses(run)) == (1, {"new": "fail", "old": "baselined"})


def test_a_baseline_is_tied_to_its_stack_and_not_to_the_working_folder(project):
    project.run({"a/main.tf": bucket("b"), "b/main.tf": bucket("b")}, "a", "-o", "baseline=base.json")
    assert project.check({}, "--baseline", "../base.json", cwd="a").status == 0
    assert project.check({}, "--baseline", "../base.json", cwd="b").status == 1


@pytest.mark.parametrize(
    ("methods", "expected"),
    [(["PUT", "GET"], ["fail", "baselined"]), (["PUT"], ["fail"]), (["GET", "GET"], ["baselined", "fail"])],
)
def test_another_block_in_the_same_resource_is_new(project, methods, expected):
    project.run(cors("GET"), "-o", "baseline=base.json")
    run = project.check(cors(*methods), "--baseline", "base.json")
    assert [finding["status"] for finding in run.findings] == expected


def test_findings_without_a_resource_are_told_apart_by_their_messages(project):
    rule = 'package main\ndeny contains sprintf("%s is bad", [n]) if input.resource.terraform_data[n]'
    files = {"rules/public_acl.rego": rule, "main.tf": 'resource "terraform_data" "a" {}'}
    project.run(files, "-o", "baseline=base.json")
    assert project.check({}, "--baseline", "base.json").status == 0
    assert (
        project.check({"main.tf": 'resource "terraform_data" "b" {}'}, "--baseline", "base.json").status == 1
    )


def test_an_old_undecided_finding_does_not_excuse_a_failure(project):
    project.run({"main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")}, "-o", "baseline=base.json")
    assert project.check({}, "--baseline", "base.json").status == 0
    assert project.check({}, "--baseline", "base.json", "--var", "acl=public-read").status == 1


def test_a_baseline_does_not_outlive_a_waiver(project):
    project.run({"main.tf": "# policy-gate:waive public-acl for now\n" + bucket("b")}, "-o", "json=base.json")
    assert project.check({"main.tf": bucket("b")}, "--baseline", "base.json").status == 1


@pytest.mark.parametrize("files", [{}, {"base.json": "[]"}, {"base.json": '{"schema": 2, "findings": []}'}])
def test_a_missing_or_foreign_baseline_is_an_error(project, files):
    run = project.check({"main.tf": bucket("b", '"private"'), **files}, "--baseline", "base.json")
    assert run.status == 2
    assert run.report["errors"][0]["location"]["file"] == "base.json"
