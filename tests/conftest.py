import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import warm

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# The command collects seldom too. At Python's default, collecting takes a third of an in-process check.
gc.set_threshold(500_000)

ON_VERDICTS = (
    *(
        "audit/",
        "bot/",
        "deploy/",
        "fixing/",
        "frameworks/",
        "onboarding/",
        "policies/",
        "reports/",
        "verdict/",
    ),
    *("gate/checking/", "gate/reading/", "gate/search/", "gate/sisters/"),
)
AMBIENT_PREFIXES = (
    *("POLICY_GATE_", "TF_", "TG_", "TERRAGRUNT_", "HW_", "OS_", "OBS_", "HUAWEICLOUD_", "AWS_"),
    *("GITHUB_", "GITEA_", "GITEE_", "GITLAB_", "CI_"),
)


@pytest.fixture(autouse=True, scope="session")
def isolated_environment(tmp_path_factory):
    """No test sees the developer's keys, CI variables or caches, and no program phones home."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(AMBIENT_PREFIXES):
                patch.delenv(name)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("CHECKPOINT_DISABLE", "1")
        yield
    warm.cool()


@pytest.fixture(autouse=True, scope="module")
def warm_engines(request):
    """Where the verdict is under test. Elsewhere each check compiles its rules and starts its own OPA."""
    folder = request.path.relative_to(Path(__file__).parent).as_posix()
    if folder.startswith(ON_VERDICTS):
        with warm.warm_engines():
            yield
    else:
        warm.cool()
        yield


@pytest.fixture
def project(tmp_path):
    from tests.support.project import Project

    return Project(tmp_path)


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    """One real S3 server for the whole run, in region cn-north-4."""
    from tests.support.minio import running_minio

    with running_minio(tmp_path_factory.mktemp("minio")) as server:
        yield server
