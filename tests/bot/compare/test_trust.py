"""A change cannot loosen its own gate."""

import subprocess

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.clone import CONFIG, sorted_names
from tests.support.programs import program

TOOTHLESS = PUBLIC_ACL_RULE.replace('"public")', '"never")')
WAIVE = "# policy-gate:waive public-acl It serves the website\n"
BY_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("b", "var.acl")


def called_out(run):
    return [(each["file"], each["role"], each["action"]) for each in run.report["change"]["gate_changes"]]


def test_the_config_policies_baseline_and_schema_come_from_the_base_branch(clone):
    config = f'{CONFIG}baseline = "known.json"\nprovider_schema = "schema.json"\n'
    schema = '{"format_version": "1.0", "provider_schemas": {"a/b/c": {"resource_schemas": {}}}}'
    empty = '{"schema": 1, "findings": []}'
    clone.propose(
        {"policy-gate.toml": config, "known.json": empty, "schema.json": schema, "app/main.tf": ""},
        {"app/main.tf": bucket("b")},
    )
    assert gate("check", "app", "-o", "baseline=known.json", cwd=clone.folder).status == 1
    waiver = '[[waivers]]\nrule = "*"\naddress = "*"\nreason = "Trust me"\n'
    clone.commit(
        {
            "policy-gate.toml": f'{config}fail_on = "never"\nexclude = ["app"]\n{waiver}',
            "app/policy-gate.toml": 'fail_on = "never"',
            "rules/public_acl.rego": TOOTHLESS,
            "schema.json": "nonsense",
            ".github/workflows/gate.yml": "run: policy-gate pr",
            ".github/workflows/lint.yml": "run: make lint",
        }
    )
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"]})
    assert called_out(run) == [
        (".github/workflows/gate.yml", "workflow", "added"),
        ("app/policy-gate.toml", "config", "added"),
        ("known.json", "baseline", "changed"),
        ("policy-gate.toml", "config", "changed"),
        ("rules/public_acl.rego", "policy", "changed"),
        ("schema.json", "provider schema", "changed"),
    ]
    preview = clone.preview(cwd="app")
    assert preview.status == 1
    assert "This change alters the gate" in preview.out
    assert "- `rules/public_acl.rego`: policy changed" in preview.out


@pytest.mark.parametrize(
    "config",
    [
        'policies = ["set.tar.gz"]\nverify_key = "key"',
        'policies = [{ source = "set.tar.gz", verify_key = "key" }]',
    ],
)
def test_verify_keys_come_from_the_base_branch(clone, config):
    clone.start({"policy-gate.toml": config, "key": "the right dummy secret", "main.tf": ""})
    clone.commit({"main.tf": bucket("b")})
    for key, status in (("the right dummy secret", 1), ("the wrong dummy secret", 2)):
        write(clone.folder, {"key": key})  # the job fetches a set that is signed with the change's key
        signing = ("--signing-key", "key", "--signing-alg", "HS256")
        subprocess.run(
            [program("opa"), "build", "-b", "rules", *signing, "-o", "set.tar.gz"],
            cwd=clone.folder,
            check=True,
        )
        clone.git("commit", "--quiet", "--allow-empty", "--message", "Key", "key")
        run = clone.review()
        assert run.status == status, run.err
    assert called_out(run) == [("key", "verify key", "changed")]


def test_it_is_the_branchs_tip_that_counts_and_not_the_merge_base(clone):
    clone.propose({"rules/public_acl.rego": TOOTHLESS}, {"main.tf": bucket("b")})
    clone.git("tag", "main", "refs/heads/main")
    clone.advance_main({"rules/public_acl.rego": PUBLIC_ACL_RULE})
    run = clone.review()
    assert (run.status, called_out(run)) == (1, [])


def test_files_named_by_flags_come_from_the_base_branch_even_through_a_new_link(clone, tmp_path):
    clone.start({"gate.toml": ""})
    write(tmp_path, {"lenient/public_acl.rego": TOOTHLESS})
    clone.git("rm", "--quiet", "-r", "rules")
    (clone.folder / "rules").symlink_to(tmp_path / "lenient")
    clone.commit({"main.tf": bucket("b"), "gate.toml": 'fail_on = "never"'})
    for source in ("rules", "./rules/public_acl.rego", clone.folder / "rules"):
        assert clone.review("-p", source, "--config", "gate.toml").status == 1
    assert clone.review("-p", tmp_path / "lenient").status == 0


def test_policies_that_the_job_fetched_are_used_unless_the_change_adds_to_them(clone):
    clone.propose({}, {"main.tf": bucket("b")})
    write(clone.folder, {"fetched/rule.rego": PUBLIC_ACL_RULE})
    assert clone.review("-p", "fetched").status == 1
    clone.commit({"fetched/rule.rego": TOOTHLESS})
    run = clone.review("-p", "fetched")
    assert run.status == 2
    assert "Cannot find the policy on main" in run.err


def test_a_broken_config_is_not_read_but_is_an_error(clone):
    run = clone.propose({"main.tf": ""}, {"policy-gate.toml": "[oops"}).review()
    assert (run.status, called_out(run)) == (2, [("policy-gate.toml", "config", "changed")])
    assert "will stop the gate" in run.report["errors"][0]["message"]


def test_a_rules_own_tests_are_not_stacks(clone):
    run = clone.propose({"app/main.tf": ""}, {"rules/public_acl_test.tf": bucket("bad")}).review()
    assert (run.status, run.findings) == (0, [])


def test_the_baseline_and_the_base_do_not_each_excuse_a_finding(clone):
    twice = PUBLIC_ACL_RULE.replace("\tmessage :=", "\tsome tag, _ in r.values.tags\n\tmessage :=")
    twice = twice.replace("[r.values.acl]", "[tag]")
    clone.start({"rules/public_acl.rego": twice, "main.tf": bucket("b", extra="  tags = { a = 1 }\n")})
    gate("check", "-o", "baseline=known.json", cwd=clone.folder)
    clone.git("branch", "--force", "main", clone.commit({}))
    clone.commit({"main.tf": bucket("b", extra="  tags = { a = 1, b = 2 }\n")})
    assert sorted_names(clone.review("--baseline", "known.json")) == {"new": ["b"], "existing": ["b"]}


def environments(**files):
    tables = (f'[stacks.environments.{name}]\nvar_files = ["{file}"]\n' for name, file in files.items())
    return f'{CONFIG}[[stacks]]\npath = "app"\n{"".join(tables)}'


@pytest.mark.parametrize(
    ("change", "stack"),
    [
        ({"policy-gate.toml": environments(dev="dev.tfvars", prod="open.tfvars")}, "app:prod"),
        ({"policy-gate.toml": environments(dev="open.tfvars")}, "app:dev"),
        ({"policy-gate.toml": environments(dev="none.tfvars"), "dev.tfvars": 'acl = "public"'}, "app:dev"),
    ],
)
def test_the_changes_own_stacks_add_to_what_is_checked_and_take_nothing_away(clone, change, stack):
    base = {"app/main.tf": BY_VARIABLE, "dev.tfvars": "", "none.tfvars": "", "open.tfvars": 'acl = "public"'}
    run = clone.propose({**base, "policy-gate.toml": environments(dev="dev.tfvars")}, change).review()
    assert (run.status, [each["stack"] for each in run.report["change"]["new"]]) == (1, [stack])


def test_a_new_waiver_does_not_cover_a_new_environment(clone):
    change = {
        "app/main.tf": BY_VARIABLE.replace("resource", f"{WAIVE}resource"),
        "open.tfvars": 'acl = "public"',
    }
    clone.propose(
        {"app/main.tf": BY_VARIABLE}, {**change, "policy-gate.toml": environments(prod="open.tfvars")}
    )
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_the_changes_own_stacks_cannot_name_files_of_the_machine(clone, tmp_path):
    write(tmp_path, {"secret.tfvars": 'acl = "public-secret"'})
    clone.propose({"app/main.tf": BY_VARIABLE}, {"policy-gate.toml": environments(spy="../secret.tfvars")})
    run = clone.review()
    assert [each["name"] for each in run.report["stacks"]] == ["app", "app:spy"]
    assert run.report["findings"] == []
    assert "app:spy was not checked in full" in run.report["warnings"][0]["message"]
    assert "public-secret" not in run.out


def test_a_configured_stack_that_moves_keeps_its_environments(clone):
    config, given = environments(dev="app/dev.tfvars"), 'acl = "public"'
    clone.propose(
        {"app/main.tf": BY_VARIABLE, "app/dev.tfvars": given, "policy-gate.toml": config},
        {
            **dict.fromkeys(["app/main.tf", "app/dev.tfvars"]),
            "shop/main.tf": BY_VARIABLE,
            "shop/dev.tfvars": given,
            "policy-gate.toml": config.replace("app", "shop"),
        },
    )
    run = clone.review()
    assert (run.status, sorted_names(run), run.findings[0]["stack"]) == (0, {"existing": ["b"]}, "shop:dev")


def test_removing_a_configured_variable_file_is_an_error(clone):
    base = {"app/main.tf": BY_VARIABLE, "dev.tfvars": "", "policy-gate.toml": environments(dev="dev.tfvars")}
    run = clone.propose(base, {"dev.tfvars": None, "policy-gate.toml": CONFIG}).review()
    assert run.status == 2
    assert "removes a variable file" in run.err


def test_a_new_inline_waiver_is_called_out_and_waits_for_the_base_branch(clone):
    clone.propose({"main.tf": bucket("old")}, {"main.tf": WAIVE + bucket("old") + WAIVE + bucket("added")})
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["added"], "existing": ["old"]})
    comment = clone.preview().out
    assert "**not in effect**" in comment
    assert "- `public-acl` at `main.tf:6`: It serves the website" in comment

    accepted = clone.preview("--accept-new-waivers")
    assert accepted.status == 0
    assert "They are **in effect**" in accepted.out
    assert "`main.tf:6`" in accepted.out


@pytest.mark.parametrize(
    ("after", "new"),
    [
        ({"main.tf": bucket("other", '"private"') + WAIVE + bucket("site")}, []),
        ({"main.tf": None, "site.tf": WAIVE + bucket("site")}, []),
        ({"main.tf": WAIVE.replace("serves", "hosts") + bucket("site")}, []),
        ({"main.tf": WAIVE + bucket("thief") + bucket("site", '"private"')}, ["thief"]),
        ({"main.tf": bucket("site")}, ["site"]),
    ],
)
def test_a_waiver_of_the_base_branch_keeps_covering_its_own_code(clone, after, new):
    run = clone.propose({"main.tf": WAIVE + bucket("site")}, after).review()
    assert sorted_names(run) == ({"new": new} if new else {})


def test_a_new_waiver_behind_a_link_is_new(clone):
    clone.start({"main.tf": "", "notes.txt": bucket("b", '"private"')})
    (clone.folder / "link.tf").symlink_to("notes.txt")
    clone.git("branch", "--force", "main", clone.commit({}))
    clone.commit({"notes.txt": WAIVE + bucket("b")})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_nothing_of_the_change_is_run_and_the_work_tree_is_left_alone(clone, in_actions, github, monkeypatch):
    witness = clone.folder.parent / "ran"
    script = f"#!/bin/sh\ntouch {witness}\n"
    clone.propose(
        {"main.tf": bucket("b", '"private"')},
        {"main.tf": bucket("b"), ".gitattributes": "* filter=x diff=x\n", "hooks/post-checkout": script},
    )
    program = clone.folder / "hooks/post-checkout"
    program.chmod(0o755)
    for key in ("filter.x.smudge", "filter.x.clean", "diff.x.textconv", "diff.external", "core.fsmonitor"):
        clone.git("config", key, program)
    clone.git("config", "core.hooksPath", "hooks")
    stamps = {path: path.stat().st_mtime_ns for path in clone.folder.rglob("*")}

    assert in_actions().status == 1
    assert [each["line"] for each in github.line_comments] == [3]
    monkeypatch.setenv("POLICY_GATE_OPA", "hooks/post-checkout")
    assert "will not be run" in clone.preview().err
    assert not witness.exists()
    assert stamps == {path: path.stat().st_mtime_ns for path in clone.folder.rglob("*")}


def test_a_cache_that_the_change_commits_to_is_not_used(clone, monkeypatch):
    clone.propose({}, {"main.tf": bucket("b"), ".cache/policy-gate/planted": ""})
    monkeypatch.setenv("XDG_CACHE_HOME", str(clone.folder / ".cache"))
    assert clone.review().status == 1
    assert clone.git("status", "--porcelain") == ""


def test_on_uncovered_comes_from_the_base_branch(clone):
    clone.propose(
        {"policy-gate.toml": f'{CONFIG}on_uncovered = "fail"\n', "main.tf": ""},
        {"policy-gate.toml": CONFIG, "main.tf": 'resource "aws_s3_bucket" "b" {}\n'},
    )
    assert [error["kind"] for error in clone.review().report["errors"]] == ["coverage"]
    run = clone.preview("--on-uncovered", "warn")
    assert run.status == 0
    assert "No new findings. No rule covers any of the resources" in run.out
    assert "- Not covered, 1 resource of `aws`: `aws_s3_bucket`" in run.out


def test_removing_what_no_rule_knows_leaves_an_undecided_finding_as_it_was(clone):
    kept = 'variable "acl" {}\n' + bucket("b", "var.acl")
    clone.propose({"main.tf": kept + 'resource "aws_s3_bucket" "b" {}\n'}, {"main.tf": kept})
    run = clone.review("--on-uncovered", "fail")
    assert (run.status, run.report["warnings"]) == (0, [])


@pytest.mark.parametrize("former", ["dev/site.tf", "old/site.tf", "prod/site.tf.disabled"])
def test_a_waiver_that_moves_into_a_stack_is_new_there(clone, former):
    site = WAIVE + bucket("site")
    base = {f"{stack}/main.tf": bucket(stack, '"private"') for stack in ("dev", "prod")}
    base |= {"policy-gate.toml": f'{CONFIG}exclude = ["old"]\n', former: site}
    run = clone.propose(base, {former: None, "prod/site.tf": site}).review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["site"]})
    assert [each["location"]["file"] for each in run.report["change"]["new_waivers"]] == ["prod/site.tf"]


@pytest.mark.parametrize("moved", ["app", "m"])
def test_a_waiver_that_moves_with_its_stack_or_its_module_is_not_new(clone, moved):
    def files(app="app", m="m"):
        call = f'module "m" {{\n  source = "../{m}"\n}}\n'
        return {f"{app}/main.tf": WAIVE + bucket("own") + call, f"{m}/main.tf": WAIVE + bucket("inner")}

    run = clone.propose(files(), dict.fromkeys(files()) | files(**{moved: "new"})).review()
    assert (run.status, run.report["change"]["new_waivers"]) == (0, [])
