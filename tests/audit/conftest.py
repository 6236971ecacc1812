import pytest

from tests.deploy.conftest import deploy, rfs, sidecar  # noqa: F401
from tests.support.cli import gate
from tests.support.fake_rfs.downloads import Store


@pytest.fixture
def audit(deploy, rfs, minio):  # noqa: F811
    """Runs `audit` with the JSON report, unless another format is given."""
    rfs.part(Store).use(minio)

    def run(*arguments, policies="rules"):
        before = len(rfs.changes)
        done = gate("audit", "-p", policies, "-f", "json", *arguments, cwd=deploy.folder)
        assert len(rfs.changes) == before
        return done

    return run
