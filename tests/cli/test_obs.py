"""The whole job on its real parts: MinIO in cn-north-4, and OPA."""

import pytest

from tests.support.archives import zip_of
from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write

TEMPLATE = 'variable "acl" {}\n' + bucket("b", "var.acl")


def in_region(region):
    return f'provider "huaweicloud" {{\n  region = "{region}"\n}}\n' + bucket("b")


@pytest.fixture(scope="module")
def store(minio):
    files = {
        "rules/acl.rego": PUBLIC_ACL_RULE,
        "stack.zip": zip_of({"main.tf": TEMPLATE}),
        "east.tf": in_region("cn-east-3"),
        "prod.tfvars": 'acl = "public-read"\n',
    }
    return minio.bucket(files)


@pytest.fixture
def check(minio, tmp_path, monkeypatch):
    for name, value in minio.variables.items():
        monkeypatch.setenv(name, value)
    write(tmp_path, {"main.tf": TEMPLATE, "acl.rego": PUBLIC_ACL_RULE})
    return lambda *arguments: gate(
        "check", "--obs-endpoint", minio.endpoint, "-f", "json", *arguments, cwd=tmp_path
    )


def test_template_variables_and_policies_all_come_from_the_stacks_region(check, store):
    at = f"obs://{store}"
    run = check(
        f"{at}/stack.zip", "-p", f"{at}/rules/", "--var-file", f"{at}/prod.tfvars", "--region", "cn-north-4"
    )
    assert (run.status, run.findings[0]["trace"][-1]["file"]) == (1, "prod.tfvars")
    fetched = [run.report["policies"][0]["fetched"], *run.report["stacks"][0]["fetched"]]
    assert [(each["region"], each["established_by"]) for each in fetched] == [("cn-north-4", "bucket")] * 3


@pytest.mark.parametrize(
    "arguments",
    [
        ["-p", "{}/rules/", "--region", "cn-east-3", "--allow-unverified-region"],
        ["{}/stack.zip", "-p", "acl.rego", "--region", "cn-east-3"],
        ["--var-file", "{}/prod.tfvars", "-p", "acl.rego", "--region", "cn-east-3"],
        ["{}/east.tf", "-p", "acl.rego"],
    ],
)
def test_anything_from_another_region_is_refused(check, store, arguments):
    run = check(*(argument.format(f"obs://{store}") for argument in arguments))
    [error] = run.report["errors"]
    assert (run.status, error["kind"]) == (2, "region")
    assert all(part in error["message"] for part in (f"obs://{store}/", "cn-north-4", "cn-east-3"))


def test_each_stacks_provider_gives_its_region(check, store, tmp_path):
    write(tmp_path, {"a/main.tf": in_region("cn-east-3"), "b/main.tf": in_region("cn-north-4")})
    run = check("a", "b", ".", "-p", f"obs://{store}/rules/")
    assert [stack["verdict"] for stack in run.report["stacks"]] == ["error", "fail", "error"]
    assert "--region" in run.report["errors"][1]["hint"]


def test_no_signature_or_key_reaches_any_output(check, store, minio, monkeypatch):
    signed = minio.client.generate_presigned_url("get_object", {"Bucket": store, "Key": "absent.tf"})
    runs = [check(signed, "-p", "acl.rego", "--region", "cn-north-4", "--verbose")]
    monkeypatch.setenv("HW_SECRET_KEY", "a-wrong-secret")
    runs.append(check("-p", f"obs://{store}/rules/", "--region", "cn-north-4", "--verbose"))
    for run in runs:
        assert (run.status, run.report["errors"][0]["kind"]) == (2, "storage")
        for secret in (signed.rpartition("=")[2], "a-wrong-secret", minio.variables["HW_ACCESS_KEY"]):
            assert secret not in run.out + run.err
