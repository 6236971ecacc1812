import pytest

from tests.support.cli import gate, write
from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.hooks import Hooks

HOOK = """package policy

import rego.v1

default hook_result := {"is_passed": false}

hook_result := {"is_passed": true} if input.message == "world"
"""


@pytest.fixture
def hooks(rfs, minio):
    rfs.part(Store).use(minio)
    return rfs.part(Hooks)


@pytest.fixture
def push(deploy, staging, hooks):
    """Pushes the folder `hook`, with `files` added to it, as a version of the hook `guard`."""
    write(deploy.folder, {"hook/hook.rego": HOOK})

    def run(*more, version="1.0.0", files=None, source="hook", name="guard"):
        write(deploy.folder / "hook", files or {})
        options = ["--version", version, "--hook", name, "--record", deploy.record_file]
        return gate("policy", "push", source, f"obs://{staging}/hooks", *options, *more, cwd=deploy.folder)

    return run


@pytest.fixture
def uploaded(minio, staging):
    return lambda: [each["Key"] for each in minio.client.list_objects_v2(Bucket=staging).get("Contents", ())]
