from dataclasses import dataclass

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, write
from tests.support.service import BROKEN_RULE, SERVER_SECRET, TOKEN
from tools.served import serving


@dataclass
class Buckets:
    allowed: str
    other: str


@pytest.fixture(scope="session")
def buckets(minio):
    return Buckets(minio.bucket(), minio.bucket({"main.tf": b'locals { a = "not for callers" }'}))


@pytest.fixture(scope="session")
def service(tmp_path_factory, minio, buckets):
    """One service for every test that only sends requests."""
    folder = tmp_path_factory.mktemp("service")
    write(
        folder,
        {
            "private/rules/acl.rego": PUBLIC_ACL_RULE,
            "private/rules/broken.rego": BROKEN_RULE,
            "secret.tf": f'locals {{ a = "{SERVER_SECRET}" }}',
            "policy-gate.toml": f"""
                [serve]
                body_bytes = 200_000
                allowed_buckets = ["{buckets.allowed}"]

                [[waivers]]
                rule = "public-acl"
                address = "huaweicloud_obs_bucket.website"
                reason = "It serves the website"
            """,
        },
    )
    variables = {**minio.variables, "POLICY_GATE_API_TOKEN": TOKEN + "\n", "TF_VAR_acl": SERVER_SECRET}
    arguments = ["-p", folder / "private/rules", "--obs-endpoint", minio.endpoint, "--workers=1"]
    with serving(folder, *arguments, variables=variables) as served:
        served.http.headers["Authorization"] = f"Bearer {TOKEN}"
        yield served
