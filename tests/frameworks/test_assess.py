"""A control's status, and that it never passes on less than it claims."""

import json

import jsonschema
import pytest

from tests.support.cli import bucket, gate, gate_process, write
from tests.support.clone import Clone
from tests.support.frameworks import ACME, CONFIG, FILES, VPC, check, controls, statuses, vpc_rule
from tests.support.programs import REPOSITORY
from tools.served import serving

GOOD, BAD = bucket("good", '"private"'), bucket("bad")
UNDECIDED = 'variable "acl" {}\n' + bucket("open", "var.acl")
WAIVER = '[[waivers]]\nrule = "public-acl"\naddress = "*"\nreason = "A website"\n'
RULE = "rules/vpc_name.rego"


def counts(control):
    return {
        key: control[key] for key in ("passed", "failed", "undecided", "waived", "baselined") if control[key]
    }


def gaps(control):
    return [(gap["cause"], *gap["rules"], *gap["stacks"]) for gap in control["gaps"]]


def test_the_report_counts_pairs_and_fits_its_schema(tmp_path):
    run = check(tmp_path, {"main.tf": GOOD + BAD + VPC})
    assert statuses(run.report) == {"S-1": "fail", "N-1": "pass", "B-1": "fail", "P-1": "not_checked"}
    both = controls(run.report)["B-1"]
    assert (both["framework"], both["rules"]) == ("acme", ["public-acl", "vpc-name"])
    assert counts(both) == {"passed": 2, "failed": 1}
    assert [(each["resource"], each["status"], each["fingerprint"]) for each in both["resources"]] == [
        ("huaweicloud_obs_bucket.bad", "fail", run.findings[0]["fingerprint"]),
        ("huaweicloud_obs_bucket.good", "pass", None),
        ("huaweicloud_vpc.v", "pass", None),
    ]
    jsonschema.validate(run.report, json.loads((REPOSITORY / "docs/report.schema.json").read_text("utf-8")))


def test_without_such_a_resource_a_control_does_not_apply(tmp_path):
    report = check(tmp_path, {"main.tf": GOOD}).report
    assert statuses(report) == {"S-1": "pass", "N-1": "not_applicable", "B-1": "pass", "P-1": "not_checked"}


@pytest.mark.parametrize(
    ("template", "status", "counted"), [(BAD, "fail", "failed"), (UNDECIDED, "unknown", "undecided")]
)
@pytest.mark.parametrize("excuse", ["waived", "baselined", None])
def test_what_does_not_block_still_counts(tmp_path, template, status, counted, excuse):
    files = {"main.tf": GOOD + template, "policy-gate.toml": CONFIG + WAIVER * (excuse == "waived")}
    arguments = [] if excuse else ["--fail-on", "never"]
    if excuse == "baselined":  # a report with controls is a baseline too
        (tmp_path / "old.json").write_text(check(tmp_path, files).out)
        arguments = ["--baseline", "old.json"]
    run = check(tmp_path, files, *arguments)
    control = controls(run.report)["S-1"]
    assert (run.status, control["status"]) == (0, status)
    assert counts(control) == {"passed": 1, counted: 1} | ({excuse: 1} if excuse else {})


def test_several_findings_on_a_resource_are_one_pair_which_the_gravest_decides(tmp_path):
    finding = '{"resource": r.address, "path": [key], "message": "bad"}'
    rule = vpc_rule('some key in ["name", "cidr", "description"]\nr.values[key] != "good"', finding)
    template = 'variable "x" {}\n' + VPC.replace("{\n", "{\n  description = var.x\n")
    run = check(tmp_path, {"main.tf": template, RULE: rule})
    assert (len(run.findings), sum(len(each["conceals"]) for each in run.findings)) == (2, 1)
    assert counts(controls(run.report)["N-1"]) == {"failed": 1}


def test_a_finding_on_no_resource_fails_the_control_and_clears_none(tmp_path):
    rule = vpc_rule('r.values.name == "main"', '"Some VPC is badly named"')
    control = controls(check(tmp_path, {"main.tf": VPC, RULE: rule}).report)["N-1"]
    assert (control["status"], counts(control)) == ("fail", {"failed": 1})
    assert [each["resource"] for each in control["resources"]] == [None]


@pytest.mark.parametrize(
    ("template", "status"), [(GOOD, "not_applicable"), (UNDECIDED, "unknown"), (BAD, "fail")]
)
def test_a_rule_whose_passes_are_no_evidence_can_only_count_against_a_control(tmp_path, template, status):
    framework = ACME.replace("unseen =", 'fail_only = ["public-acl"]\nunseen =')
    control = controls(check(tmp_path, {"main.tf": template, "acme.toml": framework}).report)["S-1"]
    assert (control["status"], control["passed"]) == (status, 0)


OFF = {
    "ignored": ({}, ["--ignore", "vpc-name"], "off"),
    "not selected": ({}, ["--select", "public-acl"], "off"),
    "unparameterised": ({RULE: vpc_rule(custom="#   requires: [names]\n")}, [], "needs_parameter"),
}


@pytest.mark.parametrize(("files", "arguments", "cause"), OFF.values(), ids=OFF)
def test_a_rule_that_is_off_keeps_a_control_from_passing_where_it_would_apply(
    tmp_path, files, arguments, cause
):
    found = controls(check(tmp_path, {"main.tf": GOOD + VPC, **files}, *arguments).report)
    assert (found["N-1"]["status"], gaps(found["N-1"])) == ("not_checked", [(cause, "vpc-name")])
    assert (found["B-1"]["status"], gaps(found["B-1"])) == ("unknown", [(cause, "vpc-name")])
    assert statuses(check(tmp_path, {"main.tf": GOOD, **files}, *arguments).report)["B-1"] == "pass"


def test_a_rule_that_is_off_and_asks_for_a_type_to_be_there_always_applies(tmp_path):
    rule = vpc_rule().partition("deny")[0] + 'deny contains "No VPC" if not input.resources.huaweicloud_vpc\n'
    run = check(tmp_path, {"main.tf": GOOD, RULE: rule}, "--ignore", "vpc-name")
    assert statuses(run.report)["B-1"] == "unknown"


def test_a_rule_that_an_exception_switches_off_passes_nothing(tmp_path):
    rule = 'package vpc\n\ndeny_name contains "bad" if input.resource.huaweicloud_vpc[_].name == "main"\n'
    rule += 'exception contains ["name"] if input.resource.huaweicloud_vpc.v\n'
    [listed] = gate("policy", "list", "-p", "rules", "-f", "json", cwd=write(tmp_path, {RULE: rule})).report
    run = check(tmp_path, {"main.tf": VPC, RULE: rule, "acme.toml": ACME.replace("vpc-name", listed["id"])})
    control = controls(run.report)["N-1"]
    assert (run.status, control["status"], gaps(control)) == (0, "unknown", [("unfinished", listed["id"])])


def test_a_broken_rule_lets_no_control_pass(tmp_path):
    run = check(tmp_path, {"main.tf": GOOD + VPC, RULE: vpc_rule("to_number(r.values.name) > 1")})
    assert (run.status, set(statuses(run.report).values())) == (2, {"unknown", "not_checked"})
    assert gaps(controls(run.report)["N-1"]) == [("unfinished", "vpc-name"), ("errors", ".")]


@pytest.mark.parametrize("broken", ["resource {", GOOD + 'output "a" { value = local.missing }'])
def test_an_error_in_one_stack_lets_no_control_pass_and_hides_no_failure(tmp_path, broken):
    report = check(tmp_path, {"a/main.tf": BAD + VPC, "b/main.tf": broken}, "a", "b").report
    assert statuses(report) == {"S-1": "fail", "N-1": "unknown", "B-1": "fail", "P-1": "not_checked"}
    assert counts(controls(report)["S-1"]) == {"failed": 1}
    assert gaps(controls(report)["N-1"]) == [("errors", "b")]


def test_a_module_that_may_be_missing_lets_no_control_pass(tmp_path):
    files = {
        "main.tf": GOOD + 'module "m" {\n  source = "acme/storage/huaweicloud"\n}\n',
        "policy-gate.toml": CONFIG + '[modules]\nallow_missing = ["acme/*"]\n',
    }
    run = check(tmp_path, files)
    assert (run.status, set(statuses(run.report).values())) == (0, {"unknown", "not_checked"})
    assert gaps(controls(run.report)["S-1"]) == [("unread", ".")]


def test_a_shard_can_fail_a_control_but_not_pass_it(tmp_path):
    files = {"a/main.tf": GOOD, "b/main.tf": BAD}
    reports = [check(tmp_path, files, "-r", "--shard", shard).report for shard in ("1/2", "2/2", "3/3")]
    assert [statuses(report)["S-1"] for report in reports] == ["unknown", "fail", "unknown"]
    assert gaps(controls(reports[0])["N-1"]) == [("other_stacks",)]
    whole = controls(check(tmp_path, files, "-r", "--shard", "1/1").report)
    assert (counts(whole["S-1"]), whole["N-1"]["status"]) == ({"passed": 1, "failed": 1}, "not_applicable")


@pytest.mark.parametrize("format", ["json", "text", "markdown", "html"])
def test_a_secret_in_the_address_of_a_resource_that_passes_is_masked(tmp_path, format):
    template = 'variable "key" {\n  sensitive = true\n  default = "hunter2-hunter2"\n}\n'
    template += bucket("a", '"private"', "  for_each = toset([nonsensitive(var.key)])\n")
    run = check(tmp_path, {"main.tf": template}, format=format)
    assert "huaweicloud_obs_bucket.a[" in run.out
    assert "hunter2" not in run.out


def test_without_the_option_no_report_has_controls_and_nothing_is_imported(tmp_path):
    write(tmp_path, {**FILES, "main.tf": BAD, "policy-gate.toml": 'policies = ["rules"]'})
    outputs = [f"--output={name}=report.{name}" for name in ("text", "markdown", "html")]
    run = gate_process("check", "-f", "json", *outputs, cwd=tmp_path, env={"PYTHONVERBOSE": "1"})
    assert {"controls", "frameworks"}.isdisjoint(run.report)
    assert "policy_gate.reports.html" in run.err
    assert "policy_gate.frameworks" not in run.err
    assert "policy_gate.reports.controls" not in run.err


def test_the_service_reports_controls_in_its_language(tmp_path):
    with serving(write(tmp_path, FILES), "--workers", "1", "--lang", "zh") as served:
        answers = [served.http.post("/v1/checks", json={"template_body": each}) for each in (GOOD, BAD)]
        page = served.http.post("/v1/checks?format=text", json={"template_body": BAD})
    assert "\n不通过 S-1  Storage is private\n" in page.text
    assert [statuses(answer.json())["S-1"] for answer in answers] == ["pass", "fail"]


class TestPullRequest:
    @pytest.fixture
    def clone(self, tmp_path):
        return Clone(tmp_path / "clone")

    def test_the_framework_comes_from_the_base_branch(self, clone):
        gutted = ACME.replace('    "public-acl",\n', "")
        clone.propose({**FILES, "main.tf": GOOD}, {"main.tf": BAD, "acme.toml": gutted})
        report = clone.review().report
        assert statuses(report)["S-1"] == "fail"
        assert report["change"]["gate_changes"] == [
            {"file": "acme.toml", "role": "framework", "action": "changed"}
        ]
        assert "| `S-1` Storage is private | ❌ Fail | 0 | 1 | 0 | 0 |" in clone.preview().out

    def test_a_change_cannot_supply_its_own(self, clone):
        clone.propose({"main.tf": GOOD}, {"main.tf": BAD, "acme.toml": ACME})
        [error] = clone.review("--framework", "acme.toml").report["errors"]
        assert error["message"] == "Cannot find the framework on main"

    def test_a_failure_that_was_already_there_still_fails_its_control(self, clone):
        clone.propose({**FILES, "main.tf": BAD}, {"main.tf": BAD + VPC})
        run = clone.review()
        assert (run.status, statuses(run.report)["N-1"]) == (0, "pass")
        assert counts(controls(run.report)["S-1"]) == {"failed": 1, "baselined": 1}

    @pytest.mark.parametrize("change", [{"a/main.tf": GOOD + VPC}, {"README.md": "Words"}])
    def test_stacks_that_were_not_checked_let_no_control_pass(self, clone, change):
        clone.propose({**FILES, "a/main.tf": GOOD, "b/main.tf": BAD}, change)
        run = clone.review()
        control = controls(run.report)["S-1"]
        assert (run.status, control["status"], gaps(control)) == (0, "unknown", [("other_stacks",)])


def test_an_error_that_comes_after_the_check_lets_no_control_pass(tmp_path):
    run = check(tmp_path, {"a/main.tf": BAD + VPC, "b/main.tf": VPC}, "a", "b", "--var", "undeclared=1")
    assert run.status == 2
    assert statuses(run.report) == {"S-1": "fail", "N-1": "unknown", "B-1": "fail", "P-1": "not_checked"}
    assert gaps(controls(run.report)["N-1"]) == [("errors",)]


def test_an_edited_framework_is_not_answered_from_the_result_cache(tmp_path):
    narrow = ACME.replace('["vpc-name"]', "[]").replace(', "vpc-name"', "")
    assert statuses(check(tmp_path, {"main.tf": VPC, "acme.toml": narrow}).report)["N-1"] == "not_checked"
    assert [statuses(check(tmp_path, {}).report)["N-1"] for _ in range(2)] == ["pass", "pass"]


def test_a_sister_clouds_resources_count_and_so_does_a_rule_that_is_off_for_them(tmp_path):
    template = bucket("a", '"private"').replace("huaweicloud_", "sbercloud_")
    framework = ACME.partition("[[controls]]")[0] + (
        '[[controls]]\nid = "1"\ntitle = "Private"\nrules = ["obs-acl-public-read", "obs-acl-public-write"]\n'
    )
    files = {"main.tf": template, "acme.toml": framework}
    control = controls(check(tmp_path, files, "-p", "builtin").report)["1"]
    assert (control["status"], counts(control)) == ("pass", {"passed": 2})
    control = controls(check(tmp_path, files, "-p", "builtin", "--ignore", "obs-acl-public-read").report)["1"]
    assert (control["status"], gaps(control)) == ("unknown", [("off", "obs-acl-public-read")])
