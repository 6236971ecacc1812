"""Fixes in the pull request. One change holds a stack for each case, and is posted to each fake forge."""

import json
from dataclasses import replace

import pytest

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.post.comment import Comments
from tests.support.cli import bucket
from tests.support.clone import FIXING_RULES, Clone
from tests.support.fake_codearts import FakeCodeArts
from tests.support.fake_forge import TOKEN, Suggested, code_blocks, serving
from tests.support.fake_gitee import FakeGitee
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab
from tests.support.posting import post, reviewed

PADDING = "".join(f"# line {number}\n" for number in range(10))
PUBLIC_DEFAULT = 'variable "acl" {\n  default = "public-read"\n}\n'
CORS = '  cors_rule {\n    allowed_methods = ["GET"]\n    allowed_origins = ["*"]\n    # For the app\n  }\n'
SECRET = 'variable "given" {}\n' + bucket("b", "var.given.acl")
BASE = {
    **FIXING_RULES,
    "context/main.tf": bucket("b", extra="  count = 0\n"),
    "half/main.tf": bucket("b", '"private"', CORS).replace("{\n", "{\n  count = 0\n", 1),
    "outside/main.tf": bucket("b", '"private"'),
    "outside/variables.tf": PUBLIC_DEFAULT,
    "range/main.tf": bucket("b", '"private"'),
    "tfvars/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl", "  count = 2\n"),
    "tfvars/terraform.tfvars": '# prod\nacl = "private"\n',
}
CHANGE = {
    "context/main.tf": "# New\n" + bucket("b", extra="  count = 1\n"),
    "half/main.tf": BASE["half/main.tf"].replace("count = 0", "count = 1"),
    "outside/main.tf": bucket("b", "var.acl"),
    "range/main.tf": bucket("b", '"private"', CORS),
    "secret/main.tf": SECRET,
    "secret/terraform.tfvars": 'given = { acl = "public-read", password = "s3cret-Passw0rd" }\n',
    "tfvars/terraform.tfvars": '# prod\nacl = "public-read"  # ```` 桶\n',
}


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    return Clone(tmp_path_factory.mktemp("clone")).propose(BASE, CHANGE)


@pytest.fixture(scope="module")
def outcome(proposed):
    return reviewed(proposed)


@pytest.fixture
def fake(request, proposed, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(request.param().show(proposed)) as forge:
        yield forge


def on(*kinds):
    return pytest.mark.parametrize("fake", kinds, indirect=True, ids=lambda kind: kind.name)


def comment_on(fake, path):
    (body,) = (
        each["body"] for each, at in zip(fake.line_comments, fake.places(), strict=True) if at[0] == path
    )
    return body


def diffs_in(body):
    return [lines for language, lines in code_blocks(body) if language == "diff"]


@on(FakeGitHub, FakeGitLab)
def test_a_fix_in_the_diff_is_one_click_and_is_posted_once(fake, outcome):
    for _ in range(2):
        assert post(fake, outcome) == []
        assert len(fake.line_comments) == 6
    suggested = {each.path: each[1:] for each in fake.suggestions()}
    assert suggested.pop("tfvars/terraform.tfvars") == (2, 2, ['acl = "private"  # ```` 桶'])
    assert suggested.pop("context/main.tf") == (4, 4, ['  acl = "private"'])
    assert suggested.pop("range/main.tf") == (4, 8, [])
    # The diff shows only the first of its lines.
    assert suggested.pop("half/main.tf", None) == ((5, 9, []) if fake.name == "gitlab" else None)
    assert "outside/variables.tf" not in suggested


@on(FakeGitHub, FakeGitLab, FakeGitee, FakeCodeArts)
def test_a_fix_outside_the_diff_is_a_patch_on_the_line_that_caused_it(fake, outcome):
    assert post(fake, outcome) == []
    patch = [
        "--- a/outside/variables.tf",
        "+++ b/outside/variables.tf",
        "@@ -2,1 +2,1 @@",
        '-  default = "public-read"',
        '+  default = "private"',
    ]
    assert diffs_in(comment_on(fake, "outside/main.tf")) == [patch]
    assert patch in diffs_in(fake.comments[0]["body"])
    sent = json.dumps([each.body for each in fake.requests])
    assert ("```suggestion" in sent) == (fake.name in ("github", "gitlab"))
    assert "s3cret" not in sent


@on(FakeGitHub, FakeGitee)
def test_only_an_unsafe_fix_names_a_risk(fake, outcome):
    post(fake, outcome)
    assert "**Unsafe**: Anonymous readers are cut off." in comment_on(fake, "context/main.tf")
    safe = comment_on(fake, "range/main.tf")
    assert "**Verified fix**" in safe
    assert "Unsafe" not in safe


def test_the_comment_in_chinese_has_the_same_patches(outcome):
    english, chinese = (Comments(outcome, None, None, lang).summary() for lang in ("en", "zh"))
    assert diffs_in(chinese) == diffs_in(english) != []
    assert "Verified" not in chinese
    assert "Unsafe" not in chinese


@on(FakeGitLab)
def test_accepting_the_suggestions_mends_their_findings(fake, outcome, proposed, clone):
    post(fake, outcome)
    proposed.git("clone", "--quiet", "--branch=change", ".", clone.folder)
    for each in fake.suggestions():
        clone.commit(each.accepted(clone.folder))
    left = {each["stack"] for each in clone.review().report["change"]["new"]}
    assert left == {"outside", "secret"} - {each.path.partition("/")[0] for each in fake.suggestions()}


def rewritten(outcome, **fields):
    """With only the offer for `context`, and that altered."""
    (offer,) = (each for each in outcome.offers if each.findings[0].stack == "context")
    anchored = {at: found for at, found in outcome.anchored.items() if at.path == "context/main.tf"}
    altered = offer._replace(replacements=[offer.replacements[0]._replace(**fields)])
    return replace(outcome, anchored=anchored, offers=[altered])


@on(FakeGitHub, FakeGitLab)
def test_no_content_breaks_out_of_a_suggestion(fake, outcome):
    lines = ["x = <<E", "```", "@all", "`````suggestion", "~~~", "\t</details> <!--", "", "E"]
    post(fake, rewritten(outcome, new=lines))
    assert fake.suggestions() == [Suggested("context/main.tf", 4, 4, lines)]


@on(FakeGitLab)
@pytest.mark.parametrize(
    "fields",
    [
        {"new": ["```", "/merge"]},
        {"new": ["a\rb"]},
        {"new": ["a = 1 # \u202e"]},
        {"new": [f"a = 1 # {TOKEN}"]},
        {"new": ["a" * 250_000]},
        {"lines": range(4, 106), "shown": [Anchor("context/main.tf", "context/main.tf", 4, former_line=3)]},
    ],
    ids=["quick action", "control", "reordering", "token", "long", "far"],
)
def test_what_one_click_would_not_commit_faithfully_is_a_patch(fake, outcome, fields):
    assert post(fake, rewritten(outcome, **fields)) == []
    assert (fake.suggestions(), fake.quick_actions) == ([], [])
    assert len(diffs_in(comment_on(fake, "context/main.tf"))) == 1


@on(FakeGitHub)
def test_half_a_fix_is_never_one_click(fake, outcome):
    first, second = (each for each in outcome.offers if each.findings[0].stack in ("context", "tfvars"))
    both = first._replace(replacements=[*first.replacements, *second.replacements])
    post(fake, replace(outcome, offers=[both]))
    assert fake.suggestions() == []
    (patch,) = diffs_in(comment_on(fake, "context/main.tf"))
    assert [row for row in patch if row.startswith("+++")] == [
        "+++ b/context/main.tf",
        "+++ b/tfvars/terraform.tfvars",
    ]


@on(FakeGitHub)
def test_outdated_suggestions_on_one_line_come_back_one_at_a_time(fake, outcome):
    def three_rules(old):
        base = rewritten(outcome, old=[old])
        (offer,) = base.offers
        findings = (offer.findings[0].model_copy(update={"fingerprint": digit * 16}) for digit in "123")
        return replace(base, anchored={}, offers=[offer._replace(findings=[each]) for each in findings])

    counts = []
    for old in ("first", "first", "edited", "edited"):
        post(fake, three_rules(old))
        counts.append(len(fake.suggestions()))
    assert counts == [3, 3, 4, 4]


def test_after_the_base_has_moved_on_the_lines_are_the_heads(clone, github, in_actions):
    gained = bucket("gained", '"private"', "  count = var.copies\n")
    copies = 'variable "copies" {\n  default = 0\n}\n'
    clone.propose(
        {**FIXING_RULES, "main.tf": gained + PADDING + bucket("b", '"private"'), "copies.tf": copies},
        {"main.tf": gained + PADDING + bucket("b"), "copies.tf": copies.replace("0", "1")},
    )
    opened = gained.replace("private", "public-read")
    clone.advance_main({"main.tf": "# One\n# Two\n" + opened + PADDING + bucket("b", '"private"')})
    clone.base = clone.git("rev-parse", "main")
    github.show(clone)
    run = in_actions("-f", "json")
    assert (run.status, run.err.count("Could not")) == (1, 0)
    assert github.suggestions() == [Suggested("main.tf", 18, 18, ['  acl = "private"'])]
    fixes = {each["resource"].rpartition(".")[2]: each["fix"] for each in run.report["change"]["new"]}
    assert (fixes["gained[0]"], fixes["b"]["verified"], fixes["b"]["edits"][0]["line"]) == (None, True, 18)


def test_a_fix_that_would_move_an_unaffected_stack_goes_nearer_the_resource(clone):
    stacks = '[[stacks]]\npath = "{}"\nvar_files = ["shared.tfvars"]\n'
    named = 'variable "acl" {}\n' + bucket("b", '"private"', "  tags = { was = var.acl }\n")
    clone.propose(
        {
            **FIXING_RULES,
            "policy-gate.toml": 'policies = ["rules"]\n' + stacks.format("a") + stacks.format("b"),
            "shared.tfvars": 'acl = "public-read"\n',
            "a/main.tf": 'variable "acl" {}\n' + bucket("b", '"private"'),
            "b/main.tf": named,
        },
        {"a/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")},
    )
    (patch,) = diffs_in(clone.preview().out)
    assert (patch[0], patch[-1]) == ("--- a/a/main.tf", '+  acl = "private"')


def test_a_file_saved_on_windows_gets_the_same_suggestion(clone, github, in_actions):
    template = 'variable "acl" {}\n' + bucket("b", "var.acl")
    clone.propose(
        {**FIXING_RULES, "main.tf": template}, {"terraform.tfvars": '\ufeffacl = "public-read"\r\n'.encode()}
    )
    in_actions()
    assert github.suggestions() == [Suggested("terraform.tfvars", 1, 1, ['acl = "private"'])]


def test_a_failure_in_fixing_is_a_note_and_the_finding_still_blocks(clone, github, in_actions, monkeypatch):
    def broken(*arguments):
        raise RuntimeError("s3cret")

    monkeypatch.setattr("policy_gate.fixing.suggestions.suggestions_for", broken)
    clone.propose(FIXING_RULES, {"main.tf": bucket("b")})
    run = in_actions()
    assert (run.status, github.passes(), len(github.line_comments), github.suggestions()) == (1, False, 1, [])
    assert "No fixes are offered: policy-gate failed with RuntimeError" in github.comments[0]["body"]
    assert "s3cret" not in github.comments[0]["body"] + run.out + run.err


@pytest.mark.parametrize(
    ("risk", "chinese"),
    [
        ("A vault cannot be unlocked again.", "存储库锁定后无法解锁。"),
        ("Ours. Changing a.b or c replaces an existing x_y.", "Ours. 修改 a.b 或 c 会重建已有的 x_y。"),
        ("It is not known whether this replaces an existing x_y.", "尚不确定此修改是否会重建已有的 x_y。"),
    ],
)
def test_a_risk_is_in_the_readers_language(outcome, risk, chinese):
    offers = [
        each._replace(fix=each.fix.model_copy(update={"unsafe": True, "risk": risk}))
        for each in outcome.offers
    ]
    for lang, text in (("en", risk), ("zh", chinese)):
        assert text in Comments(replace(outcome, offers=offers), None, None, lang).summary().replace("\\", "")
