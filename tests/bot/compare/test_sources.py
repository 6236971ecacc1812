"""An excuse ends with an edit to whatever its value comes from: another unit, a provider or a file."""

import pytest

from policy_gate.inputs.trees import FolderTree
from tests.support.cli import bucket, gate
from tests.support.clone import CONFIG, sorted_names
from tests.support.hcl_text import block

GIT = "git::https://git.example.test/store.git"
MAPPED = f'{CONFIG}exclude = ["vendor"]\n[modules.sources]\n"{GIT}" = "vendor/store"\n'
TAKES_ACL = 'variable "acl" {}\n' + bucket("b", "var.acl")
OUTPUT = 'output "acl" { value = "@" }\n'
SHALLOW = 'mock_outputs_merge_strategy_with_state = "shallow"'
PROVIDERS = "".join(
    block('provider "huaweicloud"', f'alias = "{name}"', f'region = "{name}"')
    for name in ("private", "public-read")
)


def source(ref):
    return block("terraform", f'source = "{GIT}?ref={ref}"')


def unit(text):
    return {"app/main.tf": TAKES_ACL, "app/terragrunt.hcl": text}


def depending(other, *lines, value="dependency.d.outputs.acl"):
    text = block('dependency "d"', 'config_path = "../d"', *lines) + f"inputs = {{ acl = {value} }}\n"
    return {**unit(text), "d/terragrunt.hcl": "", "d/main.tf": other}


def configured(*lines):
    return {"policy-gate.toml": "\n".join([f'{CONFIG}[[stacks]]\npath = "d"', *lines])}


def data(kind, *lines):
    return block(f'data "{kind}" "d"', *lines) + bucket("b", f"data.{kind}.d.id")


# Each `@` goes from private to public-read.
SEEN_BY_BOTH = {
    "mock": depending('output "other" { value = 1 }\n', SHALLOW, 'mock_outputs = { acl = "@" }'),
    "deep mock": depending(
        'output "o" { value = { a = 1 } }\n',
        SHALLOW.replace("shallow", "deep_map_only"),
        'mock_outputs = { o = { acl = "@" } }',
        value='lookup(dependency.d.outputs.o, "acl", "private")',
    ),
    "mock by name": depending(
        "", 'mock_outputs = { acl = run_cmd("echo", "@") }', value="dependency.d.mock_outputs.acl"
    ),
    "unknown switch": depending(OUTPUT, 'enabled = run_cmd("x") == "y"'),
    "workspace": depending('output "acl" { value = terraform.workspace == "prod" ? "@" : "private" }\n')
    | configured('workspace = "prod"'),
    "environment": depending('variable "a" {}\noutput "acl" { value = var.a }\n')
    | configured(*(f'environments.{name}.var_files = ["{name}.tfvars"]' for name in ("dev", "prod")))
    | {"dev.tfvars": 'a = "private"', "prod.tfvars": 'a = "@"'},
    "keys": depending(
        'variable "a" {}\nvariable "b" {}\n'
        'output "o" { value = { for i, k in "@" == "private" ? ["x", "y"] : ["y", "x"] : '
        "k => [var.a, var.b][i] } }\n",
        value="dependency.d.outputs.o.x",
    ),
    "provider": {"main.tf": PROVIDERS + data("huaweicloud_vpc", "provider = huaweicloud.@")},
    "provider's region": {
        "main.tf": block('provider "huaweicloud"', 'region = "@"') + data("huaweicloud_vpc")
    },
    "local file": {
        "app/main.tf": data("local_file", 'filename = "${path.module}/../a.json"'),
        "a.json": '{"acl": "@"}',
    },
    "script": {
        "main.tf": data("external", 'program = ["sh", "-c", "./a.sh x"]', 'working_dir = "bin"'),
        "bin/a.sh": "set -e\necho @\n",
    },
    "sops": unit('inputs = yamldecode(sops_decrypt_file("a.yaml"))') | {"app/a.yaml": "a: b\nacl: @\n"},
}
MAY_BE_SECRET = {
    "one line": unit('inputs = { acl = run_cmd("cat", "a.txt") }') | {"app/a.txt": "@\n"},
    "sensitive file": {"main.tf": data("local_sensitive_file", 'filename = "a"'), "a": "a\n@\n"},
    "password in a file": {"main.tf": data("local_file", 'filename = "a"'), "a": '{"password": "@"}'},
    "provider's key": {"main.tf": block('provider "vault"', 'token = "@"') + data("vault_thing")},
    "sensitive output": depending(block('output "acl"', 'value = "@"', "sensitive = true"))
    | configured('workspace = "prod"'),
    "missing module": unit(depending("")["app/terragrunt.hcl"])
    | {
        "policy-gate.toml": f'{CONFIG}[modules]\nallow_missing = ["{GIT}*"]\n',
        "d/terragrunt.hcl": source("v1") + 'inputs = { a = file("../a.txt") }',
        "a.txt": "@",
    },
}


def filled(files, acl):
    return {name: text.replace("@", acl) for name, text in files.items()}


def baseline(clone):
    return gate("check", "-r", "-f", "baseline", cwd=clone.folder).out


@pytest.mark.parametrize("name", [*SEEN_BY_BOTH, *MAY_BE_SECRET])
def test_an_edit_is_new_and_a_remark_is_not(clone, tmp_path, name):
    files = (SEEN_BY_BOTH | MAY_BE_SECRET)[name]
    base = filled(files, "private")
    (tmp_path / "baseline.json").write_text(written := baseline(clone.start(base)))
    clone.commit({path: f"# A remark\n{text}" for path, text in base.items() if path.endswith("main.tf")})
    assert sorted_names(clone.review()) == {"existing": ["b"]}
    clone.commit(filled(files, "public-read"))
    assert sorted_names(clone.review()) == {"new": ["b"]}
    if name in MAY_BE_SECRET:
        assert baseline(clone) == written
    else:
        assert gate("check", "-r", "--baseline", tmp_path / "baseline.json", cwd=clone.folder).status == 1


def test_another_outputs_mock_and_value_are_no_edit(clone):
    other = 'variable "a" {}\noutput "acl" { value = var.a }\noutput "other" { value = "@" }\n'
    files = depending(other, 'mock_outputs = { other = "@" }')
    clone.propose(filled(files, "private"), filled(files, "public-read"))
    assert sorted_names(clone.review()) == {"existing": ["b"]}


@pytest.mark.parametrize(
    ("text", "path", "status"),
    [
        ('inputs = { acl = file("../a.txt") }', "a.txt", 2),
        ('inputs = { path = "../a.txt" }', "a.txt", 2),
        ("", "app/terraform.tfvars", 2),
        ("", "app/files/a.txt", 2),
        (depending("")["app/terragrunt.hcl"], "d/main.tf", 2),
        ("", "d/main.tf", 0),
        ("", "a.txt", 0),
    ],
)
def test_a_unit_whose_module_is_missing_is_affected_by_what_it_might_read(clone, text, path, status):
    base = {
        "app/terragrunt.hcl": source("v1") + text,
        "d/terragrunt.hcl": "",
        "d/main.tf": OUTPUT,
        "a.txt": "",
    }
    assert clone.propose(base, {path: "# Edited\n" + OUTPUT}).review().status == status


def test_a_dependency_is_not_judged_by_its_earlier_versions_code(clone):
    base = depending("") | {"policy-gate.toml": MAPPED, "d/terragrunt.hcl": source("v1")}
    base["vendor/store/outputs.tf"] = OUTPUT.replace("@", "private")
    run = clone.propose(base, {"d/terragrunt.hcl": source("v2")}).review("app")
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"]})


@pytest.mark.parametrize(("ref", "status"), [("v1", 0), ("v2", 2)])
def test_a_new_stack_is_not_judged_by_another_versions_code_and_a_readme_is_no_code(clone, ref, status):
    base = {"policy-gate.toml": MAPPED, "old/terragrunt.hcl": source("v1")}
    base["vendor/store/main.tf"] = bucket("b", '"private"')
    change = {"new/terragrunt.hcl": source(ref), "vendor/store/README.md": "Updated"}
    assert clone.propose(base, change).review().status == status


@pytest.mark.parametrize(
    ("other", "before", "after", "status"),
    [("v1", "v1", "v1", 0), ("v1", "v2", "v2", 2), (None, "v1", "v2", 2), (None, "v2", "v2", 0)],
)
def test_nor_is_a_stack_that_is_no_longer_excluded(clone, other, before, after, status):
    base = {"policy-gate.toml": MAPPED.replace('["vendor"]', '["vendor", "old"]')}
    base |= {"app/terragrunt.hcl": source(other)} if other else {"app/main.tf": ""}
    base |= {"old/terragrunt.hcl": source(before), "vendor/store/main.tf": bucket("b", '"private"')}
    change = {"policy-gate.toml": MAPPED, "old/terragrunt.hcl": source(after)}
    assert clone.propose(base, change).review().status == status


@pytest.mark.parametrize(("ref", "status"), [("v1", 0), ("v2", 2)])
def test_nor_is_a_new_environment(clone, ref, status):
    main = 'variable "ref" { default = "v1" }\n' + block('module "m"', f'source = "{GIT}?ref=${{var.ref}}"')
    base = {"policy-gate.toml": MAPPED, "app/main.tf": main, "prod.tfvars": f'ref = "{ref}"'}
    base["vendor/store/main.tf"] = bucket("b", '"private"')
    added = '[[stacks]]\npath = "app"\nenvironments.prod.var_files = ["prod.tfvars"]\n'
    assert clone.propose(base, {"policy-gate.toml": MAPPED + added}).review().status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (block("include", 'path = "../dev/terragrunt.hcl"'), 1),
        ('inputs = read_terragrunt_config("../dev/terragrunt.hcl").inputs', 1),
        (block("include", 'path = "../shared/common.hcl"'), 1),
        (block("include", 'path = find_in_parent_folders("common.hcl")'), 0),
    ],
)
def test_one_units_waiver_is_new_for_another_that_comes_to_read_it(clone, text, status):
    waived = 'inputs = {\n  acl = "public-read" # policy-gate:waive * The website\n}\n'
    base = {"dev/main.tf": TAKES_ACL, "dev/terragrunt.hcl": waived, "shared/common.hcl": waived}
    base["common.hcl"] = waived
    run = clone.propose(base, {"prod/main.tf": TAKES_ACL, "prod/terragrunt.hcl": text}).review()
    assert run.status == status


@pytest.mark.parametrize(
    ("folder", "settings", "status"),
    [("modules/site", "", 0), ("dev", "", 1), ("dev", 'terraform {\n  backend "local" {}\n}\n', 1)],
)
def test_a_root_modules_waiver_is_new_for_a_stack_that_comes_to_call_it(clone, folder, settings, status):
    base = {f"{folder}/main.tf": settings + "# policy-gate:waive * The website\n" + bucket("b")}
    call = block('module "d"', f'source = "../{folder}"')
    assert clone.propose(base, {"prod/main.tf": call}).review().status == status


def test_a_text_that_names_no_file_is_never_asked_about(clone, monkeypatch):
    asked, kind = [], FolderTree.kind
    monkeypatch.setattr(FolderTree, "kind", lambda tree, path: asked.append(path) or kind(tree, path))
    main = data("external", 'program = ["a.sh"]', 'query = { password = "hunter2hunter2" }')
    baseline(clone.start({"main.tf": main, "a.sh": ""}))
    assert "a.sh" in asked
    assert "hunter2hunter2" not in asked
