"""The decision, its record, and the options."""

import json
import ssl
import sys
from pathlib import Path

import pytest

from policy_gate.deploy.record import Record
from policy_gate.errors import UsageError
from policy_gate.rfs.account import rfs_endpoint
from tests.support.cli import bucket, gate, write
from tests.support.fake_rfs import PROJECT_ID, refusal, running_fake_rfs
from tests.support.opa import self_signed
from tests.support.programs import free_port

APP = {"app/main.tf": bucket("b", '"private"')}
URN = "iam::0123:agency:deployer"


def test_the_record_says_what_passed_and_what_became_of_it(deploy, rfs):
    files = {
        "app/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl"),
        "policy-gate.toml": '[[waivers]]\nrule = "public-acl"\naddress = "*"\nreason = "A public site"',
    }
    when_sent = []
    rfs.faults["create"] = [lambda request: when_sent.append(deploy.record)]
    run = deploy(files, "--var", "acl=public-read", "-f", "json", stack="网站-1")
    assert run.status == 0, run.err
    record, checked = deploy.record, run.report["stacks"][0]
    expected = {
        "schema": 1,
        "verdict": "pass",
        "template": "app",
        "template_sha256": checked["sha256"],
        "variables_sha256": checked["variables_sha256"],
        "policies": run.report["policies"],
        "criteria": run.report["criteria"],
        "region": "cn-north-4",
        "project_id": PROJECT_ID,
        "stack": "网站-1",
        "action": "create",
        "request_id": rfs.changes[0].headers["Client-Request-Id"],
    }
    assert when_sent[0].items() >= {**expected, "outcome": "requested", "finished": None}.items()
    ids = {"stack_id": rfs.stacks["网站-1"].id, "deployment_id": rfs.deployments[0].id}
    assert (
        record.items()
        >= {**expected, **ids, "outcome": "complete", "evidence": ["summary", "status_change"]}.items()
    )
    assert [(each["rule"], each["waiver"]["reason"]) for each in record["waivers"]] == [
        ("public-acl", "A public site")
    ]
    assert record["time"] <= record["finished"]


@pytest.mark.parametrize(
    ("template", "status", "blocking"),
    [
        (bucket("b"), 1, ["public-acl"]),
        (bucket("b", '"private"', 'provisioner "local-exec" {}\n'), 1, ["rfs-provisioner"]),
        (bucket("b", extra="lifecycle { enabled = false }\n"), 1, ["rfs-lifecycle-enabled"]),
        ("resource {", 2, []),
    ],
    ids=["policy", "preflight", "unchecked", "error"],
)
def test_only_a_pass_reaches_rfs(deploy, rfs, template, status, blocking):
    run = deploy({"app/main.tf": template}, "-f", "json")
    record = deploy.record
    assert (run.status, rfs.requests, record["outcome"]) == (status, [], "refused")
    assert record["verdict"] == run.report["verdict"] != "pass"
    assert [each["rule"] for each in record["blocking"]] == blocking
    assert record["template_sha256"]


def test_each_decision_gets_a_record_of_its_own(deploy, rfs):
    write(deploy.folder, {**APP, "policy-gate.toml": 'record_dir = "audit"'})
    for template in ("app", "nowhere"):
        gate("deploy", template, "--stack", "web", "-p", "rules", cwd=deploy.folder)
    records = [json.loads(path.read_text()) for path in (deploy.folder / "audit").iterdir()]
    assert sorted(each["outcome"] for each in records) == ["complete", "refused"]
    write(deploy.folder, {"policy-gate.toml": "broken ="})
    assert gate("deploy", "app", "--stack", "web", cwd=deploy.folder).status == 2
    [record] = (deploy.folder / ".policy-gate/records").iterdir()
    assert "Invalid TOML" in record.read_text()


@pytest.mark.parametrize("more", [("--record", "app/main.tf/r.json"), ("-o", "json=app/main.tf/r.json")])
def test_nothing_is_sent_without_the_record_and_the_reports(deploy, rfs, more):
    run = deploy(APP, *more)
    assert (run.status, rfs.requests) == (2, [])
    assert (run.out + run.err).count("Cannot write") == 1


def test_a_record_that_cannot_be_completed_is_no_success(deploy, rfs):
    def block(request):
        deploy.record_file.unlink()
        deploy.record_file.mkdir()

    rfs.faults["create"] = [block]
    run = deploy(APP)
    assert run.status == 2
    assert "The stack web is deployed" in run.err and "Cannot write the record" in run.err


def test_a_dry_run_only_reads(deploy, rfs, monkeypatch):
    rfs.add_stack("web")
    run = deploy(APP, "--dry-run", "--agency", "deployer")
    assert (run.status, rfs.changes, deploy.record["outcome"]) == (0, [], "dry_run")
    assert "Would update the stack web" in run.err
    assert deploy(APP, "--dry-run", "--stack-id", "another").status == 2
    monkeypatch.delenv("HW_PROJECT_ID")
    run = deploy(APP, "--dry-run")
    assert run.status == 0
    assert "so RFS was not asked" in run.err


def test_the_stack_id_guard(deploy, rfs):
    assert "does not exist" in deploy(APP, "--stack-id", "old").err
    stack = rfs.add_stack("web")
    assert f"has the id {stack.id}" in deploy(APP, "--stack-id", "old").err
    assert rfs.changes == []
    assert deploy(APP, "--stack-id", stack.id).status == 0
    rfs.faults["deploy"] = [lambda request: rfs.add_stack("web") and None]
    assert (deploy(APP).status, len(rfs.deployments)) == (2, 1)


def test_a_busy_stack_is_left_alone(deploy, rfs):
    rfs.add_stack("web", "DEPLOYMENT_IN_PROGRESS")
    run = deploy(APP)
    assert (run.status, rfs.changes) == (2, [])
    assert "is busy" in run.err


def test_agencies_are_set_on_creation_and_changed_when_they_differ(deploy, rfs):
    assert deploy(APP, "--agency", "first", "--agency", "kubernetes=k8s", "--auto-rollback").status == 0
    assert deploy(APP, "--agency", "first", "--auto-rollback").status == 0
    assert deploy(APP, "--agency", URN).status == 0
    assert [each.call for each in rfs.changes] == ["create", "deploy", "update", "deploy"]
    assert rfs.stacks["web"].settings == {
        "agencies": [
            {"provider_name": "huaweicloud", "agency_urn": URN},
            {"provider_name": "kubernetes", "agency_name": "k8s"},
        ],
        "enable_auto_rollback": True,
    }


@pytest.mark.parametrize(
    ("more", "unset", "said"),
    [
        (("--stack", "a/../b"), (), "as the name of a stack"),
        (("--stack-id", ""), (), "--stack-id is empty"),
        (("--agency", "a", "--agency", "b"), (), "two agencies"),
        (("--agency", "huaweicloud="), (), "is not an agency"),
        (("--rfs-endpoint", "http://127.0.0.1:1/v1"), (), "The RFS endpoint must be"),
        (("--region", "Not/A.region"), (), "not a region id"),
        ((), ("HW_REGION_NAME",), "needs a region"),
        ((), ("HW_PROJECT_ID",), "HW_PROJECT_ID"),
        ((), ("HW_ACCESS_KEY", "HW_SECRET_KEY"), "needs keys"),
    ],
)
def test_bad_usage_is_explained_and_recorded(deploy, rfs, monkeypatch, more, unset, said):
    for name in unset:
        monkeypatch.delenv(name)
    run = deploy(APP, *more)
    assert (run.status, rfs.requests) == (2, [])
    assert said in run.out and said in json.dumps(deploy.record["errors"])


def test_without_the_sdk_it_says_how_to_install_it(deploy, monkeypatch):
    monkeypatch.setitem(sys.modules, "huaweicloudsdkaos.v1.aos_client", None)
    run = deploy(APP)
    assert run.status == 2
    assert 'pip install ".[rfs]"' in run.out


def test_temporary_keys_and_the_sdks_name_for_the_project(deploy, rfs, monkeypatch):
    rfs.token = "dummy-token"
    monkeypatch.delenv("HW_PROJECT_ID")
    monkeypatch.setenv("HUAWEICLOUD_SDK_PROJECT_ID", PROJECT_ID)
    assert "(401 APIGW.0301)" in deploy(APP).err
    monkeypatch.setenv("HW_SECURITY_TOKEN", rfs.token)
    assert deploy(APP).status == 0


@pytest.mark.parametrize("name", ["HW_PROFILE", "HW_SHARED_CONFIG_FILE", "HW_ASSUME_ROLE_AGENCY_NAME"])
def test_the_providers_other_ways_to_sign_in_are_not_ignored_in_silence(deploy, monkeypatch, name):
    monkeypatch.setenv(name, "dummy-choice")
    run = deploy(APP)
    assert run.status == 0
    assert f"does not read {name}" in run.err and name in json.dumps(deploy.record["warnings"])
    assert "dummy-choice" not in run.err
    monkeypatch.delenv("HW_ACCESS_KEY")
    monkeypatch.delenv("HW_SECRET_KEY")
    assert f"does not read {name}" in deploy(APP).out


def test_another_cloud_needs_its_endpoints(deploy, monkeypatch):
    monkeypatch.setenv("HW_CLOUD", "cloud.example")
    assert deploy(APP).status == 0
    # Without keys, a dry run calls no endpoint, whatever it decides.
    for name in ("HW_ACCESS_KEY", "HW_SECRET_KEY", "POLICY_GATE_OBS_ENDPOINT"):
        monkeypatch.delenv(name)
    more = ("--dry-run", "--staging-bucket", "staging")
    run = deploy({"app/outputs.tf": ""}, *more)
    assert run.status == 2 and "--obs-endpoint" in run.out
    monkeypatch.delenv("POLICY_GATE_RFS_ENDPOINT")
    run = deploy({}, *more)
    assert run.status == 2 and "--rfs-endpoint" in run.out
    monkeypatch.setenv("HW_CLOUD", "myhuaweicloud.com")
    assert deploy({}, *more).status == 0


@pytest.mark.parametrize("outcome", ["complete", "refused"])
def test_a_record_of_the_first_release_opens_whole(outcome):
    text = (Path(__file__).parent / "release" / f"{outcome}-0.1.0.json").read_text(encoding="utf-8")
    opened = Record.model_validate_json(text).model_dump(mode="json")

    def as_far_as(old, new):
        if isinstance(old, dict):
            return {name: as_far_as(value, new[name]) for name, value in old.items()}
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)] if isinstance(old, list) else new

    assert as_far_as(json.loads(text), opened) == json.loads(text)
    assert (opened["outcome"], opened["evidence"]) == (outcome, [])


def test_a_netrc_password_is_not_sent(deploy, monkeypatch):
    monkeypatch.setenv("NETRC", str(deploy.folder / "netrc"))
    assert deploy({**APP, "netrc": "default login someone password dummy"}).status == 0


def test_a_wrong_endpoint_is_not_taken_for_a_missing_stack(deploy, rfs):
    rfs.faults["metadata"] = [refusal(404, "APIGW.0101", "The API does not exist")]
    assert (deploy(APP).status, rfs.changes) == (2, [])
    run = deploy(APP, "--rfs-endpoint", f"http://127.0.0.1:{free_port()}")
    assert (run.status, deploy.record["outcome"]) == (2, "not_deployed")
    assert "cannot be reached" in run.err


def test_certificates_are_verified(deploy, monkeypatch):
    certificate, key = self_signed(deploy.folder)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with running_fake_rfs(context) as rfs:
        run = deploy(APP, "--rfs-endpoint", rfs.endpoint)
        assert (run.status, rfs.requests) == (2, [])
        assert "CERTIFICATE_VERIFY_FAILED" in run.err
        monkeypatch.setenv("AWS_CA_BUNDLE", str(certificate))
        assert deploy(APP, "--rfs-endpoint", rfs.endpoint).status == 0


def test_endpoints_are_those_of_the_sdk(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # where this import would write
    from huaweicloudsdkaos.v1.region.aos_region import AosRegion

    regions = AosRegion.static_fields
    assert {name: [rfs_endpoint(None, name)] for name in regions} == {
        name: region.endpoints for name, region in regions.items()
    }
    with pytest.raises(UsageError, match="not known"):
        rfs_endpoint(None, "eu-de")


def test_what_no_rule_covers_is_said_and_can_stop_a_deployment(deploy, rfs):
    files = {"app/main.tf": APP["app/main.tf"] + 'resource "huaweicloud_dli_queue" "q" {}\n'}
    run = deploy(files, "--on-uncovered", "fail", "-f", "json")
    assert (run.status, rfs.changes, deploy.record["summary"]["covered"]) == (2, [], 1)
    assert "Not covered, 1 resource of huaweicloud: huaweicloud_dli_queue" in run.err
