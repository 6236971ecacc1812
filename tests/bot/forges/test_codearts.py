"""Against a fake of CodeArts Repo. What it shares with the other forges is in test_contract.py."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import bucket
from tests.support.fake_codearts import FakeCodeArts
from tests.support.fake_forge import TOKEN, serving
from tests.support.minio import ACCESS_KEY, SECRET_KEY

RECIPE = Path(__file__).parents[3] / "integrations/codearts/review.sh"
SESSION = "dummy-session-token"


@pytest.fixture
def codearts():
    with serving(FakeCodeArts()) as forge:
        yield forge


def test_the_recipe_comments_with_access_keys_from_a_shallow_clone(clone, codearts, tmp_path):
    clone.propose({"main.tf": bucket("b", '"private"')}, {"main.tf": bucket("b")})
    clone.git("clone", "--quiet", "--depth=1", "--branch=change", clone.folder.as_uri(), tmp_path / "job")
    codearts.show(clone).session_token = SESSION
    (home := tmp_path / "home").mkdir()
    parameters = {
        "HW_ACCESS_KEY": ACCESS_KEY,
        "HW_SECRET_KEY": SECRET_KEY,
        "HW_SECURITY_TOKEN": SESSION,
        "REPO_API": codearts.url,
        "REPO_ID": "42",
        "MR_NUMBER": "7",
        "MR_TARGET": "main",
        "HOME": str(home),
    }
    script, removed = re.subn(r'(?m)^.*(mktemp| -m venv |/pip" install ).*\n', "", RECIPE.read_text())
    assert removed == 3
    script = script.replace('"$gate/bin/policy-gate"', f"{sys.executable} -m policy_gate")
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=tmp_path / "job",
        env=os.environ | parameters,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr, codearts.places()) == (1, "", [("main.tf", "new", 3)])
    assert "## policy-gate: FAIL" in codearts.comments[0]["body"]
    assert "at `main.tf:3`" in codearts.comments[0]["body"]
    assert "public-acl" in (tmp_path / "job/policy-gate.html").read_text()
    assert SECRET_KEY not in str([(each.headers.items(), each.body) for each in codearts.requests])
    assert list(home.iterdir()) == []


def test_no_key_is_quoted_by_a_template_or_from_a_refusal(clone, codearts, monkeypatch):
    clone.propose({}, {"main.tf": 'variable "given" {}\n' + bucket("b", '"public-${upper(var.given)}"')})
    keys = {"HW_ACCESS_KEY": ACCESS_KEY, "HW_SECRET_KEY": SECRET_KEY, "HW_SECURITY_TOKEN": SESSION}
    for name, value in {**keys, "TF_VAR_given": SECRET_KEY}.items():
        monkeypatch.setenv(name, value)
    codearts.fail("GET", "", 401, message=f"ak {ACCESS_KEY}, x-security-token:{SESSION}")
    run = clone.pr(*codearts.flags(), "--base", "main", "--verbose")
    assert "401 (ak (sensitive), x-security-token:(sensitive))" in run.err
    assert SECRET_KEY.lower() not in (run.out + run.err).lower()


def test_a_flood_fits_its_short_comments_and_is_not_repeated(clone, codearts, monkeypatch):
    monkeypatch.setenv("POLICY_GATE_FORGE_TOKEN", TOKEN)
    clone.propose({}, {"main.tf": bucket("b", extra="  count = 300\n")})
    codearts.show(clone)
    for _ in range(2):
        run = clone.pr(*codearts.flags(), "--base", "main")
        assert (run.status, run.err, len(codearts.line_comments)) == (1, "", 3)
        codearts.comments[0]["replies"] = [{"id": 999, "author": {"username": "visitor"}, "body": "Why?"}]
    (comment,) = codearts.comments
    assert "Left out for lack of room" in comment["body"]
    assert all("public-acl" in each["body"] for each in codearts.line_comments)


def test_what_is_missing_is_named(clone, codearts):
    clone.propose({"app/main.tf": ""}, {"README.md": ""})
    run = clone.pr(*codearts.flags(), "--base", "main")
    assert (run.status, codearts.requests) == (0, [])
    assert "Set HW_ACCESS_KEY and HW_SECRET_KEY, or put an IAM token" in run.err
    run = clone.pr(*codearts.flags(), "--repo", "acme/infra", "--base", "main")
    assert run.status == 2
    assert "--repo is the repository's id" in run.err
