"""`--lang zh`, as its users meet it."""

import json
import re

import pytest

import policy_gate
from policy_gate.model.result import Result
from policy_gate.reports import FORMATS
from policy_gate.reports.columns import width, wrapped
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, gate_process, write
from tests.support.clone import Clone
from tests.support.reports import Page, all_reports, rendered

FOR_PEOPLE = ("text", "markdown", "html")
TITLE, FIX = "桶 ACL 不应允许公共读", "公开内容请通过 CDN 或预签名 URL 提供。"
DESCRIPTION = "公网上的任何人都可以列举具有公共 ACL 的桶"
OWN_RULES = {"rules/public_acl.rego": PUBLIC_ACL_RULE, "main.tf": bucket("a")}


def shown(report, format):
    if format == "html":
        return Page(re.sub(r"<(style|script)>.*?</\1>", "", report, flags=re.DOTALL).replace("<", " <")).text
    return rendered(report).text if format == "markdown" else report


def words(text):
    return set(re.findall(r"[a-z]{2,}", text.lower()))


def strings(value):
    """Of a JSON report, but without the states and severities that it is made of."""
    if isinstance(value, dict):
        own = {"status", "severity", "verdict", "fail_on", "on_unknown", "on_uncovered", "kind", "action"}
        return " ".join(strings(each) for key, each in value.items() if key not in own)
    return " ".join(map(strings, value)) if isinstance(value, list) else str(value)


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    folder = write(
        tmp_path_factory.mktemp("both"), {"main.tf": bucket("a") + bucket("b", "var.x") + 'variable "x" {}'}
    )
    return [all_reports(folder, "--framework", "mlps-3", "--lang", lang) for lang in ("en", "zh")]


def test_only_the_reports_for_people_differ(both):
    english, chinese = both
    assert (english.status, chinese.status) == (1, 1)
    assert {name for name in FORMATS if english.raw[name] != chinese.raw[name]} == set(FOR_PEOPLE)


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_the_frame_the_rules_and_the_controls_are_in_chinese(both, format):
    text = shown(both[1].raw[format], format)
    expected = ["不通过", "高危", TITLE, FIX, "等保 2.0 第三级", "账户只具有所需的访问权限", "未检查"]
    expected += ["obs-acl-public-read", "huaweicloud_obs_bucket.a", 'The ACL "public-read" lets anyone read']
    expected += [DESCRIPTION] * (format != "text")
    assert [each for each in expected if each not in text] == []
    english = both[0].json
    said = [rule[field] for rule in english["rules"].values() for field in ("title", "description", "fix")]
    said += [control[field] for control in english["controls"] for field in ("title", "unseen")]
    assert [each for each in said if each.replace("`", "") in text.replace("`", "")] == []


@pytest.mark.parametrize(
    ("format", "full"), [("text", False), ("text", True), ("markdown", False), ("html", False)]
)
def test_the_frame_adds_no_english(mixed, format, full):
    report = policy_gate.render(Result.model_validate(mixed.json), format, full=full, lang="zh")
    names = {"policy", "gate", "sha", "full", "provider"}
    assert words(shown(report, format)) - words(strings(mixed.json)) - names == set()


def test_the_option_beats_the_variable_which_beats_the_config(tmp_path, monkeypatch):
    def verdict(*arguments):
        return gate("check", "-p", "rules", *arguments, cwd=tmp_path).out.splitlines()[-1][:4]

    write(tmp_path, {**OWN_RULES, "policy-gate.toml": 'lang = "zh"'})
    assert (verdict(), verdict("--lang", "en")) == ("不通过：", "FAIL")
    monkeypatch.setenv("POLICY_GATE_LANG", "en")
    assert (verdict(), verdict("--lang", "ZH")) == ("FAIL", "不通过：")


def test_a_language_that_we_lack_is_refused(tmp_path):
    write(tmp_path, {"policy-gate.toml": 'lang = "fr"'})
    for run in (gate("check", "--lang", "fr", cwd=tmp_path), gate("check", cwd=tmp_path)):
        assert run.status == 2
        assert re.search(r"en.*zh", run.out + run.err)
    with pytest.raises(policy_gate.GateError, match='There is no language "fr"'):
        policy_gate.render(Result(verdict="pass"), lang="fr")


def test_a_config_that_cannot_be_read_is_reported_in_the_language_that_was_asked_for(tmp_path):
    run = gate("check", "--lang", "zh", cwd=write(tmp_path, {"policy-gate.toml": "= ="}))
    assert (run.status, run.out.splitlines()[-1]) == (2, "错误：检查未完成，有 1 个错误。")


def test_a_users_own_words_are_left_alone(tmp_path):
    rule = PUBLIC_ACL_RULE.replace("Buckets are private", "Rule").replace(
        'Set `acl = "private"`.', "'For x: {n}'"
    )
    template = f"# policy-gate:waive public-acl Fix {{reason}}\n{bucket('a')}{bucket('b')}"
    write(tmp_path, {"rules/public_acl.rego": rule, "main.tf": template})
    out = gate("check", "-p", "rules", "--lang", "zh", "--full", cwd=tmp_path).out
    assert "  已豁免：Fix {reason}\n  修复： For x: {n}\n" in out


def test_a_sister_clouds_fix_keeps_its_own_names(tmp_path):
    template = bucket("a") + bucket("b").replace("huaweicloud_", "opentelekomcloud_")
    arguments = ("--select", "obs-encryption", "--lang", "zh")
    out = gate("check", *arguments, cwd=write(tmp_path, {"main.tf": template})).out
    assert (
        "对于 huaweicloud：设置 `encryption = true`。对于 opentelekomcloud_obs_bucket：添加 `server_side"
        in out
    )


def test_columns_and_underlines_stay_aligned(tmp_path):
    rule = PUBLIC_ACL_RULE.replace('Set `acl = "private"`.', '"One\\nTwo"')
    line = '  acl = /* 公开 */ "public-读"'
    template = f'resource "huaweicloud_obs_bucket" "a" {{\n{line}\n}}\n'
    write(tmp_path, {"rules/r.rego": rule, "甲/main.tf": template, "乙/main.tf": "resource {"})
    out = gate("check", "甲", "乙", "-p", "rules", "--lang", "zh", cwd=tmp_path).out
    assert f"    2 | {line}\n      | {' ' * 19}{'^' * 11}\n" in out
    assert "  修复： One\n       | Two\n" in out
    assert "\n  不通过 甲  " in out
    assert "\n  错误   乙  " in out


def test_chinese_is_wrapped_by_its_width_and_no_line_starts_with_punctuation(both):
    text = "规则（obs-encryption）通过，资源 a.b 不通过。" * 6
    for cells in range(22, 60):
        lines = list(wrapped(text, cells))
        assert "".join(lines).replace(" ", "") == text.replace(" ", "")
        assert max(map(width, lines)) <= cells
        assert not any(line[0] in "，。）" or line[-1] == "（" for line in lines)
    controls = both[1].raw["text"].partition("== mlps-3")[2]
    assert 100 < max(map(width, controls.splitlines())) <= 110


@pytest.mark.parametrize(("lang", "verdict"), [("en", "FAIL"), ("zh", "不通过")])
def test_only_chinese_loads_a_catalogue_and_it_needs_no_locale(tmp_path, lang, verdict):
    env = {"PYTHONVERBOSE": "1", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = gate_process("check", "-p", "rules", "--lang", lang, cwd=write(tmp_path, OWN_RULES), env=env)
    assert run.out.splitlines()[-1].startswith(verdict)
    assert ("import 'polib'" in run.err) == (lang == "zh")


def test_the_step_summary_is_in_chinese_and_the_annotations_are_not(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    run = gate("check", "-p", "rules", "-f", "github", "--lang", "zh", cwd=write(tmp_path, OWN_RULES))
    assert run.out.isascii()
    assert (tmp_path / "summary.md").read_text("utf-8").startswith("## ❌ policy-gate：不通过\n")


class TestPullRequest:
    @pytest.fixture
    def clone(self, tmp_path):
        return Clone(tmp_path / "clone")

    def test_the_comment_is_in_the_base_branchs_language(self, clone):
        config = 'policies = ["rules"]\nlang = "{}"\n'
        base = {"policy-gate.toml": config.format("zh"), "main.tf": bucket("old") + bucket("mended")}
        change = {
            "policy-gate.toml": config.format("en"),
            "main.tf": bucket("old") + bucket("new") + f"# policy-gate:waive public-acl Why\n{bucket('w')}",
            "other.tfvars": "",
        }
        run = clone.propose(base, change).preview()
        assert run.status == 1
        assert run.out.startswith(
            "<!-- policy-gate -->\n## ❌ policy-gate：不通过\n\n2 个新增阻断问题，1 个已修复，"
        )
        report = json.loads(clone.review().out)
        for each in (*report["change"]["gate_changes"], *report["change"]["unchecked"]):
            each.pop("role", None), each.pop("reason", None)
        names = {"policy", "gate", "sha", "stacks", "var", "file"}
        text = re.sub(r"\b[0-9a-f]{10}\b", "", rendered(run.out).text)
        assert words(text) - words(strings(report)) - names == set()

    def test_so_is_one_that_reports_an_error(self, clone):
        clone.propose({"policy-gate.toml": 'lang = "zh"', "main.tf": ""}, {"main.tf": bucket("a")})
        run = clone.preview("absent")
        assert (run.status, run.out.splitlines()[1]) == (2, "## ⚠️ policy-gate：错误")
