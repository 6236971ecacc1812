"""Text from a template or a policy stays text."""

import json
import os
import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy_gate.model.result import Result
from policy_gate.reports import FORMATS
from policy_gate.reports.markup import code, code_block, plain, prose
from policy_gate.verdict.baseline import Baseline
from tests.support.cli import write
from tests.support.reports import all_reports, rendered

PAYLOADS = [
    "</code></pre></summary></details></td><script>alert(1)</script><img src=x onerror=alert(1)>",
    '" onmouseover="alert(1) \' <!-- ]]> <![CDATA[ &amp; &#x41; <?xml $& $script',
    "[link](https://example.invalid) ![image](x) <https://example.invalid> www.example.invalid [^1]",
    "`tick ``` ~~~ **bold** _it_ ~~gone~~ | cell \\| \\",
    "@octocat #123 !45 :tada: 100%0A 中文",
    "\n# heading\n/merge\n::error file=x,line=1::forged\r\n  ::stop-commands::x\n",
    "##[error]forged ##vso[task.complete] ##teamcity[buildStatus]",
    "\x1b[2J\x1b]8;;x\x07\x9b31m\x08 \u202egnp\u2066\u200f\u2028\ufffe",
]
TEXT = " ".join(PAYLOADS)
HCL = json.dumps(TEXT).replace("\\b", "\\u0008")
LINE = re.sub(r"[\r\n]", " ", TEXT)
FOLDER = "<img src=x>`a`|b,c:d%0A@octocat\x1b[31m##[x]\n::warning::" + os.fsdecode(b"\xff")
POLICY = f"""
# METADATA
# title: {json.dumps(TEXT)}
# description: {json.dumps("::error::forged " + TEXT)}
# custom:
#   fix: {json.dumps(TEXT)}
#   service: {json.dumps(TEXT)}
#   references: [{json.dumps(TEXT)}]
package hostile

deny contains {{"resource": r.address, "path": ["acl"], "message": r.values.acl}} if {{
	some r in input.resources.huaweicloud_obs_bucket
	print(r.values.acl)
}}
"""
TEMPLATE = f"""
variable "raw" {{}}
locals {{ text = {HCL} }}
resource "huaweicloud_obs_bucket" "keyed" {{
  for_each = toset([local.text])
  acl      = each.key # {LINE}
}}
resource "huaweicloud_obs_bucket" "given" {{ acl = var.raw }}
# policy-gate:waive hostile {LINE}
resource "huaweicloud_obs_bucket" "waived" {{ acl = local.text }}
# policy-gate:waive {PAYLOADS[0].replace(" ", "/")} unknown rule
"""
BROKEN = f'variable "raw" {{}}\nmodule "m" {{ source = {HCL} }} # {LINE}\n'
MARKDOWN_TAGS = {"h2", "h3", "p", "ul", "ol", "li", "code", "pre", "strong", "details", "summary"}
TABLE_TAGS = {"table", "thead", "tbody", "tr", "th", "td"}


@pytest.fixture(scope="module", params=["en", "zh"])
def hostile(request, tmp_path_factory):
    files = {".git/HEAD": "", "p.rego": POLICY.encode(), f"{FOLDER}/main.tf": TEMPLATE.encode()}
    folder = write(tmp_path_factory.mktemp("hostile"), {**files, f"{FOLDER}2/main.tf": BROKEN.encode()})
    reports = all_reports(
        folder,
        "-r",
        "-j1",
        "-p",
        "p.rego",
        "--var",
        "raw=::error::forged",
        "--verbose",
        "--lang",
        request.param,
    )
    assert len(reports.json["findings"]) == 3, reports.raw["text"]
    return reports


@pytest.mark.parametrize("name", [*FORMATS, "stderr"])
def test_no_terminal_or_ci_runner_obeys_a_report(hostile, name):
    report = hostile.raw.get(name, hostile.err)
    assert "img src" in report
    assert {each for each in report if unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp")} == {"\n"}
    assert not re.search(r"##\w*\[", report)
    commands = re.findall(r"^\s*::(\S*)", report, re.MULTILINE)
    assert commands == (["error", "notice", "error", "error", "notice"] if name == "github" else [])


def test_json_gives_the_text_back_and_strict_parsers_accept_it(hostile):
    result = Result.model_validate_json(hostile.raw["json"])
    assert TEXT in [finding.message for finding in result.findings]
    assert result.stacks[0].name.endswith("\\udcff")
    baseline = Baseline.parse(hostile.raw["baseline"].encode(), "baseline")
    assert {each.status for each in baseline.apply(result.findings)} == {"waived", "baselined"}


def test_sarif_stays_valid_and_gains_no_link(hostile):
    for result in hostile.sarif["results"]:
        assert all(target.isdigit() for target in re.findall(r"\]\((.*?)\)", result["message"]["text"]))
    help_page = rendered(hostile.sarif["tool"]["driver"]["rules"][0]["help"]["markdown"])
    assert set(help_page.tags) == {"p", "code"}


def test_junit_gives_the_text_back(hostile):
    outcomes = [result for suite in hostile.junit for case in suite for result in case.result]
    assert len(outcomes) == 4
    assert any(all(payload in each.text for payload in PAYLOADS[:5]) for each in outcomes)


def test_an_annotation_keeps_its_own_properties(hostile):
    for _, properties, _ in hostile.github:
        assert properties["file"].startswith("<img src=x>`a`|b,c:d%0A@octocat")
        assert properties.keys() <= {"file", "line", "endLine", "col", "endColumn", "title"}


def test_markdown_gains_no_markup_link_mention_or_quick_action(hostile):
    page = hostile.markdown
    assert set(page.tags) == MARKDOWN_TAGS | TABLE_TAGS
    assert (page.tags.count("td"), page.tags.count("h2")) == (3 * 3, 1)
    assert all(payload in page.text for payload in (PAYLOADS[0], PAYLOADS[2], PAYLOADS[4]))
    assert not re.search(r"[@#!]\w|:tada:|://", page.prose)
    assert not re.search(r"^\s*/", hostile.raw["markdown"], re.MULTILINE)


def test_html_gains_no_element_or_attribute(hostile):
    page = hostile.html
    assert (page.tags.count("script"), page.tags.count("img")) == (1, 0)
    assert not [name for name in page.attributes if name.startswith("on") or name == "src"]
    assert all(payload in page.text for payload in PAYLOADS[:3])


PIECES = [*"`\\|*_~[]()<>&!#@:/-+=$. \n\t1a", "``", "<b>", "www.", "://", "&lt;", "    ", "\u3000", "a@b.cn"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
def test_any_text_renders_as_itself(text):
    def letters(shown):
        return re.sub(r"\s|\\[nt]", "", shown.replace("¦", "|"))

    for escape in (plain, code):
        page = rendered(escape(text))
        assert set(page.tags) <= {"p", "code"}
        assert letters(page.text) == letters(text)
    assert set(rendered(prose(text)).tags) <= {"p", "code"}
    assert rendered(code_block([text])).tags == ["pre", "code"]
    row = rendered(f"| a | b |\n|-|-|\n| {plain(text)} {code(text)} | end |")
    assert set(row.tags) <= {*TABLE_TAGS, "code"}
    assert row.text.rstrip().endswith("end")
