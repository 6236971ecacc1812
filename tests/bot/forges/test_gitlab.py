"""Against a fake of GitLab."""

import pytest

from tests.support.cli import bucket
from tests.support.fake_forge import TOKEN, serving
from tests.support.fake_gitlab import FakeGitLab

PADDING = "".join(f"# line {number}\n" for number in range(20))


@pytest.fixture
def gitlab(clone, monkeypatch):
    clone.propose(
        {"old.tf": bucket("b", '"private"') + PADDING},
        {"old.tf": None, "new.tf": bucket("b", r'"public\n/merge\n/approve @all"') + PADDING},
    )
    monkeypatch.setenv("POLICY_GATE_FORGE_TOKEN", TOKEN)
    with serving(FakeGitLab()) as forge:
        forge.diff_refs = {"base_sha": clone.base, "start_sha": clone.base, "head_sha": clone.head}
        yield forge


@pytest.fixture
def in_pipeline(clone, gitlab, monkeypatch):
    def run():
        for name, value in {
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{gitlab.url}/api/v4",
            "CI_PROJECT_ID": "1000",  # a fork's
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_PROJECT_URL": f"{gitlab.url}/acme/cloud/infra",
            "CI_MERGE_REQUEST_IID": "7",
            "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
            "CI_MERGE_REQUEST_DIFF_BASE_SHA": clone.base,
            "CI_COMMIT_SHA": clone.git("rev-parse", "HEAD"),
        }.items():
            monkeypatch.setenv(name, value)
        return clone.pr()

    return run


def test_one_note_and_one_thread_with_no_quick_action_and_no_status_beside_the_jobs(
    clone, gitlab, in_pipeline
):
    gitlab.add("visitor", "<!-- policy-gate -->")
    run = in_pipeline()
    assert (run.status, run.err) == (1, "")
    note = gitlab.comments[-1]
    assert f"({gitlab.url}/acme/cloud/infra/-/blob/{clone.head}/new.tf#L3)" in note["body"]
    position = gitlab.line_comments[0]["position"]
    assert (position["old_path"], position["new_path"], position["new_line"]) == ("old.tf", "new.tf", 3)

    for _ in range(150):
        gitlab.add("visitor", "Hello")
    in_pipeline()
    clone.commit({"new.tf": bucket("b", '"private"')})
    assert in_pipeline().status == 0
    assert "## ✅" in note["body"]
    assert (len(gitlab.comments), len(gitlab.line_comments), gitlab.quick_actions) == (152, 1, [])
    assert gitlab.statuses == []


def test_a_merged_results_pipeline_checks_the_source_branch(clone, gitlab, in_pipeline, monkeypatch):
    clone.advance_main({"other.tf": bucket("mains")})
    clone.git("checkout", "--quiet", "--detach", "main")
    clone.git("merge", "--quiet", "--no-edit", "change")
    monkeypatch.setenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", clone.head)
    monkeypatch.setenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", clone.git("rev-parse", "main"))
    clone.git("branch", "--delete", "--force", "main")
    assert in_pipeline().status == 1
    assert [each["position"]["head_sha"] for each in gitlab.line_comments] == [clone.head]


def test_outside_its_own_pipeline_a_status_is_set(clone, gitlab):
    flags = ["--forge", "gitlab", "--api-url", gitlab.url, "--repo", "acme/cloud/infra", "--number", 7]
    clone.pr(*flags, "--base", "main")
    fixed = clone.commit({"new.tf": bucket("b", '"private"')})
    clone.pr(*flags, "--base", "main")
    assert [each["state"] for each in gitlab.statuses] == ["failed", "success"]
    assert gitlab.statuses[-1]["sha"] == fixed


def test_the_diffs_base_does_not_stand_in_for_the_target_branch(clone, in_pipeline):
    clone.git("branch", "--delete", "--force", "main")
    run = in_pipeline()
    assert run.status == 2
    assert "git fetch origin +refs/heads/main:refs/remotes/origin/main" in run.out


@pytest.mark.parametrize("trouble", ["a line outside the diff", "a later push"])
def test_a_thread_that_cannot_be_placed_leaves_the_rest(clone, gitlab, trouble):
    if trouble == "a later push":
        gitlab.diff_refs["head_sha"] = "2" * 40
    else:
        gitlab.diff = set()
    flags = ["--forge", "gitlab", "--api-url", gitlab.url, "--repo", "acme/cloud/infra", "--number", 7]
    run = clone.pr(*flags, "--base", "main")
    assert (run.status, len(gitlab.comments), len(gitlab.statuses), gitlab.line_comments) == (1, 1, 1, [])
    assert "would not place 1 comment" in run.err
