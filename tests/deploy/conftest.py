import json
import signal
import subprocess
import sys

import pytest

from policy_gate.deploy import follow, watch
from policy_gate.rfs import connection
from tests.support.cli import Run, gate, heed_interrupts, write
from tests.support.fake_rfs import PROJECT_ID, running_fake_rfs
from tests.support.minio import ACCESS_KEY, SECRET_KEY
from tests.support.opa import SharedOpa
from tests.support.programs import free_port


class Deployer:
    """Runs `deploy` on the folder `app`, with every endpoint on loopback."""

    def __init__(self, folder):
        self.folder = folder
        self.record_file = folder / "record.json"

    def arguments(self, *more, template="app", stack="web"):
        where = [] if "--stack-set" in more else ["--stack", stack]
        return ["deploy", template, *where, "-p", "rules", "--record", self.record_file, *more]

    def __call__(self, files, *more, **which):
        write(self.folder, files)
        return gate(*self.arguments(*more, **which), cwd=self.folder)

    def interrupted(self, files, *more, at):
        """In a process of its own, which gets Ctrl-C once it has logged the text `at`."""
        write(self.folder, files)
        with subprocess.Popen(
            [sys.executable, "-m", "policy_gate", *self.arguments(*more)],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=heed_interrupts,
        ) as process:
            assert any(at in line for line in process.stderr)
            process.send_signal(signal.SIGINT)
            said = process.stderr.read()
        return Run(process.returncode, "", said)

    @property
    def requests(self):
        return [(each["operation"], each["answer"]) for each in self.record["requests"]]

    @property
    def record(self):
        return json.loads(self.record_file.read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def sidecar(tmp_path_factory):
    with SharedOpa(tmp_path_factory.mktemp("opa")) as opa:
        yield opa


@pytest.fixture
def rfs():
    with running_fake_rfs() as fake:
        yield fake


@pytest.fixture
def deploy(project, rfs, sidecar, monkeypatch):
    monkeypatch.setattr(connection, "RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(watch, "POLL_PAUSES", (0,))
    monkeypatch.setattr(watch, "LAG_SECONDS", 0)
    monkeypatch.setattr(follow, "SETTLING_SECONDS", 0)
    variables = {
        "HW_ACCESS_KEY": ACCESS_KEY,
        "HW_SECRET_KEY": SECRET_KEY,
        "HW_PROJECT_ID": PROJECT_ID,
        "HW_REGION_NAME": "cn-north-4",
        "POLICY_GATE_RFS_ENDPOINT": rfs.endpoint,
        "POLICY_GATE_OBS_ENDPOINT": f"http://127.0.0.1:{free_port()}",
        "POLICY_GATE_OPA_URL": sidecar.url,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return Deployer(project.folder)


@pytest.fixture
def staging(deploy, minio, monkeypatch):
    """The name of an empty staging bucket, which `deploy` is set to use."""
    name = minio.bucket()
    monkeypatch.setenv("POLICY_GATE_OBS_ENDPOINT", minio.endpoint)
    monkeypatch.setenv("POLICY_GATE_STAGING_BUCKET", name)
    return name
