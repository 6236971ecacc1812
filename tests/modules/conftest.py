import contextlib
import tomllib

import pytest

from policy_gate.config.load import load_settings
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.modules import web
from tests.support.cli import write
from tests.support.clone import GIT_VARIABLES
from tests.support.module_hosts import GIT_HOST, ModuleRepository, git_settings, web_server
from tests.support.opa import SharedOpa, self_signed

CONFIG = f'[modules]\nallow_hosts = ["127.0.0.1", "{GIT_HOST}"]\n'


class Site:
    """A repository whose root module calls remote ones."""

    def __init__(self, folder):
        self.folder = write(folder, {".git/HEAD": "", "policy-gate.toml": CONFIG})
        self.lock = folder / "policy-gate.lock"

    def configure(self, text):
        write(self.folder, {"policy-gate.toml": CONFIG + text})

    def evaluate(self, template=None, **settings):
        write(self.folder, {"main.tf": template} if template else {})
        with (
            contextlib.chdir(self.folder),
            Pipeline(load_settings(**{"fetch_modules": True, **settings})) as run,
        ):
            return run.reader.evaluate(Target(".", ".")).stack

    def marks(self, template=None, notes=0, **settings):
        """The input of each `terraform_data`."""
        stack = self.evaluate(template, **settings)
        assert [str(error) for error in stack.errors] == []
        assert len(stack.warnings) == notes, stack.warnings
        self.notes = [f"{note.message} {note.hint}" for note in stack.warnings]
        return [each.values["input"] for each in stack.entities.values() if each.type == "terraform_data"]

    def refusal(self, template=None, **settings):
        [error] = self.evaluate(template, **settings).errors
        return f"{error.message} {error.hint}"

    @property
    def pins(self):
        return tomllib.loads(self.lock.read_text(encoding="utf-8"))["module"]


@pytest.fixture(scope="session")
def certificate(tmp_path_factory):
    return self_signed(tmp_path_factory.mktemp("tls"))


@pytest.fixture(autouse=True)
def surroundings(tmp_path, certificate, monkeypatch):
    """A cache for each test, and git with none of the developer's settings."""
    monkeypatch.setattr(web, "RETRY_PAUSES", (0, 0))
    variables = {
        **GIT_VARIABLES,
        **git_settings((f"url.{tmp_path}/remotes/.insteadOf", f"https://{GIT_HOST}/")),
        **dict.fromkeys(("SSL_CERT_FILE", "GIT_SSL_CAINFO"), str(certificate[0])),
        **dict.fromkeys(("NO_PROXY", "no_proxy"), "127.0.0.1,localhost"),
        "XDG_CACHE_HOME": str(tmp_path / "cache"),
        "NETRC": str(tmp_path / "netrc"),
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path / "site")


@pytest.fixture
def server(certificate):
    with web_server(certificate) as running:
        yield running


@pytest.fixture
def other():
    """A second origin, with plain HTTP. As `localhost`, it is a host that is not allowed."""
    with web_server() as running:
        running.forbidden = running.url.replace("127.0.0.1", "localhost")
        yield running


@pytest.fixture
def repository(tmp_path):
    return ModuleRepository(tmp_path / "remotes" / "infra.git")


@pytest.fixture(scope="package")
def sidecar(tmp_path_factory):
    with SharedOpa(tmp_path_factory.mktemp("opa")) as opa:
        yield opa
