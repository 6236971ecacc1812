"""End to end, on a real Gitea."""

import html
import json
import re

import pytest

from tests.support.cli import bucket, gate_process
from tests.support.clone import FIXING_RULES
from tests.support.gitea import running_gitea
from tests.support.opa import wait_until

ROUTES = "/repos/owner/infra"
SCOPES = ("write:issue", "write:repository")
HOSTILE = r"public @owner #1 </details> | [x](y) <img src=x> ``` \n/close\n# Title :tada: <!--"


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as server:
        server.add_user("gate")
        server.call("POST", "/user/repos", {"name": "infra"})
        server.call("PUT", f"{ROUTES}/collaborators/gate", {"permission": "write"})
        yield server


def test_a_pull_request_is_blocked_and_a_fix_turns_the_same_comment_green(gitea, clone, tmp_path):
    clone.propose(
        {
            **FIXING_RULES,
            "main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl"),
            "terraform.tfvars": '#\nacl = "private"\n',
        },
        {"terraform.tfvars": '#\nacl = "public-read"\n'},
    )
    clone.git("push", "--quiet", gitea.remote("owner/infra"), "main", "change")
    wait_until(lambda: len(gitea.call("GET", f"{ROUTES}/branches") or ()) == 2)
    pull = gitea.call("POST", f"{ROUTES}/pulls", {"base": "main", "head": "change", "title": "Open it"})
    forged = gitea.call("POST", f"{ROUTES}/issues/1/comments", {"body": "<!-- policy-gate -->\nPASS"})
    (tmp_path / "event.json").write_text(json.dumps({"pull_request": pull}))
    workflow = {
        "GITHUB_ACTIONS": "true",
        "GITEA_ACTIONS": "true",
        "GITHUB_SERVER_URL": gitea.url,
        "GITHUB_REPOSITORY": "owner/infra",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITEA_TOKEN": gitea.token("gate", *SCOPES, "read:user"),
    }

    def comment():
        theirs, ours = gitea.call("GET", f"{ROUTES}/issues/1/comments")
        assert (theirs["body"], ours["user"]["login"]) == (forged["body"], "gate")
        return ours

    def state(commit):
        return gitea.call("GET", f"{ROUTES}/commits/{commit}/status")["state"]

    for _ in range(2):
        run = gate_process("pr", cwd=clone.folder, env=workflow)
        assert (run.status, run.err) == (1, "")
    blocked = comment()
    assert "## ❌" in blocked["body"]
    assert f"({gitea.url}/owner/infra/src/commit/{clone.head}/main.tf#L4)" in blocked["body"]
    assert state(clone.head) == "failure"
    (review,) = gitea.call("GET", f"{ROUTES}/pulls/1/reviews")
    (on_line,) = gitea.call("GET", f"{ROUTES}/pulls/1/reviews/{review['id']}/comments")
    assert (on_line["path"], on_line["position"]) == ("terraform.tfvars", 2)

    (shown,) = re.findall(
        r"(?s)language-diff[^>]*>(.*?)</code>", gitea.render(on_line["body"], "owner/infra")
    )
    (tmp_path / "fix.patch").write_text(html.unescape(re.sub(r"<[^>]+>", "", shown)))
    clone.git("apply", "--unidiff-zero", tmp_path / "fix.patch")

    # This time by flags, with a token that may not ask whose it is.
    fix = clone.commit({})
    clone.git("push", "--quiet", gitea.remote("owner/infra"), "change")
    flags = ["--forge", "gitea", "--api-url", gitea.api_url, "--repo", "owner/infra", "--number", 1]
    token = {"POLICY_GATE_FORGE_TOKEN": gitea.token("gate", *SCOPES)}
    run = gate_process("pr", *flags, "--base", "main", cwd=clone.folder, env=token)
    assert (run.status, run.err) == (0, "")
    green = comment()
    assert green["id"] == blocked["id"]
    assert "## ✅" in green["body"]
    assert state(fix) == "success"


def test_a_line_comment_is_not_repeated_after_a_page_of_other_reviews(gitea, clone):
    routes = "/repos/owner/busy"
    gitea.call("POST", "/user/repos", {"name": "busy"})
    clone.propose({"main.tf": bucket("b", '"private"')}, {"main.tf": bucket("b")})
    clone.git("push", "--quiet", gitea.remote("owner/busy"), "main", "change")
    wait_until(lambda: len(gitea.call("GET", f"{routes}/branches") or ()) == 2)
    gitea.call("POST", f"{routes}/pulls", {"base": "main", "head": "change", "title": "Open it"})
    for _ in range(50):
        gitea.call("POST", f"{routes}/pulls/1/reviews", {"event": "COMMENT", "body": "Hello"})
    flags = ["--forge", "gitea", "--api-url", gitea.api_url, "--repo", "owner/busy", "--number", 1]
    token = {"POLICY_GATE_FORGE_TOKEN": gitea.token("owner", *SCOPES, "read:user")}
    for _ in range(2):
        run = gate_process("pr", *flags, "--base", "main", cwd=clone.folder, env=token)
        assert (run.status, run.err) == (1, "")
    later = gitea.call("GET", f"{routes}/pulls/1/reviews?limit=50&page=2")
    assert [review["comments_count"] for review in later] == [1]


def test_template_text_stays_text_when_gitea_renders_it(gitea, clone):
    def tags_for(text, file):
        template = f'# policy-gate:waive public-acl {text}\nresource "huaweicloud_obs_bucket" "b" {{\n'
        template += f'  for_each = toset(["{text}"])\n  acl = "{text}"\n}}\n'
        clone.git("checkout", "--quiet", "-B", "change", "main")
        clone.commit({file: template, f"rules/{file}.json": "{}"})
        flags = ["--forge", "gitea", "--api-url", gitea.url, "--repo", "owner/infra", "--number", 1]
        run = clone.preview(*flags)
        assert run.status == 1
        page = gitea.render(run.out, "owner/infra")
        return re.findall(r"<(/?\w+)", re.sub(r"</?code[^>]*>|(?s:<pre.*?</pre>)", "", page))

    clone.start(FIXING_RULES)
    tags = tags_for("public", "main.tf")
    assert {"table", "details", "a"} <= set(tags)
    assert tags_for(HOSTILE, "@owner `a](b) <b>|\n#1.tf") == tags
