"""Against a fake of Gitee. What it shares with the other forges is in test_contract.py."""

import pytest

from policy_gate.bot.compare.anchors import Anchor
from policy_gate.bot.forges.gitee import row_in_diff
from tests.support.cli import bucket
from tests.support.fake_forge import TOKEN, serving
from tests.support.fake_gitee import FakeGitee

DIFF = "@@ -1,2 +1,2 @@\n a\f\n-b\n+@@ -7 +7 @@\n@@ -9 +9,2 @@ name\n-y\n\\ No newline\n+y\n+z\n"


@pytest.fixture
def gitee(clone, monkeypatch):
    """With the variables of Gitee Go, and the base branch checked out."""
    clone.propose({"main.tf": bucket("b", '"private"')}, {"main.tf": bucket("b")})
    clone.git("checkout", "--quiet", "main")
    for name, value in {
        "GITEE_PIPELINE_NAME": "gate",
        "GITEE_REPO": "acme/infra",
        "GITEE_PULL_ID": "7",
        "GITEE_BRANCH": "main",
        "GITEE_COMMIT": clone.base,
        "GITEE_SOURCE_COMMIT": clone.head,
        "POLICY_GATE_FORGE_TOKEN": TOKEN,
    }.items():
        monkeypatch.setenv(name, value)
    with serving(FakeGitee().show(clone)) as forge:
        yield forge


def test_gitee_go_names_the_pull_request(clone, gitee):
    run = clone.pr("--api-url", gitee.url)
    assert (run.status, run.err, gitee.places()) == (1, "", [("main.tf", "new", 3)])
    assert f"({gitee.url}/acme/infra/blob/{clone.head}/main.tf#L3)" in gitee.comments[0]["body"]
    (check,) = gitee.statuses
    assert (check["name"], check["sha"], check["output"]["title"]) == (
        "policy-gate",
        clone.head,
        "policy-gate: FAIL",
    )


def test_a_private_gitee_go_is_not_taken_for_the_hosted_one(clone, gitee, monkeypatch):
    monkeypatch.setattr("policy_gate.bot.forges.gitee.Gitee.default_api_url", f"{gitee.url}/api/v5")
    run = clone.pr()
    assert (run.status, gitee.requests) == (2, [])
    assert "--api-url" in run.err


def test_a_later_push_and_a_token_that_is_no_admins_leave_the_comment(clone, gitee):
    gitee.head, gitee.is_admin = "2" * 40, False
    run = clone.pr("--api-url", gitee.url)
    assert (run.status, len(gitee.comments), gitee.line_comments) == (1, 1, [])
    assert "would not place 1 comment" in run.err
    assert "Could not set the commit status: the forge answered 403" in run.err


@pytest.mark.parametrize("heading", ["", "--- a/main.tf\n+++ b/main.tf\n"])
def test_a_line_is_found_by_its_row_in_the_diff(heading):
    def rows(lines, is_removed):
        return [row_in_diff(heading + DIFF, Anchor("main.tf", "main.tf", line, is_removed)) for line in lines]

    assert rows([1, 2, 3, 9, 10, 11], is_removed=False) == [1, 3, None, 7, 8, None]
    assert rows([2, 9, 10], is_removed=True) == [2, 5, None]
