"""The reports that people read say each thing once, and hide nothing that the verdict rests on."""

import pytest

from policy_gate import render
from policy_gate.model.result import Result
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.programs import REPOSITORY
from tests.support.reports import all_reports

FOR_PEOPLE = ["text", "markdown", "html"]
RULES_VARIABLE = """
variable "rules" {
  type = list(object({ direction = string, protocol = string, ports = string, cidr = string }))
}
resource "huaweicloud_networking_secgroup_rule" "r" {
  count             = length(var.rules)
  security_group_id = "sg"
  ethertype         = "IPv4"
  direction         = var.rules[count.index].direction
  protocol          = var.rules[count.index].protocol
  ports             = var.rules[count.index].ports
  remote_ip_prefix  = var.rules[count.index].cidr
}
"""


def shown(reports, name):
    """Less the HTML report's list, which keeps each finding for its search."""
    if name == "html":
        return reports.raw[name].partition('<section id="findings">')[0]
    return reports.markdown.text if name == "markdown" else reports.raw[name]


def reports_of(folder, files, *arguments):
    write(folder, {".git/HEAD": "", "rules/acl.rego": PUBLIC_ACL_RULE, **files})
    return all_reports(folder, "-p", "rules", *arguments)


@pytest.fixture(scope="module")
def one_variable(tmp_path_factory):
    return all_reports(write(tmp_path_factory.mktemp("one"), {".git/HEAD": "", "main.tf": RULES_VARIABLE}))


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_one_missing_variable_is_one_entry_with_every_rule_that_waits(one_variable, name):
    undecided = [each for each in one_variable.json["findings"] if each["undecided"]]
    report = shown(one_variable, name)
    assert len(undecided) > 15
    assert {cause["subject"] for each in undecided for cause in each["causes"]} == {"var.rules"}
    assert report.count("--var rules=") == 1
    assert all(report.count(rule) == 1 for rule in {each["rule"] for each in undecided})
    assert len(one_variable.raw["text"].splitlines()) < 30


def test_a_report_is_made_from_the_json_alone(one_variable):
    assert render(Result.model_validate(one_variable.json)) == one_variable.raw["text"]


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_a_report_that_has_no_causes_still_renders(name):
    result = Result.model_validate_json((REPOSITORY / "tests/gate/checking/report-0.1.0.json").read_bytes())
    report = render(result, name)
    assert result.findings
    assert all(each.rule in report for each in result.findings)


def test_each_cause_is_named_once_and_those_that_go_together_share_an_entry(tmp_path):
    variables = "".join(f'variable "{name}" {{}}\n' for name in "abcd")
    buckets = [("one", "var.a"), ("two", '"${var.a}${var.b}"'), ("three", '"${var.c}${var.d}"')]
    text = reports_of(tmp_path, {"main.tf": variables + "".join(bucket(*each) for each in buckets)}).raw[
        "text"
    ]
    assert [text.count(f"var.{name} has no value") for name in "abcd"] == [1, 1, 1, 1]
    assert text.count("\nUNKNOWN ") + text.startswith("UNKNOWN ") == 3
    assert "huaweicloud_obs_bucket.one  main.tf:7 and 1 more" in text


@pytest.mark.parametrize("name", FOR_PEOPLE)
@pytest.mark.parametrize("threshold", ["high", "never"])
def test_the_values_under_which_a_rule_fails_stay_in_sight(tmp_path, name, threshold):
    template = 'variable "open" { type = bool }\n' + bucket("b", 'var.open ? "public-read" : "private"')
    reports = reports_of(tmp_path, {"main.tf": template}, "--fail-on", threshold)
    [finding] = reports.json["findings"]
    assert finding["when"] == {"var.open": True}
    assert "open=true" in finding["remark"]
    assert "open=true" in shown(reports, name)


def test_a_secret_in_a_cause_is_masked(tmp_path):
    template = """
    variable "password" { default = "Hunter2-secret" }
    data "huaweicloud_obs_buckets" "d" { for_each = toset([var.password]) }
    """
    acl = "data.huaweicloud_obs_buckets.d[var.password].bucket"
    reports = reports_of(tmp_path, {"a.tf": template, "b.tf": bucket("b", acl)})
    [cause] = reports.json["findings"][0]["causes"]
    assert "(sensitive)" in cause["subject"]
    assert not [name for name, report in reports.raw.items() if "Hunter2" in report]


def test_alike_findings_are_explained_once_and_each_place_is_named(tmp_path):
    files = {
        "a/main.tf": bucket("first") + bucket("many", extra="  count = 500\n"),
        "b/main.tf": 'variable "acl" { default = "public-read" }\n' + bucket("given", "var.acl"),
        "c/main.tf": bucket("other", '"public-read-write"'),
        "clean/main.tf": bucket("fine", '"private"'),
    }
    text = reports_of(tmp_path, files, "-r").raw["text"]
    assert text.count("FAIL public-acl") == 2
    assert "  also huaweicloud_obs_bucket.many[0]  a/main.tf:7 and 499 more\n" in text
    assert "  also huaweicloud_obs_bucket.given  b/main.tf:4  from var.acl" in text
    assert "3 of 4 stacks do not pass:\n  fail  a  501 blocking findings: public-acl (501)\n" in text
    assert "clean" not in text


def test_a_long_list_of_places_says_how_many_it_leaves_to_full(tmp_path):
    text = reports_of(tmp_path, {"main.tf": "".join(bucket(f"b{n}") for n in range(30))}).raw["text"]
    assert (text.count("  also "), "--full shows 9 more like it." in text) == (20, True)


@pytest.mark.parametrize(
    ("arguments", "config"), [(["--full"], ""), ([], "full = true")], ids=["flag", "setting"]
)
def test_full_shows_every_finding_with_its_source_line(tmp_path, arguments, config):
    waived = f"# policy-gate:waive public-acl Serves downloads\n{bucket('w')}"
    files = {"main.tf": bucket("a") + bucket("b") + waived, "policy-gate.toml": config}
    reports = reports_of(tmp_path, files, *arguments)
    assert reports.raw["text"].count('acl = "public-read"') == 3
    assert "Waived: Serves downloads" in reports.raw["text"]
    assert gate("check", "-p", "rules", *arguments, cwd=tmp_path).out == reports.raw["text"]


def test_a_green_run_fits_a_screen_and_counts_every_rule(tmp_path):
    kinds = ["obs_bucket", "rds_instance", "dcs_instance", "cce_cluster", "compute_instance", "dds_instance"]
    template = "".join(f'resource "huaweicloud_{kind}" "r" {{ count = 9 }}\n' for kind in kinds)
    write(tmp_path, {".git/HEAD": "", "main.tf": template})
    reports = all_reports(tmp_path, "--fail-on", "never")
    rules = {each["rule"] for each in reports.json["findings"]}
    assert (reports.status, len(rules) > 15) == (0, True)
    assert len(reports.raw["text"].splitlines()) <= 30
    assert all(rule in reports.raw["text"] for rule in rules)


@pytest.mark.parametrize("name", FOR_PEOPLE)
def test_errors_notes_coverage_and_assumptions_are_never_folded(tmp_path, name):
    template = (
        'data "huaweicloud_obs_buckets" "d" {}\nresource "aws_s3_bucket" "x" {}\n'
        + bucket("b", "data.huaweicloud_obs_buckets.d.bucket")
        + "".join(f'module "m{n}" {{ source = "acme/m{n}/huaweicloud" }}\n' for n in range(3))
    )
    value = 'data.huaweicloud_obs_buckets.d.bucket="private"'
    reports = reports_of(tmp_path, {"main.tf": template, "terraform.tfvars": "stray = 1"}, "--value", value)
    head, *folds = reports.raw[name].split("<details")
    in_sight = head + "".join(fold.partition("</details>")[2] for fold in folds)
    for words in ("acme/m0", "acme/m1", "acme/m2", "stray", "aws_s3_bucket", "Assumed"):
        assert words in in_sight
