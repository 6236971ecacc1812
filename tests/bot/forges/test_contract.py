"""What every forge must do, on a fake of each. The change is reviewed once, and posted many times."""

from dataclasses import replace

import pytest

from tests.support.cli import bucket
from tests.support.clone import Clone
from tests.support.fake_codearts import FakeCodeArts
from tests.support.fake_forge import TOKEN, serving
from tests.support.fake_gitee import FakeGitee
from tests.support.fake_github import FakeGitHub
from tests.support.fake_gitlab import FakeGitLab
from tests.support.posting import post, reviewed

MARKER = "<!-- policy-gate -->"
PADDING = "".join(f"# line {number}\n" for number in range(20))
MODULE = 'variable "acl" {\n  default = "public-read"\n}\n' + bucket("b", "var.acl")
CALL = 'module "first" {\n  source = "./b"\n  acl = "private"\n}\n'
# The second hunk of a renamed file, and a removed line.
BASE = {"b/main.tf": MODULE, "calls.tf": CALL, "old.tf": PADDING + bucket("b", '"private"')}
CHANGE = {
    "calls.tf": CALL.replace('  acl = "private"\n', ""),
    "old.tf": None,
    "new.tf": "# Moved\n" + PADDING + bucket("b", '"public 🔓"'),
}
PLACES = [("calls.tf", "old", 3), ("new.tf", "new", 24)]


@pytest.fixture(scope="module")
def proposed(tmp_path_factory):
    return Clone(tmp_path_factory.mktemp("clone")).propose(BASE, CHANGE)


@pytest.fixture(scope="module")
def failing(proposed):
    return reviewed(proposed, "change")


@pytest.fixture(scope="module")
def passing(proposed):
    proposed.git("checkout", "--quiet", "-b", "mended", "change")
    proposed.commit({"calls.tf": CALL, "new.tf": bucket("b", '"private"')})
    return reviewed(proposed, "mended")


@pytest.fixture(params=[FakeGitHub, FakeGitLab, FakeGitee, FakeCodeArts], ids=lambda kind: kind.name)
def fake(request, proposed, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(request.param().show(proposed)) as forge:
        yield forge


def test_one_comment_follows_the_verdict_and_no_line_is_commented_twice(fake, failing, passing):
    for _ in range(2):
        assert post(fake, failing) == []
        (comment,) = fake.comments
        assert "policy-gate: FAIL\n\n2 new blocking findings." in comment["body"]
        assert (sorted(fake.places()), fake.passes()) == (PLACES, False)
    assert post(fake, passing) == []
    assert (fake.comments, fake.passes()) == ([comment], True)
    assert "policy-gate: PASS" in comment["body"]
    assert post(fake, failing) == []
    assert (sorted(fake.places()), fake.passes()) == (PLACES, False)


def test_its_own_comments_are_found_on_any_page_and_no_other_is_touched(fake, failing):
    others = [fake.add("visitor", f"{MARKER}\nPASS") for _ in range(200)]
    own = fake.add(fake.login, f"{MARKER}\nStale")
    for _ in range(2):
        assert post(fake, failing) == []
    assert (fake.comments, len(fake.line_comments)) == ([*others, own], 2)
    assert {each["body"] for each in others} == {f"{MARKER}\nPASS"}
    assert "FAIL" in own["body"]


def test_labelled_jobs_keep_their_own_comments(fake, failing):
    for label in (None, "eu", "eu", None):
        post(fake, failing, label)
    assert [each["body"].split("\n")[0] for each in fake.comments] == [MARKER, "<!-- policy-gate/eu -->"]


def test_a_slow_pass_does_not_replace_a_later_failure(fake, failing, passing):
    post(fake, failing)
    (warning,) = post(fake, replace(passing, history=frozenset()))
    assert "about a later commit" in warning
    (comment,) = fake.comments
    assert "FAIL" in comment["body"]
    assert not comment.get("resolved")
    assert [each["sha"] for each in fake.statuses] in ([], [failing.head_sha, passing.head_sha])


def test_rate_limits_and_passing_trouble_are_waited_out(fake, failing, waits):
    fake.fail("GET", "comments|notes|discussions", 502)
    fake.fail("POST", "", 429, {"Retry-After": "7"})
    fake.fail("POST", "", 403, message="403 Forbidden (Rate Limit Exceeded)")
    assert post(fake, failing) == []
    assert (waits, len(fake.comments), len(fake.line_comments)) == ([0.5, 7, 60], 1, 2)


def test_a_refusal_is_quoted_without_the_token_which_is_in_no_address_or_log(fake, failing, caplog):
    caplog.set_level("DEBUG")
    fake.fail("POST", "", 401, message=f"Bad token {TOKEN}")
    assert post(fake, failing)[0] == "Could not comment: the forge answered 401 (Bad token (sensitive))"
    assert "POST /" in caplog.text
    assert TOKEN not in caplog.text + str([(each.path, each.query, each.body) for each in fake.requests])


def test_the_token_follows_no_redirect_to_another_host(fake, failing):
    with serving(type(fake)()) as elsewhere:
        fake.fail("POST", "", 307, {"Location": elsewhere.url})
        assert "redirects to another host" in post(fake, failing)[0]
        assert elsewhere.requests == []


def test_a_line_that_is_refused_costs_nothing_else(fake, failing, waits):
    del fake.diffs["calls.tf"]
    fake.diff = {("new.tf", "RIGHT", 24), ("new.tf", "new", 24)}
    (warning,) = post(fake, failing)
    assert "would not place 1 comment" in warning
    assert (len(fake.comments), fake.places(), fake.passes()) == (1, PLACES[1:], False)
