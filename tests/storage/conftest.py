import pytest

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.storage import transport
from policy_gate.storage.client import Storage
from tests.support.fake_obs import running_fake_obs

KEYS = {"HW_ACCESS_KEY": "dummy-access-key", "HW_SECRET_KEY": "dummy-secret-key"}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(transport, "RETRY_PAUSES", (0, 0))


@pytest.fixture
def obs():
    with running_fake_obs() as fake:
        fake.objects["a.rego"] = b"package a"
        yield fake


@pytest.fixture
def storage_at(tmp_path):
    """A Storage whose endpoint is that loopback server."""

    def make(server, variables=KEYS, allowed_buckets=None, **settings):
        settings = Settings(obs_endpoint=server.endpoint, **settings)
        return Storage(settings, Environment(variables), Cache(tmp_path / "cache"), allowed_buckets)

    return make
