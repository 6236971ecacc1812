"""A small framework of a company's own, over rules of the tests' own."""

from tests.support.cli import PUBLIC_ACL_RULE, gate, write

ACME = """\
schema = 1
id = "acme"
title = "Acme's standard"
version = "2026.1"

[[controls]]
id = "S-1"
title = "Storage is private"
rules = [
    "public-acl",
]
unseen = "Links that were shared by hand."

[[controls]]
id = "N-1"
title = "Networks are named"
rules = ["vpc-name"]

[[controls]]
id = "B-1"
title = "Both at once"
rules = ["public-acl", "vpc-name"]

[[controls]]
id = "P-1"
title = "Staff are trained"
rules = []
"""
VPC = 'resource "huaweicloud_vpc" "v" {\n  name = "main"\n  cidr = "10.0.0.0/16"\n}\n'
EACH_VPC = "some r in input.resources.huaweicloud_vpc"


def vpc_rule(body='r.values.name == ""', finding='{"resource": r.address, "message": "bad"}', custom=""):
    return (
        f"# METADATA\n# title: VPCs have names\n# custom:\n#   id: vpc-name\n{custom}package rules.vpcs\n\n"
        f"deny contains {finding} if {{\n{EACH_VPC}\n{body}\n}}\n"
    )


CONFIG = 'policies = ["rules"]\nframeworks = ["acme.toml"]\n'
FILES = {
    "policy-gate.toml": CONFIG,
    "acme.toml": ACME,
    "rules/public_acl.rego": PUBLIC_ACL_RULE,
    "rules/vpc_name.rego": vpc_rule(),
}


def check(folder, files, *arguments, format="json"):
    return gate("check", "-f", format, *arguments, cwd=write(folder, {**FILES, **files}))


def controls(report):
    return {each["control"]: each for each in report["controls"]}


def statuses(report):
    return {each["control"]: each["status"] for each in report["controls"]}
