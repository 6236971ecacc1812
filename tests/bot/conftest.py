import json
import time

import pytest

from tests.support.clone import GIT_VARIABLES, Clone
from tests.support.fake_forge import TOKEN, serving
from tests.support.fake_github import FakeGitHub


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name, value in GIT_VARIABLES.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return Clone(tmp_path / "clone")


@pytest.fixture
def waits(monkeypatch):
    """The pauses that the bot makes, which take no time."""
    made = []

    class Clock:
        sleep, time, monotonic = made.append, time.time, time.monotonic

    monkeypatch.setattr("policy_gate.retry.time", Clock)
    monkeypatch.setattr("policy_gate.bot.api.time", Clock)
    monkeypatch.setattr("policy_gate.bot.forges.github.time", Clock)
    return made


@pytest.fixture
def github():
    with serving(FakeGitHub()) as forge:
        yield forge


@pytest.fixture
def in_actions(clone, github, monkeypatch, tmp_path):
    """Runs `policy-gate pr` as a workflow would, for the branch `change`."""

    def run(*arguments, head=None):
        pull = {
            "number": 7,
            "base": {"ref": "main", "sha": clone.base},
            "head": {"ref": "change", "sha": head or clone.git("rev-parse", "change")},
        }
        (tmp_path / "event.json").write_text(json.dumps({"pull_request": pull}))
        return clone.pr(*arguments)

    for name, value in {
        "GITHUB_ACTIONS": "true",
        "GITHUB_API_URL": f"{github.url}/api/v3",
        "GITHUB_SERVER_URL": github.url,
        "GITHUB_REPOSITORY": "acme/infra",
        "GITHUB_RUN_ID": "99",
        "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        "GITHUB_TOKEN": TOKEN,
    }.items():
        monkeypatch.setenv(name, value)
    return run
