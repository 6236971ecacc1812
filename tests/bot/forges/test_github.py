"""Against a fake of GitHub. What the forges share is tested here too."""

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket
from tests.support.fake_forge import TOKEN, serving
from tests.support.fake_github import FakeGitHub

BY_VARIABLE = 'variable "acl" {}\n' + bucket("b", "var.acl")
MARKER = "<!-- policy-gate -->"


@pytest.fixture
def opened(clone):
    """One line of a variable file opens a bucket in a file that is not touched."""
    return clone.propose(
        {"main.tf": BY_VARIABLE, "terraform.tfvars": '# prod\nacl = "private"\n'},
        {"terraform.tfvars": '# prod\nacl = "public-read"\n'},
    )


def lines(github):
    return [(each["path"], each["side"], each["line"]) for each in github.line_comments]


def test_one_comment_one_line_comment_and_a_status(opened, github, in_actions):
    run = in_actions()
    assert (run.status, run.err) == (1, "")
    (comment,) = github.comments
    assert comment["body"].startswith(f"{MARKER}\n## ❌")
    assert f"[`main.tf:4`]({github.url}/acme/infra/blob/{opened.head}/main.tf#L4)" in comment["body"]
    assert lines(github) == [("terraform.tfvars", "RIGHT", 2)]
    assert github.statuses == [
        {
            "sha": opened.head,
            "state": "failure",
            "context": "policy-gate",
            "description": "1 new blocking finding. Rules cover 1 of 1 resource.",
            "target_url": f"{github.url}/acme/infra/actions/runs/99",
        }
    ]

    opened.commit({"terraform.tfvars": '# prod\n\nacl = "public-read"\n'})
    assert in_actions().status == 1
    opened.commit({"terraform.tfvars": 'acl = "private"\n'})
    assert in_actions().status == 0
    assert github.comments == [comment]
    assert "## ✅" in comment["body"]
    assert len(github.line_comments) == 1
    assert [each["state"] for each in github.statuses] == ["failure", "failure", "success"]


def test_a_change_of_language_edits_the_comment_and_repeats_no_line_comment(opened, github, in_actions):
    assert in_actions("--lang", "zh").status == 1
    assert github.comments[0]["body"].startswith(f"{MARKER}\n## ❌ policy-gate：不通过")
    assert "`public-acl`（高危，阻断），资源 " in github.line_comments[0]["body"]
    assert github.statuses[0]["description"] == "1 个新增阻断问题。规则覆盖了 1 个资源中的 1 个。"
    assert in_actions().status == 1
    assert (len(github.comments), len(github.line_comments)) == (1, 1)
    assert "policy-gate: FAIL" in github.comments[0]["body"]


@pytest.mark.parametrize("login", ["github-actions[bot]", "gate-user", "some-app[bot]"])
def test_the_comment_is_matched_by_marker_and_author_on_any_page(opened, github, in_actions, login):
    github.login = login
    others = [github.add("visitor", f"{MARKER}\nPASS") for _ in range(120)]
    others += [github.add("another[bot]", MARKER), github.add(login, f"Quoting {MARKER}")]
    bodies = [each["body"] for each in others]
    own = github.add(login, f"{MARKER}\nStale")
    in_actions()
    assert [each["body"] for each in github.comments] == [*bodies, own["body"]]
    assert "1 new blocking finding" in own["body"]


def test_a_slow_run_leaves_a_later_commits_comment_but_a_rewind_replaces_it(opened, github, in_actions):
    github.head = opened.commit({"terraform.tfvars": 'acl = "private"\n'})
    in_actions()
    slow = in_actions(head=opened.head)
    assert (slow.status, github.line_comments, github.statuses[-1]["sha"]) == (1, [], opened.head)
    assert "about a later commit" in slow.err
    assert "## ✅" in github.comments[0]["body"]
    github.head = opened.head
    assert in_actions(head=opened.head).err == ""
    assert "## ❌" in github.comments[0]["body"]


@pytest.mark.parametrize("status", [401, 405])
def test_a_forge_that_names_no_user_ends_with_one_comment(opened, github, in_actions, status):
    github.login = "gate-user"
    github.fail("GET", "/user", status)
    first, _ = (github.add("gate-user", f"{MARKER}\nPASS") for _ in range(2))
    assert (in_actions().err, github.comments) == ("", [first])
    assert "## ❌" in first["body"]


def test_a_pasted_marker_does_not_silence_a_line_comment(opened, github, in_actions):
    in_actions()
    github.line_comments[0]["user"] = {"login": "visitor"}
    in_actions()
    assert len(github.line_comments) == 2


def test_labelled_jobs_keep_their_own_comments(opened, github, in_actions):
    for arguments in ((), ("--label", "eu"), ("--label", "eu")):
        in_actions(*arguments)
    assert len(github.comments) == 2
    assert github.statuses[-1]["context"] == "policy-gate/eu"


def test_without_a_changed_step_the_line_is_a_removed_one_or_the_module_call(clone, github, in_actions):
    module = 'variable "acl" {\n  default = "public-read"\n}\n' + bucket("b", "var.acl")
    first = 'module "first" {\n  source = "./b"\n  acl = "private"\n}\n'
    clone.propose(
        {"b/main.tf": module, "main.tf": first},
        {
            "main.tf": first.replace('  acl = "private"\n', ""),
            "z.tf": '# New\nmodule "z" { source = "./b" }\n',
        },
    )
    in_actions()
    assert sorted(lines(github)) == [("main.tf", "LEFT", 3), ("z.tf", "RIGHT", 2)]


@pytest.mark.parametrize("checkout", ["merge", "base"])
def test_the_head_comes_from_the_event_whatever_is_checked_out(opened, github, in_actions, checkout):
    opened.advance_main({"other.tf": bucket("mains")})
    opened.git("checkout", "--quiet", "--detach", "main")
    if checkout == "merge":
        opened.git("merge", "--quiet", "--no-edit", "change")
    run = in_actions("-f", "json")
    assert [each["resource"] for each in run.findings] == ["huaweicloud_obs_bucket.b"]
    assert (run.status, github.statuses[0]["sha"]) == (1, opened.head)


def test_a_head_that_was_not_fetched_is_an_error_and_is_posted(opened, github, in_actions):
    run = in_actions(head="1" * 40)
    assert run.status == 2
    assert "git fetch origin refs/pull/7/head" in run.out
    assert "## ⚠️ policy-gate: ERROR" in github.comments[0]["body"]


def test_flags_do_for_the_ci_but_not_with_the_base_checked_out(opened, github, monkeypatch):
    monkeypatch.setenv("POLICY_GATE_FORGE_TOKEN", f"{TOKEN}\n")
    flags = ["--forge", "github", "--api-url", f"{github.url}/api/v3/", "--repo", "acme/infra", "--number", 7]
    assert opened.pr(*flags, "--base", "main").status == 1
    assert f"]({github.url}/acme/infra/blob/" in github.comments[0]["body"]
    opened.git("checkout", "--quiet", "main")
    assert opened.pr(*flags, "--base", "main").status == 2


def test_a_dry_run_asks_the_forge_nothing(opened, github, in_actions, tmp_path):
    run = in_actions("--dry-run", "-o", f"sarif={tmp_path / 'out.sarif'}")
    assert (run.status, github.requests) == (1, [])
    assert "public-acl" in (tmp_path / "out.sarif").read_text()
    in_actions()
    assert run.out == github.comments[0]["body"]


def test_a_review_refused_with_422_is_sent_line_by_line(clone, github, in_actions, waits):
    clone.propose({}, {"a.tf": bucket("a"), "huge.tf": bucket("b")})
    github.diff = {("a.tf", "RIGHT", 3)}
    run = in_actions()
    assert (run.status, lines(github), waits) == (1, [("a.tf", "RIGHT", 3)], [1, 1])
    assert "would not place 1 comment" in run.err
    assert "huge.tf:3" in github.comments[0]["body"]


@pytest.mark.parametrize("cause", ["read-only", "no token"])
def test_without_write_access_there_are_annotations_and_a_step_summary(
    opened, github, in_actions, tmp_path, monkeypatch, cause
):
    github.read_only = True
    if cause == "no token":
        monkeypatch.delenv("GITHUB_TOKEN")
    run = in_actions()
    assert run.status == 1
    assert cause in run.err
    assert "::error file=main.tf,line=4," in run.out
    assert (tmp_path / "summary.md").read_text().startswith(f"{MARKER}\n## ❌")
    as_json = in_actions("-f", "json")
    assert as_json.report["verdict"] == "fail"
    assert "::error file=main.tf" in as_json.err


def test_rate_limits_and_passing_trouble_are_waited_out(opened, github, in_actions, waits):
    github.fail("GET", "/user", 403, {"Retry-After": "7"})
    github.fail("GET", "/issues/7/comments", 502)
    github.fail("POST", "/comments", 403, message="You have exceeded a secondary rate limit")
    github.fail("POST", "/statuses", 429, {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": "1"})
    assert in_actions().err == ""
    assert waits == [7, 0.5, 60, 1]
    assert len(github.comments) == len(github.statuses) == 1


@pytest.mark.parametrize(
    ("method", "status", "headers", "said"),
    [
        ("GET", 429, {"Retry-After": "3600"}, "a wait of 3,600 s"),
        ("GET", 429, {"Retry-After": "0"}, "kept limiting"),
        ("GET", 401, {}, "answered 401 (Bad token (sensitive))"),
        ("GET", 200, {}, "not understood"),
        ("POST", 500, {}, "answered 500"),
    ],
)
def test_a_failure_to_comment_is_reported_and_a_pass_stays_a_pass(
    clone, github, in_actions, waits, method, status, headers, said
):
    clone.propose({"app/main.tf": ""}, {"README.md": ""})
    github.fail(method, "/comments", status, headers, f"Bad token {TOKEN}", times=9)
    run = in_actions("--verbose")
    assert run.status == 0
    assert said in run.err
    assert TOKEN not in run.out + run.err
    assert sum(waits) == 0
    assert len([each for each in github.writes() if "comments" in each.path]) <= 1


def test_the_token_goes_to_no_other_host(opened, github, in_actions):
    with serving(FakeGitHub()) as elsewhere:
        github.link_host = elsewhere.url
        for _ in range(101):
            github.add("visitor", "Hello")
        github.fail(
            "GET", "/pulls/7/comments", 301, {"Location": "/api/v3/repos/acme/infra/pulls/7/comments"}
        )
        github.fail("POST", "/statuses", 307, {"Location": f"{elsewhere.url}/api/v3/user"})
        planted = f'policies = ["rules"]\nopa_url = "{elsewhere.url}"\nobs_endpoint = "{elsewhere.url}"\n'
        opened.commit({"policy-gate.toml": planted})
        opened.git("remote", "add", "origin", f"{elsewhere.url}/acme/infra.git")
        run = in_actions()
        assert (run.status, len(github.comments), len(github.line_comments)) == (1, 102, 1)
        assert "redirects to another host" in run.err
        assert "there is no token" in in_actions("--api-url", f"{elsewhere.url}/api/v3").err
        assert elsewhere.requests == []


def test_a_forge_that_is_down_changes_nothing(opened, in_actions, monkeypatch, waits):
    with serving(FakeGitHub()) as gone:
        monkeypatch.setenv("GITHUB_API_URL", gone.url)
    run = in_actions()
    assert (run.status, waits) == (1, [0.5, 2])
    assert "Could not comment: no answer from 127.0.0.1" in run.err


def test_a_flood_fits_and_says_what_it_left_out(clone, github, in_actions):
    many = "".join(bucket(f"桶{number}") for number in range(600))
    rule = PUBLIC_ACL_RULE + "# changed\n"
    clone.propose({"main.tf": bucket("mended")}, {"main.tf": many, "rules/public_acl.rego": rule})
    assert in_actions().err == ""
    body = github.comments[0]["body"]
    assert len(body.encode()) <= 60_000
    assert f"Left out for lack of room: {600 - body.count('| high |') + 1} new blocking findings" in body
    assert "alters the gate" in body
    assert "bucket.mended" in body
    assert body.count("<details>") == body.count("</details>")
    assert len(github.line_comments) == 25


def test_no_secret_is_posted(clone, github, in_actions, monkeypatch):
    monkeypatch.setenv("TF_VAR_given", f"public-{TOKEN}")
    secret = 'variable "acl" {\n  sensitive = true\n}\n' + bucket("b", "var.acl")
    clone.propose(
        {"main.tf": secret + bucket("gone", "var.acl"), "terraform.tfvars": 'acl = "public-old-s3cret"'},
        {
            "main.tf": secret
            + bucket("added", "var.acl")
            + 'variable "given" {}\n'
            + bucket("t", "var.given"),
            "terraform.tfvars": 'acl = "public-new-s3cret"',
        },
    )
    run, preview = in_actions("-f", "json"), in_actions("--dry-run")
    posted = str([each.body for each in github.writes()])
    assert "bucket.added" in posted
    assert "bucket.gone" in posted
    for text in (posted, run.out + run.err, preview.out):
        assert "s3cret" not in text
        assert TOKEN not in text


@pytest.mark.parametrize(
    "flags",
    [("--api-url", "http://user:hunter2@127.0.0.1"), ("--repo", "acme/../admin"), ("--label", "a-->b")],
)
def test_malformed_flags_are_refused(opened, github, in_actions, flags):
    run = in_actions(*flags)
    assert (run.status, github.requests) == (2, [])
    assert "hunter2" not in run.err


def test_forgejo_actions_are_not_taken_for_githubs(opened, github, in_actions, monkeypatch):
    monkeypatch.setenv("FORGEJO_ACTIONS", "true")
    monkeypatch.delenv("GITHUB_API_URL")
    in_actions()
    assert (github.requests[0].path, github.requests[0].headers["Authorization"]) == (
        "/api/v1/user",
        f"token {TOKEN}",
    )
