import pytest

from tests.support.archives import zip_of
from tests.support.cli import PUBLIC_ACL_RULE, bucket, write
from tests.support.reports import all_reports

VERSIONING_RULE = """
# METADATA
# title: Buckets keep versions
# description: A deleted object cannot be brought back without them.
# custom:
#   id: versioning
#   severity: low
#   service: obs
package rules.versioning

deny contains {"resource": r.address, "path": ["versioning"], "message": "Versioning is off"} if {
	some r in input.resources.huaweicloud_obs_bucket
	r.name == "scratch"
	not r.values.versioning
}
"""
QUIET_RULE = 'package quiet\n\ndeny contains "A key" if input.resources.huaweicloud_kms_key\n'
REPOSITORY_FILES = {
    ".git/HEAD": "",
    "rules/public_acl.rego": PUBLIC_ACL_RULE,
    "rules/versioning.rego": VERSIONING_RULE,
    "rules/quiet.rego": QUIET_RULE,
    "policy-gate.toml": 'policies = ["rules"]\n',
    "modules/site/main.tf": 'variable "acl" {}\n' + bucket("site", "var.acl"),
    "live/网 站/terraform.tfvars": 'acl = "public-read"\n',
    "live/网 站/main.tf": (
        'variable "acl" {}\nvariable "later" {}\n'
        'module "site" {\n  source = "../../modules/site"\n  acl = var.acl\n}\n'
        + bucket("open", "var.later")
        + bucket("scratch", '"private"')
        + f"# policy-gate:waive public-acl until=2999-01-01 Serves downloads\n{bucket('downloads')}"
        + f"# policy-gate:waive public-acl until=2001-01-01 Long ago\n{bucket('lapsed', 'null')}"
    ),
    "live/old/main.tf": bucket("old"),
    "live/clean/main.tf": bucket("clean", '"private"'),
    "live/broken/main.tf": 'resource "a" "b" {\n  x = = 1\n}\n',
    "app.zip": zip_of({"main.tf": 'locals {\n  acl = "public-read"\n}\n' + bucket("zipped", "local.acl")}),
}


@pytest.fixture(scope="session")
def mixed(tmp_path_factory):
    """One run, from a subfolder, with a finding in every state, a zip, a clean stack, an error and a note."""
    folder = write(tmp_path_factory.mktemp("mixed"), REPOSITORY_FILES)
    write(folder, {"baseline.json": all_reports(folder, "live/old").raw["baseline"]})
    return all_reports(folder, "-r", ".", "../app.zip", "--baseline", "../baseline.json", cwd="live")
