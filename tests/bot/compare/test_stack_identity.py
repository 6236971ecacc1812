"""Which folders are stacks, and when a new one is an old one that has moved."""

import pytest

from tests.support.cli import bucket, gate
from tests.support.clone import CONFIG, sorted_names
from tests.support.hcl_text import block

TOML = "policy-gate.toml"
PUBLIC = bucket("b") + "# A line\n" * 30
TAKES_ACL = 'variable "acl" {}\n' + bucket("b", "var.acl")
UNIT = block("include", 'path = find_in_parent_folders("root.hcl")')


def backend(kind, *lines):
    return block("terraform", block(f'backend "{kind}"', *lines))


def s3(key, name="state"):
    return backend("s3", f'bucket = "{name}"', f'key = "{key}"')


def cloud(name):
    return block("terraform", block("cloud", 'organization = "o"', block("workspaces", f'name = "{name}"')))


def moving(clone, before, after, rest=()):
    return clone.propose({**before, **dict(rest)}, dict.fromkeys(before) | after).review()


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (s3("dev"), s3("dev"), 0),
        (backend("local"), backend("local"), 0),
        (s3("dev"), s3("prod"), 1),
        (s3("k", "dev"), s3("k", "prod"), 1),
        (cloud("dev"), cloud("prod"), 1),
        ("", s3("prod"), 1),
        (backend("s3"), backend("s3"), 1),
        (backend("local", 'path = "../state"'), backend("local", 'path = "../state"'), 1),
    ],
)
def test_a_stack_has_moved_only_if_it_keeps_its_state(clone, before, after, status):
    run = moving(clone, {"dev/app/main.tf": before + PUBLIC}, {"prod/app/main.tf": after + PUBLIC})
    assert run.status == status


@pytest.mark.parametrize(
    ("config", "status"),
    [
        ('key = "fixed", bucket = "state"', 0),
        ('key = "fixed"', 1),
        ('key = path_relative_to_include(), bucket = "state"', 1),
        ('key = "${run_cmd("x")}/${path_relative_to_include()}", bucket = "state"', 1),
        ('key = "fixed", bucket = run_cmd("x", path_relative_to_include())', 1),
    ],
)
def test_so_has_a_unit(clone, config, status):
    root = {"root.hcl": block("remote_state", 'backend = "s3"', f"config = {{ {config} }}")}
    dev, prod = ({f"{at}/terragrunt.hcl": UNIT, f"{at}/main.tf": PUBLIC} for at in ("dev", "prod"))
    assert moving(clone, dev, prod, root).status == status


@pytest.mark.parametrize("config", ['[[stacks]]\npath = "dev"\nname = "shop"', 'exclude = ["prod"]'])
def test_neither_a_name_nor_an_exclude_hides_another_state(clone, config):
    before, after = ({f"{at}/main.tf": s3(at) + PUBLIC} for at in ("dev", "prod"))
    found = sorted_names(moving(clone, before, after, {TOML: CONFIG + config}))
    assert found.keys() == {"new", "fixed"}


def test_stacks_that_are_alike_are_told_apart_by_their_states(clone):
    def files(**keys):
        alike = {f"{at}/{name}.tf": f"# {name}\n" for at in keys for name in "xy"}
        return alike | {f"{at}/main.tf": s3(key) + PUBLIC for at, key in keys.items()}

    assert moving(clone, files(a="1", b="2"), files(c="2", d="1")).status == 0


def link(clone, path, target):
    (clone.folder / path).parent.mkdir(parents=True, exist_ok=True)
    (clone.folder / path).symlink_to(target)


@pytest.mark.parametrize("exclude", ["[]", '["common"]'])
@pytest.mark.parametrize(
    ("path", "target", "stack"),
    [
        ("prod/app/terragrunt.hcl", "../../common/app/terragrunt.hcl", "prod/app"),
        ("prod/app", "../common/app", "prod/app"),
        ("prod/eu", "../common", "prod/eu/app"),
    ],
)
def test_a_unit_behind_a_link_is_read_from_the_links_place(clone, path, target, stack, exclude):
    base = {
        TOML: f"{CONFIG}exclude = {exclude}\n",
        "other/main.tf": "",
        "module/main.tf": TAKES_ACL,
        "common/app/terragrunt.hcl": UNIT + block("terraform", 'source = "${get_repo_root()}/module"'),
        "common/root.hcl": 'inputs = { acl = get_path_from_repo_root() == "common/app" ? "private" : "@" }',
    }
    base["prod/root.hcl"] = base["common/root.hcl"] = base["common/root.hcl"].replace("@", "public")
    clone.start(base)
    link(clone, path, target)
    link(clone, "common/loop", "..")
    clone.commit({})
    assert [each["stack"] for each in clone.review().report["change"]["new"]] == [stack]

    clone.git("branch", "--force", "main", "HEAD")
    clone.commit({"module/main.tf": f"# A remark\n{TAKES_ACL}"})
    assert sorted_names(clone.review()) == {"existing": ["b"]}


@pytest.mark.parametrize(("target", "listed"), [("old/app", ["prod"]), ("app", [])])
def test_a_link_to_templates_that_no_stack_reads_is_listed(clone, target, listed):
    clone.start({TOML: f'{CONFIG}exclude = ["old"]\n', "old/app/main.tf": PUBLIC, "app/main.tf": ""})
    link(clone, "prod", target)
    clone.commit({})
    assert [each["file"] for each in clone.review().report["change"]["unchecked"]] == listed


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (s3("dev"), s3("prod"), 1),
        (s3("k", "dev"), s3("k", "prod"), 1),
        (s3("dev"), backend("s3"), 1),
        (cloud("dev"), cloud("prod"), 1),
        ("", s3("prod"), 1),
        ("", backend("local", 'path = "./terraform.tfstate"'), 0),
        (s3("dev"), s3("dev").replace("key =", "encrypt = true\nkey ="), 0),
        (backend("s3"), backend("s3", "encrypt = true"), 0),
    ],
)
def test_another_state_in_the_same_folder_is_another_stack(clone, before, after, status):
    run = clone.propose({"app/main.tf": before + PUBLIC}, {"app/main.tf": after + PUBLIC}).review()
    assert (run.status, "another state" in str(run.report["warnings"])) == (status, bool(status))


@pytest.mark.parametrize(("stage", "status"), [("dev", 0), ("prod", 1)])
def test_the_known_part_of_a_key_counts(clone, stage, status):
    def root(stage, remark=""):
        config = f'config = {{ key = "${{get_env("ACCOUNT")}}/{stage}" }}'
        return {"root.hcl": remark + block("remote_state", 'backend = "s3"', config)}

    base = {**root("dev"), "app/terragrunt.hcl": UNIT, "app/main.tf": PUBLIC}
    assert clone.propose(base, root(stage, "# Edited\n")).review().status == status


def test_a_baseline_carries_findings_through_a_migration(clone):
    clone.start({"app/main.tf": PUBLIC})
    gate("check", "-r", "-o", "baseline=.git/old.json", cwd=clone.folder)
    clone.commit({"app/main.tf": s3("prod") + PUBLIC})
    assert clone.review("--baseline", ".git/old.json").status == 0


@pytest.mark.parametrize(("own", "status"), [(PUBLIC, 0), (bucket("b", '"private"'), 1)])
def test_a_stack_that_takes_anothers_folder_has_only_its_own_findings(clone, own, status):
    before = {"app/main.tf": s3("old") + PUBLIC, "v2/main.tf": s3("v2") + own}
    assert moving(clone, before, {"app/main.tf": s3("v2") + PUBLIC}).status == status


@pytest.mark.parametrize(("before", "status"), [("", 1), ('workspace = "dev"', 1), ('workspace = "prod"', 0)])
def test_another_workspace_is_another_state(clone, before, status):
    entry = f'{CONFIG}[[stacks]]\npath = "app"\n'
    after = {TOML: f'{entry}workspace = "prod"\nregion = "eu-west-101"'}
    assert clone.propose({TOML: entry + before, "app/main.tf": PUBLIC}, after).review().status == status


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ('workspace = "dev"\nvar_files = ["same.tfvars"]', 0),
        ('var_files = ["dev.tfvars"]', 1),
        ('workspace = "dev"\nvar_files = ["prod.tfvars"]', 1),
    ],
)
def test_so_is_what_an_edited_entry_leads_to(clone, after, status):
    entry = f'{CONFIG}[[stacks]]\npath = "app"\n'
    base = {
        TOML: f'{entry}workspace = "dev"\nvar_files = ["dev.tfvars"]',
        "app/main.tf": 'variable "env" {}\n' + s3("${var.env}") + PUBLIC,
        **{f"{name}.tfvars": f'env = "{name.replace("same", "dev")}"' for name in ("dev", "same", "prod")},
    }
    assert clone.propose(base, {TOML: entry + after}).review().status == status


def named(path, name="shop"):
    return f'[[stacks]]\npath = "{path}"\nname = "{name}"\n'


@pytest.mark.parametrize(
    ("after", "status"),
    [
        ({"a/main.tf": "", "shop/main.tf": bucket("b")}, 2),
        ({TOML: CONFIG + named("a") + named("c")}, 2),
        ({"a/main.tf": None, "shop/main.tf": s3("other") + bucket("b")}, 1),
    ],
)
def test_a_stack_cannot_take_anothers_findings_by_its_name(clone, after, status):
    before = {TOML: CONFIG + named("a"), "a/main.tf": PUBLIC, "c/main.tf": ""}
    assert clone.propose(before, after).review().status == status


def test_a_change_to_the_config_alone_can_part_two_names(clone):
    before = {TOML: CONFIG + named("a"), "a/main.tf": "", "shop/main.tf": ""}
    assert clone.propose(before, {TOML: CONFIG + named("a", "app")}).review().status == 0


@pytest.mark.parametrize(("to", "status"), [("modules/c", 0), ("prod", 1)])
def test_a_module_that_nothing_called_was_no_deployment(clone, to, status):
    assert moving(clone, {"modules/b/main.tf": PUBLIC}, {f"{to}/main.tf": PUBLIC}).status == status


def test_nor_until_it_becomes_a_unit(clone):
    assert clone.propose({"modules/b/main.tf": PUBLIC}, {"modules/b/terragrunt.hcl": ""}).review().status == 1
