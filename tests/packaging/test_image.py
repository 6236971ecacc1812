"""The Dockerfile's build stage and compose.yaml's sidecar, run on this machine with their paths moved.

No container engine is needed, and so no image is built. `pip install` builds and installs the real wheel.
"""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests
import yaml

from tests.support.programs import REPOSITORY, free_port

PREFIX = "/opt/policy-gate"
DOCKERFILE = (REPOSITORY / "Dockerfile").read_text(encoding="utf-8").replace("\\\n", "")
COMPOSE = yaml.safe_load((REPOSITORY / "compose.yaml").read_bytes())


def copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("_generated", "__pycache__"))
    else:
        shutil.copy(source, target)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    source, prefix = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("opt") / "policy-gate"
    allowed = re.findall(r"^!(.*)", (REPOSITORY / ".dockerignore").read_text(encoding="utf-8"), re.MULTILINE)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
        "EXTRAS": "",  # to save time, as does compiling no bytecode
        "PIP_COMPILE": "0",
    }
    build_stage = DOCKERFILE.split("\nFROM ")[1]
    for instruction, rest in re.findall(r"^(COPY|RUN) (.*)", build_stage, re.MULTILINE):
        if instruction == "RUN":
            done = subprocess.run(
                rest.replace(PREFIX, str(prefix)),
                shell=True,
                cwd=source,
                env=environment,
                capture_output=True,
            )
            assert done.returncode == 0, done.stderr.decode()
            continue
        *names, target = rest.split()
        for name in names:
            assert name.rstrip("/") in allowed
            copy(REPOSITORY / name, source / target)
    shutil.rmtree(source)
    return prefix


def check(prefix, folder, sample, format="json", **variables):
    """Check a copy of a sample, with nothing on PATH and a home that not even root can write to."""
    shutil.copytree(REPOSITORY / "samples" / sample, folder / sample, dirs_exist_ok=True)
    environment = {"PATH": str(folder), "HOME": os.devnull, "LC_ALL": "C", "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [prefix / "bin" / "policy-gate", "check", sample, "--format", format],
        cwd=folder,
        env=environment | {"AWS_EC2_METADATA_DISABLED": "true"} | variables,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done.returncode, done.stdout


def state_of(folder):
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def test_the_install_gives_verdicts_on_its_own_and_writes_nothing(prefix, tmp_path):
    before = state_of(prefix)
    status, report = check(prefix, tmp_path, "web-noncompliant")
    assert (status, "obs-acl-public-read" in report) == (1, True)
    assert check(prefix, tmp_path, "web-compliant")[0] == 0
    assert state_of(prefix) == before


def test_the_install_has_the_frameworks_and_the_catalogues(prefix, tmp_path):
    variables = {"POLICY_GATE_LANG": "zh", "POLICY_GATE_FRAMEWORK": "mlps-3"}
    status, report = check(prefix, tmp_path, "web-noncompliant", "html", **variables)
    assert status == 1
    assert all(text in report for text in ("不通过", "桶 ACL 不应允许公共读", "等保 2.0 第三级"))


def test_the_wheel_is_for_this_platform_and_has_licences_but_no_tests(prefix):
    (packages,) = prefix.glob("lib/python*/site-packages")
    generated = packages / "policy_gate" / "_generated"
    assert "none-any" not in next(packages.glob("policy_gate-*/WHEEL")).read_text()
    assert "Apache License" in (generated / "opa-licenses" / "LICENSE").read_text()
    assert list(generated.glob("policies/**/*_test.*")) == []


def test_what_the_build_made_ahead_of_time_fits_the_install(prefix, tmp_path):
    script = """
from policy_gate.hcl import grammar
from policy_gate.policysets.builtin import builtin_set, library_set
from policy_gate.rego.compile.stored import Member
from policy_gate.rego.compile.shipped import read_shipped_set

del grammar._build
grammar.parser()
assert read_shipped_set(Member.of(builtin_set()).key(Member.of(library_set(), is_library=True)))
"""
    done = subprocess.run([prefix / "bin" / "python", "-IBc", script], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.fixture
def sidecar_url(prefix):
    address, service = f"127.0.0.1:{free_port()}", COMPOSE["services"]["opa"]

    def moved(words):
        words = [word.replace(PREFIX, str(prefix)).replace("$$", "$") for word in words]
        return [re.sub(r"[\d.]+:8181", address, word) for word in words]

    is_healthy = [sys.executable, *moved(service["healthcheck"]["test"][2:])]
    with subprocess.Popen(moved(service["entrypoint"]), env={"PATH": os.defpath, "TOKEN": "a-token"}) as opa:
        try:
            deadline = time.monotonic() + 30
            while subprocess.run(is_healthy, capture_output=True).returncode:
                assert opa.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://{address}"
        finally:
            opa.kill()


def test_the_sidecar_serves_only_the_gate_that_has_its_token(prefix, sidecar_url, tmp_path):
    with requests.Session() as session:
        session.trust_env = False
        assert session.get(f"{sidecar_url}/v1/policies", timeout=10).status_code == 401
    for token, status in (("a-token", 1), ("another", 2)):
        variables = {"POLICY_GATE_OPA_URL": sidecar_url, "POLICY_GATE_OPA_TOKEN": token}
        assert check(prefix, tmp_path, "web-noncompliant", **variables)[0] == status


def test_the_image_is_not_root_and_the_sidecar_has_no_way_out():
    sidecar = COMPOSE["services"]["opa"]
    assert re.search(r"^USER [1-9]\d*:[1-9]\d*$", DOCKERFILE.split("\nFROM ")[-1], re.MULTILINE)
    assert [COMPOSE["networks"][name]["internal"] for name in sidecar["networks"]] == [True]
    assert "ports" not in sidecar
    assert "--skip-version-check" in sidecar["entrypoint"][-1]
