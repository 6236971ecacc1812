"""The frameworks' controls in the reports for people."""

import contextlib
import re

import cmarkgfm
import pytest
from selenium.webdriver.common.by import By

import policy_gate
from policy_gate.model.result import Result
from policy_gate.reports import markdown, render
from tests.support.browser import running_browser
from tests.support.cli import bucket, write
from tests.support.frameworks import ACME, CONFIG, FILES, VPC

FORMATS = ["text", "markdown", "html"]
HOSTILE = "<img src=x> | [a](http://a.example) @all \\u001b[31m ##[error]\\n::error::" + " ::stop" * 30


def checked(folder, files, *templates, **settings):
    with contextlib.chdir(write(folder, {**FILES, **files})):
        return policy_gate.check(*templates or ".", **settings)


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    template = 'variable "acl" {}\nresource "aws_s3_bucket" "other" {}\n' + VPC
    template += bucket("good", '"private"') + bucket("bad") + bucket("site") + bucket("open", "var.acl")
    waiver = '[[waivers]]\nrule = "public-acl"\naddress = "*.site"\nreason = "It serves the website"\n'
    files = {"main.tf": template, "policy-gate.toml": CONFIG + waiver}
    return checked(tmp_path_factory.mktemp("controls"), files, frameworks=["acme.toml", "mlps-3"])


def words(report):
    return " ".join(re.sub(r"<[^>]*>|`", " ", report).split()).replace(" .", ".")


@pytest.mark.parametrize("format", FORMATS)
def test_each_report_says_what_it_cannot_show(result, format):
    said = words(render(result, format))
    assert "It cannot show what is running" in said
    assert (
        said.count("The mapping of rules to controls is model-labelled. This report is no certification.")
        == 1
    )
    assert said.count("comes from a file of your own. This report is no certification.") == 1
    assert "Resources that no rule covers, and that count towards no control: 1 of 6." in said
    assert "These rules are not among the policies that were loaded: ecs-hss-agent." in said


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_each_resource_is_named_with_its_result(result, format):
    assert (
        "Failed: huaweicloud_obs_bucket.bad. Failed, waived: huaweicloud_obs_bucket.site. "
        "Undecided: huaweicloud_obs_bucket.open. Passed: huaweicloud_obs_bucket.good."
    ) in words(render(result, format))


def test_the_json_holds_all_that_the_other_reports_show(result):
    again = Result.model_validate_json(render(result, "json"))
    assert again == result
    assert render(again, "html") == render(result, "html")


def test_the_text_gives_each_status_and_still_ends_with_the_verdict(result):
    lines = render(result, "text").splitlines()
    assert {"FAIL S-1  Storage is private", "PASS N-1  Networks are named"} <= set(lines)
    assert "NOT CHECKED P-1  Staff are trained" in lines
    assert lines[-1].startswith("FAIL: ")


def test_markdown_keeps_to_its_limit_and_gives_no_status_without_its_cautions(result):
    for limit in range(2000, 9000, 250):
        report = markdown.render(result, limit)
        assert len(report.encode()) <= limit
        assert report.count("| Control | Status |") == report.count("no certification")
    assert "| `S-1` Storage is private | ❌ Fail | 1 | 2 | 1 | 1 |" in report


def test_long_lists_are_cut_only_where_room_is_short(tmp_path):
    files = {f"{name}/main.tf": bucket("a", '"private"', "  count = 6\n") for name in "xy"}
    result = checked(tmp_path, files, "x", "y")
    assert "huaweicloud_obs_bucket.a[2] in x and 9 more." in words(render(result, "text"))
    assert "and 7 more." in markdown.render(result, 60_000)
    for format in ("markdown", "html"):
        assert "huaweicloud_obs_bucket.a[5] in y" in words(render(result, format))


def test_a_pass_that_rests_on_a_stated_value_says_so(tmp_path):
    template = 'data "huaweicloud_vpc" "d" {}\n' + VPC.replace('"main"', "data.huaweicloud_vpc.d.name")
    result = checked(tmp_path, {"main.tf": template}, values={"data.huaweicloud_vpc.d.name": "main"})
    for format in FORMATS:
        assert "not read from the templates: data.huaweicloud_vpc.d.name." in words(render(result, format))


def test_a_frameworks_text_stays_text(tmp_path):
    hostile = re.sub(r'(?m)^(title|version|unseen) = ".*"$|^(id) = "S-1"$', r'\1\2 = "X"', ACME)
    hostile = hostile.replace("version =", 'scope = "X"\nversion =').replace('"X"', f'"{HOSTILE}"')
    result = checked(tmp_path, {"main.tf": bucket("a", '"private"'), "acme.toml": hostile})
    reports = {format: render(result, format) for format in FORMATS}
    for report in reports.values():
        assert "img src=x" in report
        assert not re.search(r"\x1b|##\[|^\s*::", report, re.MULTILINE)
    for page in (reports["html"], cmarkgfm.github_flavored_markdown_to_html(reports["markdown"])):
        assert not re.search(r'<img|href="http', page)


def test_the_page_shows_an_auditor_all_the_evidence_unfolded(result, tmp_path):
    (tmp_path / "report.html").write_text(render(result, "html"), "utf-8")
    with running_browser(tmp_path / "profile") as browser:
        browser.get((tmp_path / "report.html").as_uri())
        assert "Controls of acme that fail\n2 of 4" in browser.find_element(By.TAG_NAME, "header").text
        link = browser.find_element(By.LINK_TEXT, "S-1").get_dom_attribute("href")
        control = browser.find_element(By.CSS_SELECTOR, link)
        cells = [cell.text for cell in control.find_elements(By.TAG_NAME, "td")]
        assert "A template cannot show this: Links that were shared by hand." in control.text
        assert control.value_of_css_property("border-left-width") == "4px"  # the policy admits its styles
    assert cells[0] == "Buckets are private\npublic-acl"
    assert cells[1::3] == ["Failed", "Failed, waived", "Undecided", "Passed"]
    assert re.fullmatch(
        r".*\.site\nThe ACL is public-read \(main\.tf:\d+\)\nWaived: It serves the website", cells[5]
    )
