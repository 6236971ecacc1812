import json
from collections import Counter

import pytest
from junitparser import Error, Failure, Skipped

from policy_gate.model.result import Result
from policy_gate.reports import FORMATS, markdown, render
from tests.support.cli import bucket, write
from tests.support.reports import Reports, all_reports, rendered, sarif_validator
from tools import report_schema

SITE = "live/网 站"


def by_name(sarif):
    return {
        each["locations"][0]["logicalLocations"][0]["fullyQualifiedName"].rpartition(".")[2]: each
        for each in sarif["results"]
    }


def place_of(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical.get("region", {}).get("startLine")


def test_the_published_schema_is_current():
    assert report_schema.PUBLISHED.read_text() == report_schema.schema_text(), "python -m tools.report_schema"


def test_the_json_report_fits_its_schema_and_gives_every_other_format(mixed):
    statuses = Counter(finding["status"] for finding in mixed.json["findings"])
    assert statuses == {"fail": 3, "unknown": 1, "waived": 1, "baselined": 1}
    assert mixed.json["criteria"]["rules"] == ["public-acl", "quiet", "versioning"]
    result = Result.model_validate_json(mixed.raw["json"])
    assert {name: render(result, name) for name in FORMATS} == mixed.raw


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_leaves_out_an_error(mixed, name):
    (error,) = mixed.json["errors"]
    assert "live/broken/main.tf" in mixed.raw[name]
    assert error["message"].split('"')[0] in mixed.raw[name]


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "baseline"])
def test_every_format_tells_of_waivers_that_hold_and_that_lapsed(mixed, name):
    assert "Serves downloads" in mixed.raw[name]
    assert "expired on 2001-01-01" in mixed.raw[name]


def test_sarif_has_help_levels_and_fingerprints(mixed):
    run = mixed.sarif
    results = by_name(run)
    assert {name: each["level"] for name, each in results.items()} == {
        **dict.fromkeys(["site", "open", "zipped"], "error"),
        "scratch": "warning",
    }
    rule = run["tool"]["driver"]["rules"][results["site"]["ruleIndex"]]
    assert (rule["id"], rule["shortDescription"]["text"]) == ("public-acl", "Buckets are private")
    assert 'Set `acl = "private"`.' in rule["help"]["markdown"]
    assert [each["partialFingerprints"] for each in run["results"]] == [
        {"policyGate/v1": each["fingerprint"]}
        for each in mixed.json["findings"]
        if each["status"] in ("fail", "unknown")
    ]


def test_sarif_places_a_finding_and_its_trace_in_the_repository(mixed):
    site, zipped = (by_name(mixed.sarif)[name] for name in ("site", "zipped"))
    assert place_of(site["locations"][0]) == ("modules/site/main.tf", 4)
    assert list(map(place_of, site["relatedLocations"])) == [
        ("live/%E7%BD%91%20%E7%AB%99/main.tf", 5),
        ("live/%E7%BD%91%20%E7%AB%99/terraform.tfvars", 1),
    ]
    assert site["message"]["text"].endswith("From [module.site.acl](1)\nFrom [var.acl](2)")
    assert place_of(zipped["locations"][0]) == ("app.zip", 1)
    assert "At app.zip/main.tf:6" in zipped["message"]["text"]
    assert zipped["relatedLocations"][0]["message"]["text"].endswith("at app.zip/main.tf:2")


@pytest.mark.parametrize("origin", ["--var acl", "TF_VAR_acl"])
def test_sarif_puts_a_step_that_is_in_no_file_in_the_message(project, monkeypatch, origin):
    write(
        project.folder,
        {"main.tf": 'variable "acl" {}\nlocals { acl = var.acl }\n' + bucket("b", "local.acl")},
    )
    monkeypatch.setenv("TF_VAR_acl", "public-read")
    flags = ["--var", "acl=public-read"] if origin == "--var acl" else []
    (result,) = all_reports(project.folder, "-p", "rules", *flags).sarif["results"]
    assert list(map(place_of, result["relatedLocations"])) == [("main.tf", 2)]
    assert result["message"]["text"].endswith(f'From [local.acl](1)\nFrom {origin} = "public-read"')


def test_sarif_keeps_excused_findings_out_of_its_results_and_has_errors(mixed):
    excused = {each["resource"].rpartition(".")[2]: each for each in mixed.sarif["properties"]["excused"]}
    assert {name: each["status"] for name, each in excused.items()} == {
        "downloads": "waived",
        "old": "baselined",
    }
    assert not excused.keys() & by_name(mixed.sarif).keys()
    (invocation,) = mixed.sarif["invocations"]
    assert (invocation["executionSuccessful"], invocation["exitCode"]) == (False, 2)
    error = invocation["toolExecutionNotifications"][0]
    assert (error["level"], place_of(error["locations"][0])) == ("error", ("live/broken/main.tf", 2))


def test_the_sarif_schema_refuses_a_path_that_is_no_uri(mixed):
    assert not sarif_validator().is_valid(json.loads(mixed.raw["sarif"].replace("%20", " ")))


def test_junit_fails_only_what_blocks(mixed):
    report = mixed.junit
    outcomes = {
        suite.name: Counter(type(r) for case in suite for r in case.result or [None]) for suite in report
    }
    assert outcomes[SITE] == {Failure: 2, Skipped: 2}
    assert outcomes["live/broken"] == {Error: 1}
    assert outcomes["live/clean"] == {type(None): 1}
    stated = (report.tests, report.failures, report.errors, report.skipped)
    report.update_statistics()
    assert stated == (report.tests, report.failures, report.errors, report.skipped) == (9, 3, 1, 3)


def test_gitlab_issues_have_what_code_quality_needs(mixed):
    issues = mixed.gitlab
    assert Counter(each["severity"] for each in issues) == {
        "blocker": 1,
        "critical": 3,
        "minor": 1,
        "info": 3,
    }
    assert len({each["fingerprint"] for each in issues}) == len(issues)
    site = next(each for each in issues if each["description"].startswith("module.site"))
    assert site["check_name"] == "public-acl"
    assert site["description"].endswith(f"The ACL is public-read (in {SITE})")
    assert site["location"] == {"path": "modules/site/main.tf", "lines": {"begin": 4}}


def test_github_annotations_put_errors_first(mixed):
    commands = mixed.github
    assert Counter(name for name, _, _ in commands) == {"error": 4, "warning": 1, "notice": 3}
    assert commands[0][1]["title"] == "policy-gate: not checked"
    _, where, message = next(each for each in commands if each[2].startswith("module.site"))
    assert (where["file"], where["line"], where["col"]) == ("modules/site/main.tf", "4", "9")
    assert f'\nFrom var.acl = "public-read" ({SITE}/terraform.tfvars:1)\n' in message


def test_markdown_renders_as_tables_with_the_trace_and_digests(mixed):
    page = mixed.markdown
    assert (page.tags.count("table"), page.tags.count("td")) == (3, 5 * 3)
    assert "var.later has no value" in page.text
    assert f'var.acl = "public-read" at {SITE}/terraform.tfvars:1' in page.text
    assert mixed.json["policies"][0]["sha256"] in page.text


def test_markdown_that_is_cut_keeps_the_verdict_and_errors_and_says_so(mixed):
    result = Result.model_validate_json(mixed.raw["json"])
    report = markdown.render(result.model_copy(update={"findings": result.findings * 200}), 5000)
    assert len(report.encode()) <= 5000
    assert all(
        part in rendered(report).text for part in ("ERROR", "live/broken", "Left out for lack of room")
    )


def test_findings_that_share_a_fingerprint_stay_apart_in_forges(project):
    rule = """
    package tags
    deny contains {"resource": r.address, "message": tag} if {
        some r in input.resources.huaweicloud_obs_bucket
        some tag in ["owner", "team"]
    }
    """
    write(project.folder, {"tags.rego": rule, "main.tf": bucket("b")})
    reports = all_reports(project.folder, "-p", "tags.rego")
    assert len({each["fingerprint"] for each in reports.gitlab}) == 2
    assert len({each["partialFingerprints"]["policyGate/v1"] for each in reports.sarif["results"]}) == 2
    assert len({case.name for suite in reports.junit for case in suite}) == 2


@pytest.mark.parametrize(
    ("arguments", "status"),
    [([], 0), (["--shard", "2/2"], 0), (["-p", "/no/such/rules"], 2), (["--config", "none.toml"], 2)],
)
def test_a_run_with_no_findings_still_gives_whole_reports(project, arguments, status):
    write(project.folder, {"main.tf": bucket("b", '"private"')})
    reports: Reports = all_reports(project.folder, "-p", "rules", *arguments)
    errors = 2 if status else 0  # the cause, and that no baseline was written
    assert (reports.status, len(reports.json["errors"])) == (status, errors)
    assert (reports.sarif["results"], len(reports.gitlab), len(reports.github)) == ([], errors, errors)
    assert (reports.junit.tests, reports.junit.errors) == (errors or 1, errors)
    for page in (reports.markdown, reports.html):
        assert ("ERROR" if errors else "PASS") in page.text
