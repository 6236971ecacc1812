"""What one stack is checked with."""

import hashlib
import json

import pytest

from tests.support.archives import zip_of
from tests.support.cli import bucket, write
from tests.support.fake_rfs import Step
from tests.support.fake_rfs.downloads import Store
from tests.support.fake_rfs.inventory import add_deployed
from tests.support.fake_rfs.private_modules import Modules, source_of
from tests.support.project import notes, statuses

PUBLIC, PRIVATE = bucket("b"), bucket("b", '"private"')
BY_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("b", "var.acl")
AS_JSON = json.dumps({"resource": {"huaweicloud_obs_bucket": {"b": {"bucket": "b", "acl": "public-read"}}}})
KMS = {"kms": {"id": "key", "cipher_text": "AAAA"}}


def errors(run):
    return "\n".join(each["message"] for each in run.report["errors"])


@pytest.mark.parametrize(
    ("template", "file"),
    [
        (PUBLIC, "rfs/web/main.tf"),
        ("\ufeff" + PUBLIC.replace("\n", "\r\n"), "rfs/web/main.tf"),
        ("\ufeff\n" + AS_JSON, "rfs/web/main.tf.json"),
        (zip_of({"main.tf": 'module "m" { source = "./m" }', "m/b.tf": PUBLIC}), "rfs/web.zip/m/b.tf"),
    ],
    ids=["hcl", "windows", "json", "zip"],
)
def test_a_template_is_known_by_its_content(audit, rfs, template, file):
    add_deployed(rfs, "web", template)
    run = audit()
    assert (run.status, [each["location"]["file"] for each in run.findings]) == (1, [file])
    assert run.report["stacks"][0]["sha256"] == hashlib.sha256(rfs.deployments[0].template).hexdigest()


@pytest.mark.parametrize(
    "variables",
    [
        {
            "vars_structure": [
                {"var_key": "acl", "var_value": "public-read"},
                {"var_key": "x", "var_value": "1"},
            ]
        },
        {"vars_body": 'acl = "public-read"'},
        {"vars_uri_content": 'acl = "public-read"\r\n'},
    ],
)
def test_each_form_of_variables_beats_the_default(audit, rfs, variables):
    add_deployed(rfs, "web", BY_VARIABLE, **variables)
    run = audit()
    assert (run.status, statuses(run)) == (1, {"b": "fail"})


def test_an_encrypted_variable_is_neither_its_ciphertext_nor_its_default(audit, rfs):
    add_deployed(
        rfs,
        "web",
        BY_VARIABLE,
        vars_structure=[{"var_key": "acl", "var_value": "Q0lQSEVS", "encryption": KMS}],
    )
    run = audit()
    assert (run.status, statuses(run)) == (1, {"b": "unknown"})
    assert run.findings[0]["hint"] == "var.acl is encrypted, and only RFS can read it."
    assert "Q0lQSEVS" not in run.out


def test_the_auditors_own_terraform_settings_do_not_apply(audit, rfs, deploy, monkeypatch):
    add_deployed(rfs, "a", BY_VARIABLE.replace('"private"', '"public-read"'))
    add_deployed(rfs, "b", bucket("b", 'terraform.workspace == "default" ? "public-read" : "private"'))
    monkeypatch.setenv("TF_VAR_acl", "private")
    write(deploy.folder, {"policy-gate.toml": 'workspace = "prod"'})
    assert [each["stack"] for each in audit().findings] == ["a", "b"]


def test_stored_secrets_reach_no_report_or_log(audit, rfs):
    template = 'variable "password" {}\nvariable "x" {\n  sensitive = true\n}\n'
    template += bucket("b", '"public-${var.password}-${var.x}"')
    pairs = [{"var_key": "x", "var_value": "second-secret"}]
    add_deployed(rfs, "web", template, vars_body='password = "first-secret"', vars_structure=pairs)
    run = audit("-v")
    assert run.status == 1
    assert not any(text in run.out + run.err for text in ("first-secret", "second-secret", "Signature"))


def test_files_for_other_tools_cannot_mask_what_rfs_ran(audit, rfs):
    installed = json.dumps({"Modules": [{"Key": "m", "Source": source_of("m"), "Dir": "m"}]})
    add_deployed(rfs, "a", zip_of({"main.tf": PUBLIC, "main.tofu": PRIVATE}))
    add_deployed(
        rfs,
        "b",
        zip_of(
            {
                "main.tf": BY_VARIABLE.replace("private", "public-read"),
                "terragrunt.hcl": 'inputs = { acl = "private" }',
            }
        ),
    )
    call = f'module "m" {{ source = "{source_of("m")}" }}'
    add_deployed(
        rfs,
        "c",
        zip_of({"main.tf": call, ".terraform/modules/modules.json": installed, "m/main.tf": PRIVATE}),
    )
    add_deployed(rfs, "d", zip_of({"main.tf": BY_VARIABLE, "a.auto.tfvars.json": '{"acl": "private"}'}))
    run = audit()
    assert [each["verdict"] for each in run.report["stacks"]] == ["fail", "fail", "error", "error"]
    assert "whether RFS applies such a file" in errors(run)


def test_a_private_module_is_checked_and_no_lock_is_written(audit, rfs, deploy):
    rfs.part(Modules)["site", "1.0.0"] = zip_of({"main.tf": PUBLIC})
    for name in "ab":  # two, so that forked workers fetch it
        add_deployed(rfs, name, f'module "m" {{ source = "{source_of("site")}" }}')
    assert audit().status == 2
    run = audit("--fetch-modules", "-j", "2")
    assert (run.status, len(run.findings)) == (1, 2)
    assert not (deploy.folder / "policy-gate.lock").exists()
    pin = f'version = 1\n[[module]]\nsource = "{source_of("site")}"\nversion = "1.0.0"\nsha256 = "{"0" * 64}"'
    write(deploy.folder, {"policy-gate.lock": pin})
    assert "has changed" in errors(audit("--fetch-modules", "a"))


@pytest.mark.parametrize("status", ["DEPLOYMENT_IN_PROGRESS", "DELETION_IN_PROGRESS", "SOMETHING_NEW"])
def test_a_busy_stack_is_an_error(audit, rfs, status):
    add_deployed(rfs, "web", PRIVATE, status)
    run = audit()
    assert (run.status, f"is in {status}" in errors(run)) == (2, True)


@pytest.mark.parametrize("status", ["DEPLOYMENT_FAILED", "ROLLBACK_COMPLETE", "DELETION_FAILED"])
def test_a_failed_stack_is_checked_with_a_note(audit, rfs, status):
    add_deployed(rfs, "web", PUBLIC, status)
    run = audit()
    assert (run.status, "may still be those of an earlier one" in notes(run)) == (1, True)


def test_a_deployment_between_two_calls_does_not_pair_old_variables_with_a_new_template(audit, rfs):
    stack = add_deployed(rfs, "web", BY_VARIABLE, vars_body='acl = "private"')
    rfs.faults["template"] = [lambda request: stack.settings.update(vars_body='acl = "public-read"')]
    assert audit().status == 1
    rfs.faults["template"] = [
        lambda request: stack.settings.update(update_time=request.headers["Client-Request-Id"])
    ] * 3
    assert "keeps changing" in errors(audit())
    stack.steps = [Step(), Step("DEPLOYMENT_IN_PROGRESS")]
    assert "is in DEPLOYMENT_IN_PROGRESS" in errors(audit())


def test_an_empty_stack_is_noted_but_a_missing_template_is_an_error(audit, rfs):
    add_deployed(rfs, "web", PRIVATE)
    rfs.add_stack("empty", "CREATION_COMPLETE")
    run = audit()
    assert (run.status, "empty has never been deployed" in notes(run)) == (0, True)
    assert audit("empty").status == 2
    rfs.add_stack("odd")
    assert [each["stack"] for each in audit().report["errors"]] == ["odd"]


def test_a_download_that_brings_no_template_is_no_pass(audit, rfs, deploy):
    add_deployed(rfs, "web", PRIVATE)
    store = rfs.part(Store)
    signed = store.redirect(PRIVATE.encode())[2]["Location"]
    replies = {
        "the server answered 403": (307, b"", {"Location": signed.replace("Expires=300", "Expires=301")}),
        "does not lead to an HTTPS address": (200, {}),
        "does not lead to an HTTPS": (307, b"", {"Location": signed.replace("127.0.0.1", "localhost")}),
        "is empty": store.redirect(b""),
        "over the limit": store.redirect(b"#" * 5000),
    }
    write(deploy.folder, {"policy-gate.toml": "[limits]\nfile_bytes = 4000"})
    for said, reply in replies.items():
        rfs.faults["template"] = [reply]
        run = audit()
        assert (run.status, said in errors(run), "Signature" in run.out + run.err) == (2, True, False), said


def test_what_deploy_sent_is_what_is_audited(audit, rfs, deploy):
    assert deploy({"app/main.tf": PRIVATE}).status == 0
    run = audit()
    assert (run.status, run.report["stacks"][0]["sha256"]) == (0, deploy.record["sent"]["sha256"])
