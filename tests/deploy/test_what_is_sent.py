"""RFS gets the bytes and the variables that passed, or nothing."""

import hashlib
import json

import pytest

from policy_gate.gate.pipeline import Pipeline
from policy_gate.storage.client import Storage
from tests.support.archives import zip_of
from tests.support.cli import bucket, write

PRIVATE = bucket("b", '"private"')
MODULAR = {
    "app/main.tf": 'variable "acl" { default = "public-read" }\n'
    'module "m" {\nsource = "./m"\nacl = var.acl\n}\n',
    "app/m/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl"),
    "app/terraform.tfvars": 'acl = "private"\n',
    "app/README.md": "Not a template",
    "app/unused/main.tf": bucket("unused"),
}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def keys_in(minio, name):
    return [each["Key"] for each in minio.client.list_objects(Bucket=name).get("Contents", ())]


def declare(*names):
    return "".join(f'variable "{name}" {{}}\n' for name in names)


@pytest.mark.parametrize(
    ("template", "path", "content"),
    [
        ("app", "app/网站.tf", ("\ufeff# 桶\n" + PRIVATE).replace("\n", "\r\n").strip().encode()),
        (
            "a b.tf.json",
            "a b.tf.json",
            b'{"resource": {"huaweicloud_obs_bucket": {"b": {"acl": "private"}}}}',
        ),
        ("main.tf", "main.tf", PRIVATE.encode().ljust(51_200)),
    ],
    ids=["folder", "json", "largest"],
)
def test_one_file_goes_byte_for_byte_as_template_body(deploy, rfs, template, path, content):
    run = deploy({path: content}, template=template)
    assert run.status == 0, run.out + run.err
    assert rfs.changes[0].body == {"stack_name": "web", "template_body": content.decode()}
    assert deploy.record["sent"] == {"form": "template_body", "sha256": sha256(content), "size": len(content)}


def test_a_file_is_measured_in_bytes_and_staged_when_too_large(deploy, rfs, staging):
    content = (PRIVATE + "#" + "桶" * 18_000).encode()
    assert deploy({"big.tf": content}, template="big.tf").status == 0
    assert rfs.deployments[0].files == {"main.tf": content}


def test_a_directory_is_staged_once_under_its_digest(deploy, rfs, minio, staging):
    for _ in range(2):
        run = deploy(MODULAR, "--staging-bucket", f"obs://{staging}/rfs/")
        assert run.status == 0, run.out + run.err
    first, second = rfs.deployments
    assert first.files == {name: MODULAR[f"app/{name}"].encode() for name in ("main.tf", "m/main.tf")}
    assert first.variables == {"acl": ("vars_body", '"private"')}
    assert first.template == second.template
    assert keys_in(minio, staging) == [f"rfs/{sha256(first.template)}.zip"]
    assert deploy.record["sent"]["sha256"] == sha256(first.template)
    assert "Signature" not in json.dumps(deploy.record) + run.out + run.err


def test_a_planted_object_is_not_trusted(deploy, rfs, minio, staging):
    assert deploy(MODULAR, "--dry-run").status == 0
    assert keys_in(minio, staging) == []
    key = f"{deploy.record['sent']['sha256']}.zip"
    minio.client.put_object(Bucket=staging, Key=key, Body=zip_of({"main.tf": bucket("b")}))
    for more in ((), ("--dry-run",)):
        run = deploy({}, *more)
        assert (run.status, rfs.changes) == (2, [])
        assert "does not match its digest" in run.err


def test_nothing_is_staged_if_an_address_would_be_too_long(deploy, rfs, minio, staging, monkeypatch):
    real = Storage.presign

    def with_token(storage, address, *more):
        """MinIO takes no made-up token. The variables' address is the longer one."""
        return real(storage, address, *more).ljust(2049 if address.endswith(".tfvars") else 2048, "t")

    monkeypatch.setattr(Storage, "presign", with_token)
    files = {**MODULAR, "app/pem.tf": 'variable "pem" { sensitive = true }'}
    for more in ((), ("--dry-run",)):
        run = deploy(files, f"--var=pem={'c' * 60_000}", *more)
        assert (run.status, rfs.changes, keys_in(minio, staging)) == (2, [], [])
        assert "2,049 characters" in run.err and "security token" in run.err


def test_nothing_is_staged_for_a_stack_that_cannot_take_rollback(deploy, rfs, minio, staging):
    rfs.add_stack("web", "DEPLOYMENT_FAILED")
    assert (deploy(MODULAR, "--auto-rollback").status, keys_in(minio, staging)) == (2, [])


def test_an_empty_default_that_fails_its_validation_is_required(deploy, rfs):
    template = """
        variable "name" {
          default = ""
          validation {
            condition     = length(var.name) > 2
            error_message = "Give a name."
          }
        }
    """
    assert deploy({"app/main.tf": PRIVATE + template}).status == 1
    assert [(each["rule"], each["resource"]) for each in deploy.record["blocking"]] == [
        ("rfs-variable-missing", "var.name")
    ]
    assert (deploy({}, "--var", "name=").status, rfs.requests) == (2, [])
    assert deploy({}, "--var", "name=shop").status == 0
    assert rfs.deployments[0].variables == {"name": ("vars_structure", "shop")}


def test_a_value_is_recorded_as_an_assumption_and_not_sent(deploy, rfs):
    sources = """
        data "huaweicloud_vpc" "main" {}
        data "huaweicloud_csms_secret_version" "s" { secret_name = "s" }
        locals { word = data.huaweicloud_csms_secret_version.s.secret_text }
    """
    template = bucket("b", "data.huaweicloud_vpc.main.description") + sources
    assert deploy({"app/main.tf": template}).status == 1
    values = (
        'data.huaweicloud_vpc.main.description="private"',
        'data.huaweicloud_csms_secret_version.s.secret_text="hunter2-hunter2"',
    )
    run = deploy({}, *(f"--value={each}" for each in values))
    assert run.status == 0, run.out + run.err
    assumptions = deploy.record["assumptions"]
    assert (len(assumptions), assumptions["data.huaweicloud_vpc.main.description"]) == (2, '"private"')
    assert rfs.changes[0].body.keys() == {"stack_name", "template_body"}
    assert "hunter2" not in run.out + run.err + json.dumps(deploy.record)


def test_the_staging_bucket_must_be_in_the_region(deploy, rfs, minio, staging):
    run = deploy(MODULAR, "--region", "cn-south-1")
    assert (run.status, rfs.changes, keys_in(minio, staging)) == (2, [], [])
    assert "cn-north-4" in run.err


def test_a_missing_staging_bucket_is_explained(deploy, rfs):
    run = deploy(MODULAR)
    assert (run.status, rfs.requests) == (2, [])
    assert "--staging-bucket" in run.out


def test_a_zip_in_obs_goes_as_it_was_checked_even_if_it_is_replaced(deploy, rfs, minio, staging):
    checked = zip_of({"main.tf": PRIVATE, "README.md": "Hello"})
    source = minio.bucket({"app.zip": checked})

    def replace(request):
        minio.client.put_object(Bucket=source, Key="app.zip", Body=zip_of({"main.tf": bucket("b")}))

    rfs.faults["metadata"] = [replace]
    assert deploy({}, template=f"obs://{source}/app.zip").status == 0
    assert rfs.deployments[0].template == checked
    assert deploy.record["template_sha256"] == deploy.record["sent"]["sha256"] == sha256(checked)


def test_a_zip_that_rfs_might_read_differently_is_repacked(deploy, rfs, staging):
    packed = zip_of({"main.tf": PRIVATE, "outputs.tf": "", "old\\main.tf": bucket("public")})
    assert deploy({"app.zip": packed}, template="app.zip").status == 0
    assert rfs.deployments[0].files.keys() == {"main.tf", "outputs.tf"}


def test_a_zip_cannot_vouch_for_a_module_that_rfs_would_fetch(deploy, rfs, staging):
    source = "rf://rfs.cn-north-4.myhuaweicloud.com/private/0123/site?version==1.0.0"
    files = {
        "main.tf": f'module "m" {{\n  source = "{source}"\n}}\n',
        ".terraform/modules/modules.json": json.dumps(
            {"Modules": [{"Key": "m", "Source": source, "Dir": "m"}]}
        ),
        "m/main.tf": PRIVATE,
    }
    run = deploy({"app.zip": zip_of(files)}, template="app.zip")
    assert (run.status, rfs.changes) == (2, [])
    assert "RFS would not deploy the stack that was checked" in run.out


def changing_after(monkeypatch, step, folder, files):
    real = getattr(Pipeline, step)

    def changed(*arguments, **keywords):
        result = real(*arguments, **keywords)
        write(folder, files)
        return result

    monkeypatch.setattr(Pipeline, step, changed)


def test_a_file_changed_after_the_check_is_not_read_again(deploy, rfs, monkeypatch):
    changing_after(monkeypatch, "run", deploy.folder, {"app/main.tf": bucket("b")})
    assert deploy({"app/main.tf": PRIVATE}).status == 0
    assert rfs.deployments[0].template == PRIVATE.encode()


@pytest.mark.parametrize(
    ("step", "said"),
    [("compile_policies", "also have huaweicloud_obs_bucket.late"), ("run", "A file was added")],
)
def test_a_file_added_during_the_check_stops_the_deployment(deploy, rfs, monkeypatch, step, said):
    changing_after(monkeypatch, step, deploy.folder, {"app/late.tf": bucket("late")})
    run = deploy({"app/main.tf": PRIVATE})
    assert (run.status, rfs.requests) == (2, [])
    assert said in run.out


def test_a_workspace_is_refused_only_where_it_matters(deploy, rfs):
    depends = bucket("b", 'terraform.workspace == "prod" ? "private" : "public-read"')
    run = deploy({"app/main.tf": depends}, "--workspace", "prod")
    assert (run.status, rfs.requests) == (2, [])
    assert 'huaweicloud_obs_bucket.b would differ in "acl"' in run.out
    assert "only the default workspace" in run.out
    assert deploy({"app/main.tf": PRIVATE}, "--workspace", "prod").status == 0


def test_a_mapped_module_is_not_what_rfs_would_run(deploy, rfs):
    source = "rf://rfs.cn-north-4.myhuaweicloud.com/private/abc/site?version==1.0.0"
    files = {
        "app/main.tf": f'module "m" {{ source = "{source}" }}',
        "vendor/main.tf": PRIVATE,
        "policy-gate.toml": f'[modules.sources]\n"{source}" = "vendor"',
    }
    run = deploy(files)
    assert (run.status, rfs.requests) == (2, [])
    assert "[modules.sources]" in run.out
    assert deploy({"policy-gate.toml": '[modules]\nallow_missing = ["rf://*"]'}).status == 0


def test_ignoring_the_preflight_sends_nothing_unchecked(deploy, rfs):
    files = {"app/main.tf": bucket("b", 'file("acl.txt")'), "app/acl.txt": "private"}
    assert deploy(files).status == 1
    run = deploy(files, "--ignore", "rfs-banned-function")
    assert (run.status, rfs.requests) == (2, [])
    assert "would not deploy the stack that was checked" in run.out


def test_a_plan_is_refused(deploy, rfs):
    plan = {
        "format_version": "1.2",
        "terraform_version": "1.9.0",
        "planned_values": {},
        "resource_changes": [],
    }
    run = deploy({"plan.json": json.dumps(plan)}, template="plan.json")
    assert (run.status, rfs.requests) == (2, [])
    assert "A plan cannot be deployed" in run.out


def test_each_variable_is_sent_once_with_the_value_that_won(deploy, rfs, monkeypatch):
    monkeypatch.setenv("TF_VAR_ambient", "从环境")
    monkeypatch.setenv("TF_VAR_auto", "loses")
    monkeypatch.setenv("TF_VAR_undeclared", "stays here")
    typed = 'variable "ports" { type = list(number) }\nvariable "loose" { type = any }\n'
    files = {
        "app/main.tf": PRIVATE
        + typed
        + declare("ambient", "auto", "flag", "filed", "empty", "lines", "_odd"),
        "app/defaults.auto.tfvars": 'auto = { a = [1.5, null, true] }\nflag = "loses"\n',
        "prod.tfvars.json": '{"filed": "${x} $${y} %{z} \\"q\\"", "stray": 1}',
    }
    flags = ("flag=${wins}", "ports=[80, 443]", 'loose="a"', "empty=", "lines=a\nb", "_odd=x", "filed=loses")
    run = deploy(files, *(f"--var={each}" for each in flags), "--var-file", "prod.tfvars.json")
    assert run.status == 0, run.out + run.err
    assert rfs.deployments[0].variables == {
        "ambient": ("vars_structure", "从环境"),
        "flag": ("vars_structure", "${wins}"),
        "auto": ("vars_body", '{"a" = [1.5, null, true]}'),
        "filed": ("vars_body", '"$${x} $$${y} %%{z} \\"q\\""'),
        "ports": ("vars_body", "[80, 443]"),
        "loose": ("vars_body", '"a"'),
        "empty": ("vars_body", '""'),
        "lines": ("vars_body", '"a\\nb"'),
        "_odd": ("vars_body", '"x"'),
    }


def test_variables_spill_over_into_the_next_form(deploy, rfs, staging):
    given = {f"v{number:03}": "x" for number in range(101)}
    given |= {"a" * 33: "x", "long": "y" * 2049, "huge": "z" * 51_200}
    run = deploy({"app/main.tf": PRIVATE + declare(*given)}, *(f"--var={k}={v}" for k, v in given.items()))
    assert run.status == 0, run.out + run.err
    sent = rfs.deployments[0].variables
    assert {name: text.strip('"') for name, (_, text) in sent.items()} == given
    others = {name: form for name, (form, _) in sent.items() if form != "vars_structure"}
    assert others == {"v100": "vars_body", "a" * 33: "vars_body", "long": "vars_body", "huge": "vars_uri"}
    assert deploy.record["variables"] == {name: form for name, (form, _) in sent.items()}


def test_secrets_are_warned_of_and_never_shown(deploy, rfs, staging):
    secret, certificate = "hunter2-hunter2", "c" * 60_000
    declared = 'variable "word" { sensitive = true }\nvariable "pem" { sensitive = true }\n'

    def echo(request):
        return 400, {"error_code": "RF.10011001", "error_msg": f"{secret} in {request.body['vars_uri']}"}

    rfs.faults["create"] = [echo]
    run = deploy(
        {"app/main.tf": PRIVATE + declared}, f"--var=word={secret}", f"--var=pem={certificate}", "-v"
    )
    assert run.status == 2
    assert "in clear" in run.err and "var.pem, var.word" in run.err and "delete it afterwards" in run.err
    everything = run.out + run.err + json.dumps(deploy.record)
    digest = sha256(f'pem = "{certificate}"\n'.encode())
    for hidden in (secret, certificate[:50], digest, "Signature", "dummy-access-key", "dummy-secret-key"):
        assert hidden not in everything


def test_one_environment_of_a_configured_stack_must_be_chosen(deploy, rfs):
    config = """
        [[stacks]]
        path = "app"
        environments.dev.var_files = ["dev.tfvars"]
        environments.prod.var_files = ["prod.tfvars"]
    """
    files = {"policy-gate.toml": config, "dev.tfvars": "size = 1", "prod.tfvars": "size = 9"}
    run = deploy({**files, "app/main.tf": PRIVATE + declare("size")})
    assert (run.status, rfs.requests) == (2, [])
    assert "--environment" in run.out
    assert deploy({}, "--environment", "prod").status == 0
    assert rfs.deployments[0].variables == {"size": ("vars_body", "9")}
