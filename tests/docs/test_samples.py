import zipfile

import pytest

from tests.support.cli import gate
from tests.support.programs import REPOSITORY

SAMPLES = REPOSITORY / "samples"


@pytest.mark.parametrize(
    ("arguments", "blocking"),
    [
        (["web-compliant", "-p", "builtin", "-p", "policies"], set()),
        (["web-noncompliant"], {"obs-acl-public-read", "obs-encryption", "sg-ssh-open"}),
        (["web-noncompliant", "-p", "policies"], {"owner-tag"}),
        (["site.zip", "--target", "rfs", "--region", "cn-north-4"], {"obs-acl-public-read"}),
    ],
)
def test_what_blocks_each_sample(arguments, blocking):
    run = gate("check", *arguments, "-f", "json", cwd=SAMPLES)
    assert run.status == bool(blocking)
    assert {finding["rule"] for finding in run.findings if finding["blocking"]} == blocking


def test_the_zip_holds_the_folder_beside_it():
    folder = SAMPLES / "site"
    with zipfile.ZipFile(SAMPLES / "site.zip") as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    assert packed == {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.tf")}


def test_the_custom_policy_passes_its_test():
    assert gate("policy", "test", cwd=SAMPLES).out == "Policy tests: 1 passed, 0 failed\n"
