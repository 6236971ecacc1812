"""`policy pack` and `policy push`, as their users run them."""

from pathlib import Path

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write


@pytest.fixture
def obs(minio, monkeypatch):
    """The address of an empty prefix, with the variables that lead to it."""
    settings = {"POLICY_GATE_OBS_ENDPOINT": minio.endpoint, "POLICY_GATE_REGION": minio.region}
    for name, value in (minio.variables | settings).items():
        monkeypatch.setenv(name, value)
    write(".", {"rules/acl.rego": PUBLIC_ACL_RULE, "app/main.tf": bucket("logs")})
    return f"obs://{minio.bucket()}/team"


def test_from_a_folder_to_a_verdict_by_a_signed_and_pinned_set(obs, keys):
    packed = gate("policy", "pack", "rules", "-o", "rules.tar.gz", "--signing-key", keys["rsa"].private)
    digest = packed.out.strip().removeprefix("rules.tar.gz#sha256=")
    pushed = gate("policy", "push", "rules.tar.gz", obs, "--version", "1.0.0")
    assert (pushed.status, pushed.out) == (0, f"{obs}/1.0.0.tar.gz#sha256={digest}\n")

    check = ("check", "app", "-p", pushed.out.strip(), "-f", "json", "--verify-key")
    checked = gate(*check, keys["rsa"].public)
    (policies,) = checked.report["policies"]
    assert (checked.status, policies["sha256"], policies["signature_verified"]) == (1, digest, True)
    assert policies["fetched"]["established_by"] == "bucket"
    assert gate(*check, keys["other"].public).status == 2
    assert gate(*check, keys["rsa"].public, "--region", "cn-east-3").status == 2


def test_a_version_never_changes(obs):
    first, again = (gate("policy", "push", "rules", f"{obs}/", "--version", "1.0.0-rc.1") for _ in range(2))
    assert (first.status, again.status, again.out) == (0, 0, first.out)
    assert "already there" in again.err
    write(".", {"rules/acl.rego": PUBLIC_ACL_RULE + "# changed\n"})
    gate("policy", "pack", "rules", "-o", "changed.tar.gz")
    for source in ("rules", "changed.tar.gz"):
        refused = gate("policy", "push", source, obs, "--version", "1.0.0-rc.1")
        assert (refused.status, refused.out) == (2, "")
        assert "different content" in refused.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("push rules OBS --version latest", "not a semantic version"),
        ("push rules OBS --version 1.02.0", "not a semantic version"),
        ("push rules OBS/rules.zip --version 1.0.0", "must be a prefix"),
        ("push rules OBS --version 1.0.0 --region cn-east-3", "is in region cn-north-4"),
        ("push broken OBS --version 1.0.0", "broken/a.rego"),
        ("pack broken", "broken/a.rego"),
        ("pack rules -o policies.rar", ".zip or .tar.gz"),
        ("pack rules --signing-key app/main.tf", "private key"),
        ("pack rules --signing-key none.pem", "none.pem"),
    ],
)
def test_mistakes_publish_nothing(obs, minio, arguments, cause):
    write(".", {"broken/a.rego": "package a\n\ndeny contains {"})
    refused = gate("policy", *arguments.replace("OBS", obs).split())
    assert refused.status == 2
    assert cause in refused.err
    assert "Contents" not in minio.client.list_objects(Bucket=obs.split("/")[2])
    assert not list(Path().glob("policies.*"))
