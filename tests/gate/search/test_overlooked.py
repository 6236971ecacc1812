"""What looks as if it counted, and was not read, is named."""

import pytest

from policy_gate.archives.zips import write_zip
from tests.support.cli import bucket, write
from tests.support.project import notes

STACK = {"main.tf": 'variable "acl" { default = "private" }\n' + bucket("b", "var.acl")}


def messages(run):
    return [each["message"] for each in run.report["warnings"]]


@pytest.mark.parametrize("search", [[], ["-r"]])
@pytest.mark.parametrize(
    "name",
    [
        *("envs/prod.tfvars", "prod.tfvars.json", "envs/terraform.tfvars", "Terraform.tfvars"),
        *("more.TF", "more.tf.txt", "more.tfjson", "terraform.tfvar", "a.auto.TFVARS"),
        *("envs/policy-gate.toml", "a.tfcomponent.hcl", "a.tfdeploy.hcl", "old/a.tfstack.hcl"),
    ],
)
def test_a_file_that_is_not_read_is_named(project, name, search):
    run = project.check({**STACK, name: ""}, *search)
    [message] = messages(run)
    assert (run.status, name in message) == (0, True)


@pytest.mark.parametrize("search", [[], ["-r"]])
def test_files_that_are_read_or_plainly_not_meant_get_no_note(project, search):
    unmeant = ("main.tf.bak", "terraform.tfvars.example", "._main.tf", ".terraform/modules/a/b.tfvars")
    read = ("terraform.tfvars", "a.auto.tfvars", "envs/dev.tfvars", "policy-gate.toml")
    files = {**STACK, **dict.fromkeys((*unmeant, *read, "old/a.tfvars", "backend.tfvars"), "")}
    flags = ("--var-file", "envs/dev.tfvars", "--exclude", "old", "--exclude", "backend.tfvars")
    assert messages(project.check(files, *search, *flags)) == []


def test_many_variable_files_share_one_note(project):
    run = project.check({**STACK, **{f"envs/{number:03}.tfvars": "" for number in range(200)}})
    [message] = messages(run)
    assert message.endswith("envs/009.tfvars, and 190 more")
    assert "--var-file" in notes(run)


def test_a_file_of_another_shard_or_environment_counts_as_given(project):
    config = """
        [[stacks]]
        path = "."
        environments = { dev = { var_files = ["dev.tfvars"] }, prod = { var_files = ["prod.tfvars"] } }
    """
    files = {**STACK, "policy-gate.toml": config, "dev.tfvars": "", "prod.tfvars": "", "lost.tfvars": ""}
    for flags in (["--environment", "dev"], ["-r", "--shard", "1/2"]):
        [message] = messages(project.check(files, *flags))
        assert "file lost.tfvars," in message
    assert messages(project.check({}, "-r", "--shard", "2/2")) == []


def test_the_configuration_of_a_named_stack_is_noted_unless_it_is_the_one_in_use(project):
    files = {"envs/prod/main.tf": STACK["main.tf"], "envs/policy-gate.toml": ""}
    assert messages(project.check(files, "envs/prod")) == ["envs/policy-gate.toml was not read"]
    assert messages(project.check({}, "envs/prod", "--config", "envs/policy-gate.toml")) == []
    assert messages(project.check({}, cwd="envs/prod")) == []


def test_stacks_below_the_checked_one_are_named_without_their_files(project):
    files = {
        "main.tf": 'module "m" { source = "./m" }',
        **dict.fromkeys(("m/main.tf", "other/main.tf", "other/envs/a.tfvars", "rules/a_test.tf"), ""),
    }
    assert messages(project.check(files)) == [
        "The templates in other were not checked, since no checked stack calls them"
    ]


def test_a_link_to_templates_that_the_search_does_not_reach_is_named(project):
    write(project.folder, {"live/a/main.tf": "", "far/b/main.tf": bucket("b"), "docs/a.md": ""})
    for name, target in {"far": "../far", "near": "a", "docs": "../docs", "loop": "loop"}.items():
        (project.folder / "live" / name).symlink_to(target)
    assert messages(project.check({}, "-r", "live")) == [
        "The link live/far leads to a folder that was not searched"
    ]


def test_a_variable_file_in_a_zip_is_named(project):
    files = {"main.tf": STACK["main.tf"].encode(), "terraform.tfvars": b"", "envs/prod.tfvars": b""}
    [message] = messages(project.check({"a.zip": write_zip(files)}, "a.zip"))
    assert message.endswith("of the zip: envs/prod.tfvars")


def test_a_template_in_a_zip_that_is_not_read_is_named(project):
    files = dict.fromkeys(
        ["main.tf", "prod/main.tf", "b.TF", "__MACOSX/._main.tf"], STACK["main.tf"].encode()
    )
    [message] = messages(project.check({"a.zip": write_zip(files)}, "a.zip"))
    assert message.endswith("were not checked: b.TF, prod/main.tf")


@pytest.mark.parametrize("arguments", [[], ["-r"], ["main.tofu"]])
def test_tofu_files_alone_are_a_stack(project, arguments):
    assert project.check({"main.tofu": bucket("b")}, *arguments).status == 1
    run = project.check({}, *arguments, "--target", "rfs")
    assert "rfs-file-type" in {finding["rule"] for finding in run.findings}


@pytest.mark.parametrize(("default", "is_named"), [('default = "public-read"', True), ("", False)])
def test_linked_files_that_could_be_deployed_where_they_lie_are_named(project, default, is_named):
    template = f'variable "acl" {{ {default} }}\n' + bucket("b", "var.acl")
    write(project.folder, {"dev/main.tf": template, "prod/terraform.tfvars": 'acl = "private"'})
    (project.folder / "prod/main.tf").symlink_to("../dev/main.tf")
    assert ("dev was checked only as part of" in notes(project.check({}, "-r"))) == is_named
    assert messages(project.check({}, "-r", "--exclude", "dev")) == []


@pytest.mark.parametrize("has_source", [True, False])
def test_an_included_unit_with_a_source_is_named(project, has_source):
    source = 'terraform {\n source = "${get_repo_root()}/app"\n}\n'
    child = 'include {\n path = "../terragrunt.hcl"\n}\ninputs = { acl = "private" }\n'
    files = {
        "app/main.tf": STACK["main.tf"],
        "live/terragrunt.hcl": source * has_source + 'inputs = { acl = "public-read" }',
        "live/eu/terragrunt.hcl": child + source * (not has_source),
    }
    assert ("live was checked only as part of" in notes(project.check(files, "-r"))) == has_source
    listed = project.check({"policy-gate.toml": '[[stacks]]\npath = "live"\n' * has_source}, "-r")
    assert (listed.status, messages(listed)) == (int(has_source), [])


def test_an_entry_whose_folder_has_moved_is_named(project):
    config = '[[stacks]]\npath = "a"\nvar_files = ["s/a/p.tfvars"]\n[[stacks]]\npath = "plan.json"'
    run = project.check(
        {"policy-gate.toml": config, "s/a/main.tf": STACK["main.tf"], "s/a/p.tfvars": ""}, "s/a"
    )
    assert messages(run) == ["a is under [[stacks]], but is not there, so no stack got its variables"]


def test_resources_that_no_unit_creates_are_named(project):
    off = bucket("off", '"public-read"').replace("{", "{\n  count = 0", 1)
    files = {"m/main.tf": STACK["main.tf"] + off, "u/terragrunt.hcl": 'terraform { source = "../m" }'}
    [message] = messages(project.check(files, "-r"))
    assert message.endswith("m (huaweicloud_obs_bucket.off)")


@pytest.mark.parametrize(("link", "target"), [("prod/app", "../dev/app"), ("prod", "dev")])
def test_a_unit_behind_a_link_is_not_taken_for_its_target(project, monkeypatch, link, target):
    write(project.folder, {"dev/app/main.tf": STACK["main.tf"], "dev/app/terragrunt.hcl": ""})
    (project.folder / link).parent.mkdir(exist_ok=True)
    (project.folder / link).symlink_to(target)
    assert messages(project.check({}, "-r")) == [f"The link {link} leads to a folder that was not searched"]
    assert [project.check({}, name).status for name in ("dev/app", "prod/app")] == [0, 2]
    monkeypatch.setenv("PWD", str(project.folder / "prod/app"))
    [error] = project.check({}, cwd="prod/app").report["errors"]
    assert "reached by a symbolic link" in error["message"]


@pytest.mark.parametrize(
    ("arguments", "further", "status", "is_noted"),
    [(["s"], {}, 0, True), (["-r"], {}, 1, False), (["-r"], {"s/more.tf": ""}, 1, True), ([], {}, 1, False)],
)
def test_an_entry_for_a_file_is_named_if_its_folder_goes_without_it(
    project, arguments, further, status, is_noted
):
    config = '[[stacks]]\npath = "s/main.tf"\nvar_files = ["p.tfvars"]\n'
    files = {"s/main.tf": STACK["main.tf"], "p.tfvars": 'acl = "public-read"', "policy-gate.toml": config}
    run = project.check(files | further, *arguments)
    assert (run.status, "s/main.tf is under [[stacks]], but its folder" in notes(run)) == (status, is_noted)


UNEVEN = {
    **{f"{name}/main.tf": STACK["main.tf"] for name in ("shop", "pay")},
    "policy-gate.toml": """
        stacks = [
            { path = "shop", environments.prod = {} },
            { path = "pay", environments.production = {} },
        ]
    """,
}


@pytest.mark.parametrize("search", [[], ["-r"]])
def test_a_named_stack_that_lacks_the_environment_is_an_error(project, search):
    run = project.check(UNEVEN, "shop", "pay", "--environment", "prod", *search)
    verdicts = {each["name"]: each["verdict"] for each in run.report["stacks"]}
    assert (run.status, verdicts) == (2, {"shop:prod": "pass", "pay": "error"})
    assert "production" in run.report["errors"][0]["hint"]


@pytest.mark.parametrize("search", [[], ["-r"], ["-r", "."]])
def test_a_found_stack_that_lacks_the_environment_is_named(project, search):
    run = project.check(UNEVEN, "--environment", "prod", *search)
    [message] = messages(run)
    assert (run.status, message.startswith("The stack pay was not checked")) == (0, True)


def test_an_environment_does_not_hide_a_folder_without_an_entry(project):
    assert "templates in new" in notes(project.check({**UNEVEN, "new/main.tf": ""}, "--environment", "prod"))


def test_an_entry_outside_the_configs_folder_is_named(project):
    files = {"a/main.tf": "", "b/main.tf": "", "a/policy-gate.toml": 'stacks = [{ path = "../b" }]'}
    assert "../b is under [[stacks]], but was not checked" in notes(project.check(files, cwd="a"))


def test_a_template_within_a_resource_is_named(project):
    resources = """
        variable "uri" {}
        resource "huaweicloud_rfs_stack" "empty" { name = "a" }
        resource "huaweicloud_rf_stack" "old" { template_body = "locals {}" }
        resource "huaweicloud_rfs_stack_set" "set" { template_uri = var.uri }
    """
    said = "The templates in huaweicloud_rf_stack.old, huaweicloud_rfs_stack_set.set were not checked"
    assert said in messages(project.check({"main.tf": resources}))


@pytest.mark.parametrize(
    ("member", "named", "is_noted"),
    [("main.tf", [], True), ("main.tf", ["a.zip"], False), ("a.py", [], False)],
)
def test_a_search_names_a_zip_of_templates_that_it_leaves(project, member, named, is_noted):
    files = {**STACK, "a.zip": write_zip({member: b'resource "a_b" "c" {}'}), "broken.zip": "PK"}
    run = project.check(files, "-r", ".", *named)
    assert (run.status, messages(run)) == (
        0,
        ["The zip a.zip holds templates, and was not checked"] * is_noted,
    )
