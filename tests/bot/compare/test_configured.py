"""What the config names is checked or is an error, and its excuses go no further than at the base."""

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.clone import CONFIG, sorted_names
from tests.support.excuses import ingress

TOML = "policy-gate.toml"
PUBLIC, PRIVATE = bucket("b"), bucket("b", '"private"')
BY_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("b", "var.acl")
BY_WORKSPACE = bucket("b", 'terraform.workspace == "prod" ? "public-read" : "private"')
IN_DEFAULT = BY_WORKSPACE.replace("prod", "default")


def entry(path, rest=""):
    return f'[[stacks]]\npath = "{path}"\n{rest}\n'


def said(run, kind="warnings"):
    return "\n".join(each["message"] for each in run.report[kind])


@pytest.mark.parametrize(("stack", "status"), [("dev", 1), ("*", 0), ("other", 0)])
def test_a_waiver_does_not_follow_a_stack_to_another_name(clone, stack, status):
    waiver = f'[[waivers]]\nrule = "*"\naddress = "*"\nreason = "Why"\nstack = "{stack}"\n'
    clone.propose(
        {TOML: CONFIG + waiver, "dev/main.tf": PUBLIC}, {"dev/main.tf": None, "prod/main.tf": PUBLIC}
    )
    assert clone.review().status == status


@pytest.mark.parametrize("path", ["out/plan.json", "shpo", "shop/vars"])
def test_a_configured_stack_that_is_missing_is_an_error_until_the_config_alone_drops_it(clone, path):
    base = {TOML: CONFIG + entry(path), "shop/main.tf": PRIVATE, "shop/vars/a.tfvars": ""}
    clone.propose(base, {"README": "x"})
    assert clone.review().status == 2
    clone.commit({TOML: CONFIG})
    assert clone.review().status == 2
    clone.commit({"README": None})
    run = clone.review()
    assert run.status == 0
    assert path in said(run)


def test_to_remove_a_stack_and_keep_its_entry_gets_a_note(clone):
    clone.propose({TOML: CONFIG + entry("a"), "a/main.tf": PUBLIC, "b/main.tf": PRIVATE}, {"a/main.tf": None})
    run = clone.review()
    assert run.status == 0
    assert "still names" in said(run)


@pytest.mark.parametrize(
    "added", [entry("shop", 'var_files = ["job.tfvars"]'), entry("out/plan.json"), entry("shpo")]
)
def test_a_new_entry_that_cannot_be_checked_must_come_alone(clone, added):
    clone.propose({".gitignore": "job.tfvars", "shop/main.tf": BY_VARIABLE}, {TOML: CONFIG + added})
    write(clone.folder, {"job.tfvars": 'acl = "public-read"'})
    run = clone.review()
    assert run.status == 0
    assert "not committed" in said(run)
    clone.commit({"README": "x"})
    run = clone.review()
    assert run.status == 2
    assert "not committed" in said(run, "errors")


def test_a_new_environment_is_checked_with_those_of_its_files_that_are_committed(clone):
    added = entry("shop", '[stacks.environments.prod]\nvar_files = ["prod.tfvars", "job.tfvars"]')
    clone.propose({"shop/main.tf": BY_VARIABLE, "prod.tfvars": 'acl = "public-read"'}, {TOML: CONFIG + added})
    assert clone.review().status == 1


@pytest.mark.parametrize(
    ("before", "after", "template"),
    [
        ('exclude = ["shop"]\n', entry("shop"), PUBLIC),
        ('exclude = ["shop"]\n', "", PUBLIC),
        ("", 'workspace = "prod"\n', BY_WORKSPACE),
        (entry("shop"), 'workspace = "prod"\n' + entry("shop"), BY_WORKSPACE),
        (entry("shop", 'workspace = "dev"'), "", IN_DEFAULT),
        (entry("shop", 'environments.dev.workspace = "dev"'), "", IN_DEFAULT),
    ],
)
def test_what_the_changes_config_adds_is_checked(clone, before, after, template):
    base = {TOML: CONFIG + before, "shop/main.tf": template, "other/main.tf": PRIVATE}
    run = clone.propose(base, {TOML: CONFIG + after}).review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"]})


def test_dropping_an_entry_makes_no_old_finding_new_and_no_module_a_stack(clone):
    call = 'module "m" {\n  source = "../m"\n  acl = "private"\n}\n'
    entries = entry("shop", 'region = "eu-west-101"') + entry("m", 'workspace = "dev"')
    base = {TOML: CONFIG + entries, "shop/main.tf": PUBLIC + call}
    base["m/main.tf"] = BY_VARIABLE.replace("private", "public")
    assert clone.propose(base, {TOML: CONFIG}).review().status == 0


def test_a_stack_that_moves_away_from_its_entry_is_checked_without_it_too(clone):
    base = {TOML: CONFIG + entry("a", 'workspace = "dev"'), "a/main.tf": IN_DEFAULT}
    assert clone.propose(base, {"a/main.tf": None, "b/main.tf": IN_DEFAULT}).review().status == 1


def test_a_new_tofu_file_hides_nothing_of_a_stack_that_the_config_adds(clone):
    base = {TOML: f'{CONFIG}exclude = ["shop"]\n', "shop/main.tf": PUBLIC, "other/main.tf": PRIVATE}
    assert clone.propose(base, {TOML: CONFIG, "shop/main.tofu": PRIVATE}).review().status == 1


def test_an_excluded_entry_and_a_second_config_get_notes(clone):
    config = f'{CONFIG}exclude = ["old"]\n{entry("old/prod")}'
    base = {
        TOML: config,
        "old/prod/main.tf": PUBLIC,
        f"old/{TOML}": "",
        "a/main.tf": PRIVATE,
        f"a/{TOML}": "",
    }
    clone.propose(base, {"README": "x"})
    for run in (clone.review(), gate("check", "-r", "-f", "json", cwd=clone.folder)):
        assert run.status == 0
        assert "old/prod is under [[stacks]], but was not checked" in said(run)
        assert f"a/{TOML} was not read" in said(run)


def test_a_baseline_does_not_excuse_the_return_of_what_was_fixed(clone):
    clone.start({"shop/main.tf": PUBLIC})
    gate("check", "-r", "-o", "baseline=known.json", cwd=clone.folder)
    clone.git("checkout", "--quiet", "main")
    clone.commit({TOML: f'{CONFIG}baseline = "known.json"\n', "shop/main.tf": PRIVATE})
    clone.git("checkout", "--quiet", "-B", "change")
    clone.commit({"shop/main.tf": PUBLIC})
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"]})


@pytest.mark.parametrize(
    ("at_base", "at_head", "status"),
    [("3306", "3306,5432", 1), ("3306,5432", "3306", 0), ("3306,5432,6379", "3306,5432", 0)],
)
def test_a_baseline_excuses_no_more_than_the_base_has(clone, at_base, at_head, status):
    clone.start({TOML: "", "main.tf": ingress("3306,5432")})
    gate("check", "-o", "baseline=known.json", cwd=clone.folder)
    clone.git("checkout", "--quiet", "main")
    clone.commit({TOML: 'baseline = "known.json"\n', "main.tf": ingress(at_base)})
    clone.git("checkout", "--quiet", "-B", "change")
    clone.commit({"main.tf": ingress(at_head)})
    assert clone.review("--block", "all").status == status


def test_a_baseline_that_was_merged_first_excuses_a_stack_that_the_base_does_not_check(clone):
    clone.start({"old/main.tf": PUBLIC, "a/main.tf": PRIVATE})
    gate("check", "-r", "-o", "baseline=known.json", cwd=clone.folder)
    config = f'{CONFIG}baseline = "known.json"\n'
    clone.git("checkout", "--quiet", "main")
    clone.commit({TOML: f'{config}exclude = ["old"]\n'})
    clone.git("checkout", "--quiet", "-B", "change")
    clone.commit({TOML: config})
    run = clone.review()
    assert (run.status, sorted_names(run)) == (0, {"existing": ["b"]})


def test_a_file_of_a_configured_stack_gets_a_note(tmp_path):
    write(tmp_path, {TOML: entry("shop", 'workspace = "prod"'), "shop/main.tf": BY_WORKSPACE})
    assert "without its entry" in said(gate("check", "shop/main.tf", "-f", "json", cwd=tmp_path))
    assert "without its entry" not in said(gate("check", "shop", "-f", "json", cwd=tmp_path))


def test_a_workspace_that_loses_gets_a_note(tmp_path, monkeypatch):
    def notes(*arguments):
        return said(gate("check", "shop", "-f", "json", *arguments, cwd=tmp_path))

    write(tmp_path, {TOML: entry("shop", 'workspace = "dev"'), "shop/main.tf": BY_WORKSPACE})
    assert "workspace" not in notes() + notes("--workspace", "dev")
    assert 'not in "prod"' in notes("--workspace", "prod")
    monkeypatch.setenv("TF_WORKSPACE", "prod")
    assert 'not in "prod", which TF_WORKSPACE names' in notes()


def test_a_stack_is_checked_without_the_region_that_the_change_removes(clone):
    rule = PUBLIC_ACL_RULE.replace("\tsome r", '\tinput.context.region == "cn-north-4"\n\tsome r')
    base = {TOML: f'{CONFIG}region = "eu-west-101"\n', "rules/public_acl.rego": rule}
    base["shop/main.tf"] = 'provider "huaweicloud" { region = "cn-north-4" }\n' + PUBLIC
    assert sorted_names(clone.propose(base, {TOML: CONFIG}).review()) == {"new": ["b"]}


@pytest.mark.parametrize(("acl", "status"), [("private", 0), ("public-read", 1)])
def test_the_config_that_counts_is_the_merges(clone, acl, status):
    def config(shared="", more=""):
        dev = '[stacks.environments.dev]\nvar_files = ["dev.tfvars"]\n'
        return f'{CONFIG}[[stacks]]\n{shared}path = "s"\n' + "# A line\n" * 5 + dev + more

    base = {TOML: config(), "s/main.tf": BY_VARIABLE, "dev.tfvars": 'acl = "private"', "prod.tfvars": ""}
    clone.propose(base, {TOML: config(more='[stacks.environments.prod]\nvar_files = ["prod.tfvars"]\n')})
    clone.advance_main({TOML: config('var_files = ["all.tfvars"]\n'), "all.tfvars": f'acl = "{acl}"'})
    assert clone.review().status == status


def test_a_conflict_in_the_config_is_named(clone):
    clone.propose({"main.tf": PRIVATE}, {TOML: f"{CONFIG}# Ours\n"})
    clone.advance_main({TOML: f"{CONFIG}# Theirs\n"})
    [error] = clone.review().report["errors"]
    assert (error["location"]["file"], "conflicts" in error["message"]) == (TOML, True)
