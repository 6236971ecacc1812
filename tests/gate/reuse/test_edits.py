"""Whatever is edited, and in whatever order, the report is the one that --no-cache gives."""

import json
import random
from datetime import date

from policy_gate.archives.zips import write_zip
from policy_gate.gate import pipeline
from tests.support.cli import PUBLIC_ACL_RULE, bucket, write

SEED = 20
PRIVATE, PUBLIC = '"private"', '"public-read"'
READS_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("b", "var.acl")
COMMITTED_RULE = """package rules.committed

deny contains {"resource": v.address, "message": "It is committed"} if {
	some v in input.variables
	v.committed_secret
}
"""
CONFIG = """policies = ["rules"]
baseline = "baseline.json"

[modules.sources]
"acme/mapped/huaweicloud" = "../mapped"

[[stacks]]
path = "given"
var_files = ["given.tfvars"]
"""


def call(source):
    return f'module "m" {{\n  source = "{source}"\n}}\n'


def public_if(condition):
    return bucket("b", f"{condition} ? {PUBLIC} : {PRIVATE}")


def installed(folder):
    return json.dumps({"Modules": [{"Key": "m", "Source": "acme/installed/huaweicloud", "Dir": folder}]})


FILES = {
    "policy-gate.toml": CONFIG,
    "baseline.json": '{"schema": 1, "findings": []}',
    "rules/committed.rego": COMMITTED_RULE,
    "literal/main.tf": bucket("b", PRIVATE),
    "failing/main.tf": bucket("b"),
    "automatic/main.tf": READS_VARIABLE,
    "given/main.tf": READS_VARIABLE,
    "given.tfvars": f"acl = {PRIVATE}\n",
    "outside/main.tf": READS_VARIABLE.replace('acl" {', 'outer" {').replace("var.acl", "var.outer"),
    "caller/main.tf": call("../module"),
    "module/main.tf": bucket("b", PRIVATE),
    "switch/main.tf": 'module "m" {\n  source = "../optional"\n  count = 1\n}\n',
    "optional/main.tf": bucket("b", PRIVATE),
    "maps/main.tf": call("acme/mapped/huaweicloud"),
    "../mapped/main.tf": bucket("b", PRIVATE),
    "installs/main.tf": call("acme/installed/huaweicloud"),
    "installs/.terraform/modules/modules.json": installed(".terraform/modules/m"),
    "installs/.terraform/modules/m/main.tf": bucket("b", PRIVATE),
    "reads/main.tf": bucket("b", 'file("../acl.txt")'),
    "acl.txt": "private",
    "looks/main.tf": public_if('fileexists("../flags/open")'),
    "lists/main.tf": public_if('length(fileset("../flags", "**/*.on")) > 0'),
    "flags/deep/README": "",
    "spaces/main.tf": public_if('terraform.workspace == "open"'),
    "waived/main.tf": "# policy-gate:waive public-acl until=2030-01-31 It is a website\n" + bucket("b"),
    "secret/main.tf": 'variable "password" {}\n',
    "secret/terraform.tfvars": 'password = "dummy-Passw0rd"\n',
    "unit/main.tf": READS_VARIABLE,
    "unit/terragrunt.hcl": 'include {\n  path = find_in_parent_folders("root.hcl")\n}\n',
    "root.hcl": 'inputs = { acl = get_env("UNIT_ACL", "private") }\n',
    "linked/main.tf": bucket("b", 'file("acl")'),
    "texts/private": "private",
    "texts/public": "public-read",
    "packed.zip": write_zip({"main.tf": bucket("b", PRIVATE).encode()}),
}
# What each file becomes. One that FILES lacks is made, and later deleted.
EDITED = {
    "literal/main.tf": bucket("b"),
    "literal/more.tf": bucket("more"),
    "automatic/terraform.tfvars": f"acl = {PUBLIC}\n",
    "given.tfvars": f"acl = {PUBLIC}\n",
    "module/main.tf": bucket("b"),
    "switch/main.tf": FILES["switch/main.tf"].replace("1", "0"),
    "../mapped/main.tf": bucket("b"),
    "installs/.terraform/modules/m/main.tf": bucket("b"),
    "acl.txt": "public-read",
    "flags/open": "",
    "flags/deep/new.on": "",
    "spaces/.terraform/environment": "open",
    "packed.zip": write_zip({"main.tf": bucket("b").encode()}),
    "rules/public_acl.rego": PUBLIC_ACL_RULE.replace("The ACL is", "Its ACL is"),
    "policy-gate.toml": CONFIG
    + '[[waivers]]\nrule = "public-acl"\naddress = "*.more"\nreason = "It is ours"\n',
}
VARIABLES = {"TF_VAR_outer": "public-read", "UNIT_ACL": "public-read", "TF_CLI_ARGS": "-var a=b"}


def switches(repository, monkeypatch, options):
    """For each thing that a result depends on, a function that changes it, or changes it back."""
    folder, original = repository.folder, {**FILES, "rules/public_acl.rego": PUBLIC_ACL_RULE}

    def file(name, edited):
        def switch(on):
            content = edited if on else original.get(name)
            return (folder / name).unlink() if content is None else write(folder, {name: content})

        return switch

    def variable(name):
        return lambda on: monkeypatch.setenv(name, VARIABLES[name]) if on else monkeypatch.delenv(name)

    def link(on):
        (folder / "linked/acl").unlink(missing_ok=True)
        (folder / "linked/acl").symlink_to("../texts/public" if on else "../texts/private")

    def day(on):
        monkeypatch.setattr(pipeline, "_today", lambda: date(2030, 2, 1) if on else date(2030, 1, 31))

    link(False)
    day(False)
    baseline = repository.check("--no-cache", "--exclude", "waived", "-f", "baseline").out
    return {
        **{name: file(name, edited) for name, edited in {**EDITED, "baseline.json": baseline}.items()},
        **{name: variable(name) for name in VARIABLES},
        "link": link,
        "day": day,
        "tracking": lambda on: repository.git(*(["add"] if on else ["reset"]), "secret/terraform.tfvars"),
        "--var": lambda on: options.append("--var=outer=public-read-write") if on else options.pop(),
    }


def test_random_edits_never_give_a_stale_result(repository, monkeypatch):
    write(repository.folder, FILES)
    options = [".", "packed.zip"]
    changes = switches(repository, monkeypatch, options)
    steps = [*changes] * 2
    random.Random(SEED).shuffle(steps)
    before, are_on, effective, partly_reused = repository.check(*options), set(), set(), set()
    assert before.report["errors"] == []
    for name in steps:
        are_on ^= {name}
        changes[name](name in are_on)
        cached = repository.check(*options)
        if len(repository.checked) <= 2:
            partly_reused.add(name)
        assert cached == repository.check(*options, "--no-cache"), name
        if cached != before:
            effective.add(name)
        before = cached
    assert effective == set(changes), "an edit that changes no report shows nothing"
    general = {
        "rules/public_acl.rego",
        "policy-gate.toml",
        "baseline.json",
        "TF_VAR_outer",
        "TF_CLI_ARGS",
        "--var",
    }
    assert partly_reused >= set(changes) - general


def test_a_selection_in_the_cache_of_a_dependency_is_not_stale(repository):
    files = {
        "a/main.tf": f'output "acl" {{ value = terraform.workspace == "open" ? {PUBLIC} : {PRIVATE} }}',
        "a/terragrunt.hcl": "",
        "b/main.tf": READS_VARIABLE,
        "b/terragrunt.hcl": 'dependency "a" { config_path = "../a" }\ninputs = dependency.a.outputs',
    }
    write(repository.folder, files)
    assert repository.check().status == 0
    for name, status in (("open", 1), ("default", 0)):
        write(repository.folder, {"a/.terragrunt-cache/x/y/.terraform/environment": name})
        assert (repository.check().status, repository.check().status) == (status, status)
        assert not repository.checked
