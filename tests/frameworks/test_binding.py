"""Frameworks against the loaded rules: the built-in mappings, wrong names, and thresholds."""

import re
from collections import Counter
from importlib.resources import files

import pytest

from policy_gate.cli.root import cli
from policy_gate.frameworks.definition import builtin_ids
from tests.support.cli import bucket, gate, write
from tests.support.frameworks import ACME, CONFIG, VPC, check, controls, statuses, vpc_rule
from tests.support.programs import REPOSITORY

LOGS = 'resource "huaweicloud_lts_group" "g" {{\n  group_name = "g"\n  ttl_in_days = {}\n}}\n'
CLAUSES = {
    "iso-27001": r"A\.[58]\.\d+",
    "mlps-3": r"8\.1\.[234]\.\d+",
    "nist-800-53": r"[A-Z]{2}-\d+(\(\d\))?",
    "pci-dss-4": r"\d+(\.\d+){2,3}",
}


def builtin(folder, template, *frameworks, config=""):
    write(folder, {"main.tf": template, "policy-gate.toml": config})
    return gate("check", "-f", "json", *(f"--framework={each}" for each in frameworks), cwd=folder).report


def with_threshold(line):
    return ACME.replace("\n[[controls]]", f"\n[thresholds]\n{line}\n\n[[controls]]", 1)


def test_the_built_in_frameworks_pass_the_checks_that_a_companys_must(tmp_path):
    assert builtin_ids() == list(CLAUSES)
    for name in CLAUSES:
        text = (files("policy_gate.frameworks") / "builtin" / f"{name}.toml").read_text("utf-8")
        write(tmp_path, {f"{name}.toml": text.replace(f'id = "{name}"', f'id = "my-{name}"')})
    report = builtin(tmp_path, bucket("a"), *(f"{name}.toml" for name in CLAUSES))
    assert report["errors"] == []
    assert {each["framework"] for each in report["controls"]} == {f"my-{name}" for name in CLAUSES}
    for control in report["controls"]:
        assert re.fullmatch(CLAUSES[control["framework"].removeprefix("my-")], control["control"])
        assert control["unseen"]


@pytest.mark.parametrize("command", ["check", "pr", "deploy", "serve"])
def test_the_help_names_each_built_in_framework(command):
    [option] = (each for each in cli.get_command(None, command).params if each.name == "frameworks")
    assert all(name in option.help for name in builtin_ids())


def test_an_unencrypted_bucket_fails_each_standard(tmp_path):
    report = builtin(tmp_path, bucket("a", '"private"', "  encryption = false\n"), *CLAUSES)
    failing = {
        (control["framework"], control["control"])
        for control in report["controls"]
        for pair in control["resources"]
        if (control["status"], pair["rule"], pair["status"]) == ("fail", "obs-encryption", "fail")
    }
    assert failing == {
        ("mlps-3", "8.1.4.8"),
        ("pci-dss-4", "3.5.1"),
        ("nist-800-53", "SC-28"),
        ("nist-800-53", "SC-28(1)"),
        ("iso-27001", "A.8.24"),
    }


def test_a_bucket_alone_is_no_evidence_about_audit_logs_or_privileges(tmp_path):
    found = statuses(builtin(tmp_path, bucket("a", '"private"'), "pci-dss-4", "nist-800-53"))
    assert {found[clause] for clause in ("10.3.1", "7.2.2", "AU-9")} == {"not_applicable"}


def test_without_the_built_in_rules_a_built_in_framework_checks_nothing(tmp_path):
    run = check(tmp_path, {"main.tf": bucket("a", '"private"')}, "--framework", "pci-dss-4")
    assert (run.status, set(statuses(run.report).values())) == (0, {"not_checked"})
    [gap] = controls(run.report)["8.2.8"]["gaps"]
    assert (gap["cause"], "iam-session-timeout" in gap["rules"]) == ("not_loaded", True)


@pytest.mark.parametrize(
    ("framework", "line", "message", "hint"),
    [
        (ACME.replace('  "public-acl"', '  "public-alc"'), 10, 'no rule "public-alc"', '"public-acl"'),
        (ACME.replace('["vpc-name"]', '["vpc-*"]'), 17, "controls[1].rules[0]: there is no rule", "whole id"),
        (with_threshold("min_lenght = 3"), 7, "no rule of this framework takes such", '"min_length"'),
        (with_threshold("min_cce_version = 3"), 7, "this parameter is not a number", ""),
    ],
    ids=["rule", "pattern", "parameter", "not a number"],
)
def test_a_wrong_name_is_an_error_at_its_line(tmp_path, framework, line, message, hint):
    rule = vpc_rule(custom="#   parameters: [min_length, min_cce_version]\n")
    run = check(tmp_path, {"main.tf": VPC, "acme.toml": framework, "rules/vpc_name.rego": rule})
    [error] = run.report["errors"]
    assert (run.status, error["location"]["file"], error["location"]["line"]) == (2, "acme.toml", line)
    assert message in error["message"]
    assert hint in (error["hint"] or "")


@pytest.mark.parametrize(
    ("configured", "days", "in_force", "status"),
    [(None, 364, 365, "fail"), (None, 365, 365, "pass"), (30, 200, 365, "fail"), (400, 365, 400, "fail")],
)
def test_the_stricter_of_the_standard_and_the_config_applies(tmp_path, configured, days, in_force, status):
    config = f"[parameters]\nmin_log_days = {configured}" if configured else ""
    report = builtin(tmp_path, LOGS.format(days), "pci-dss-4", config=config)
    assert statuses(report)["10.5.1"] == status
    assert report["frameworks"][0]["parameters"]["min_log_days"] == in_force
    overruled = ["The config sets min_log_days to 30, but pci-dss-4 asks for 365, which applies"]
    assert [each["message"] for each in report["warnings"]] == (overruled if configured == 30 else [])


def test_the_threshold_holds_for_each_allowed_value_of_a_variable(tmp_path):
    allowed = 'validation {\ncondition = contains([200, 400], var.days)\nerror_message = "No."\n}'
    template = f'variable "days" {{\ntype = number\n{allowed}\n}}\n' + LOGS.format("var.days")
    assert statuses(builtin(tmp_path, template, "nist-800-53"))["AU-11"] == "pass"
    assert statuses(builtin(tmp_path, template, "pci-dss-4"))["10.5.1"] == "unknown"


def test_only_pci_is_stricter_on_logs_idle_time_and_lockout(tmp_path):
    settings = {"omitted": "", "near": (16, 29), "strict": (15, 30)}
    template = LOGS.format(200)
    for type in ("identity", "identityv5"):
        for name, values in settings.items():
            body = values and "session_timeout = {}\nlockout_duration = {}\n".format(*values)
            template += f'resource "huaweicloud_{type}_login_policy" "{name}" {{\n{body}}}\n'
    found = controls(builtin(tmp_path, template, "pci-dss-4"))
    for clause in ("8.2.8", "8.3.4"):
        results = sorted(
            (each["resource"].split(".")[1], each["status"]) for each in found[clause]["resources"]
        )
        assert results == sorted([("near", "fail"), ("omitted", "fail"), ("strict", "pass")] * 2)
    others = builtin(tmp_path, template, "nist-800-53")
    assert [statuses(others)[name] for name in ("AC-7", "AC-12", "AU-11")] == ["pass"] * 3


def test_a_threshold_supplies_the_parameter_of_a_companys_rule_and_others_stay_private(tmp_path):
    body = "count(r.values.name) < input.context.parameters.min_length\ninput.context.parameters.token"
    own = {
        "main.tf": VPC,
        "acme.toml": with_threshold("min_length = 5"),
        "rules/vpc_name.rego": vpc_rule(body, custom="#   requires: [min_length]\n"),
        "policy-gate.toml": CONFIG + '[parameters]\ntoken = "hunter2"\n',
    }
    report = check(tmp_path, own).report
    assert (statuses(report)["N-1"], report["warnings"]) == ("fail", [])
    assert report["frameworks"][0]["parameters"] == {"min_length": 5}


def test_the_manuals_framework_works_and_its_counts_are_right(tmp_path):
    page = (REPOSITORY / "docs/frameworks.md").read_text("utf-8")
    write(tmp_path, {"acme.toml": page.partition("```TOML\n")[2].partition("```")[0]})
    report = builtin(tmp_path, bucket("a"), "acme.toml", *CLAUSES)
    listed = Counter(control["framework"] for control in report["controls"])
    stated = {
        name: int(count)
        for name, count in re.findall(r"^\| `(\S+)` \| \D[^|]+\| (\d+) \w", page, re.MULTILINE)
    }
    assert listed == {"acme": 3, **stated}
