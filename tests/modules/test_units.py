"""Terragrunt units whose modules are fetched."""

import pytest

from tests.modules.conftest import CONFIG
from tests.support.cli import bucket
from tests.support.clone import Clone
from tests.support.module_hosts import GIT_HOST, call
from tests.support.terragrunt import BUCKET

UNIT = "live/prod/terragrunt.hcl"


def unit(source, rest='inputs = { acl = "public-read" }'):
    return f'terraform {{\n  source = "{source}"\n}}\n{rest}\n'


@pytest.fixture(autouse=True)
def shared_opa(sidecar, monkeypatch):
    monkeypatch.setenv("POLICY_GATE_OPA_URL", sidecar.url)


def test_a_finding_in_a_fetched_module_leads_back_to_the_unit(project, repository):
    outer = 'variable "acl" {}\n' + call("../store", extra="  acl = var.acl\n")
    repository.release("v1", {"site/main.tf": outer, "store/main.tf": BUCKET})
    files = {"policy-gate.toml": CONFIG, UNIT: unit(f"{repository.source}//site?ref=v1")}
    [finding] = project.check(files, "-r", "live", "--fetch-modules").findings
    location, last = finding["location"], finding["trace"][-1]
    assert location["file"] == f"{GIT_HOST}/infra@v1/store/main.tf"
    assert (location["called_at"]["file"], location["called_at"]["line"]) == (UNIT, 2)
    assert (last["file"], last["line"]) == (UNIT, 4)


def test_a_registrys_module_is_fetched_in_its_version_and_gives_its_outputs(project, server):
    for version, acl in (("1.0.0", "public-read"), ("2.0.0", "private")):
        source = server.publish("names", version, {"main.tf": f'output "acl" {{ value = "{acl}" }}'})
    files = {
        "policy-gate.toml": CONFIG,
        "live/names/terragrunt.hcl": unit(f"tfr://{source}?version=1.0.0", ""),
        "live/prod/main.tf": BUCKET,
        UNIT: 'dependency "n" {\n  config_path = "../names"\n}\ninputs = dependency.n.outputs',
    }
    [finding] = project.check(files, "live/prod", "--fetch-modules").findings
    assert (finding["status"], finding["message"]) == ("fail", "The ACL is public-read")


def test_a_pull_request_that_moves_a_unit_to_another_version_is_checked(tmp_path, repository):
    repository.release("v1", {"main.tf": bucket("b", '"private"')})
    repository.release("v2", {"main.tf": bucket("b")})
    config = f'policies = ["rules"]\nfetch_modules = true\n{CONFIG}'
    base = {"policy-gate.toml": config, UNIT: unit(f"{repository.source}?ref=v1")}
    run = Clone(tmp_path / "clone").propose(base, {UNIT: unit(f"{repository.source}?ref=v2")}).review()
    assert [each["stack"] for each in run.report["change"]["new"]] == ["live/prod"]
