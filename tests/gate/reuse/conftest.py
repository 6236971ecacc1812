import pytest

from policy_gate.gate.checking.outcome import StackChecker
from tests.support.cli import gate
from tests.support.clone import GATE_FILES, Clone


class Repository(Clone):
    def __init__(self, folder):
        super().__init__(folder / "repository")
        self.results = folder / "cache/policy-gate/results-1"
        self.key = folder / "state/policy-gate/cache-key"
        self.checked = []  # the stacks that the last run did not take from the cache
        self.git("init", "--quiet", "--template=")
        self.commit(GATE_FILES)

    def check(self, *options):
        self.checked.clear()
        return gate("check", "-r", "-f", "json", "--jobs", "1", *options, cwd=self.folder)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    repository, check = Repository(tmp_path), StackChecker.check

    def counted(checker, target):
        repository.checked.append(target.name)
        return check(checker, target)

    monkeypatch.setattr(StackChecker, "check", counted)
    return repository
