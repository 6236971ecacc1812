"""Which stacks are checked, and how their findings are sorted."""

import json

import pytest

from tests.support.archives import zip_of
from tests.support.cli import PUBLIC_ACL_RULE, bucket, write
from tests.support.clone import CONFIG, Clone, sorted_names

PRIVATE = '"private"'
BY_VARIABLE = 'variable "acl" {\n  default = "private"\n}\n' + bucket("b", "var.acl")
OPEN, CLOSED = 'acl = "public-read"\n', 'acl = "private"\n'
BROKEN = "resource {"


def call(source, extra=""):
    return f'module "m" {{\n  source = "{source}"\n{extra}}}\n'


def checked(run):
    return [stack["name"] for stack in run.report["stacks"]]


def outside(run):
    return [each["file"] for each in run.report["change"]["unchecked"]]


def test_findings_are_new_fixed_or_already_there_and_only_new_ones_block(clone):
    clone.propose(
        {"main.tf": bucket("old") + bucket("mended")},
        {"main.tf": "\n\n" + bucket("mended", PRIVATE) + bucket("old") + bucket("added")},
    )
    run = clone.review()
    assert run.status == 1
    assert sorted_names(run) == {"new": ["added"], "existing": ["old"], "fixed": ["mended"]}
    assert [(each["status"], each["blocking"]) for each in run.findings] == [
        ("baselined", False),
        ("fail", True),
    ]

    clone.commit({"main.tf": bucket("old")})
    assert clone.review().status == 0
    everything = clone.preview("--block", "all")
    assert everything.status == 1
    assert "No new findings, 1 fixed, 1 already there (1 blocking)." in everything.out


def test_a_stack_is_affected_by_whatever_it_reads_or_lists_and_by_nothing_else(clone):
    config = '[[stacks]]\npath = "named"\nvar_files = ["vars/prod.tfvars"]\n'
    config += '[modules.sources]\n"acme/b/cloud" = "vendor/b"\n'
    clone.start(
        {
            "policy-gate.toml": f'{CONFIG}exclude = ["vendor"]\n{config}',
            "auto/main.tf": BY_VARIABLE,
            "named/main.tf": BY_VARIABLE,
            "vars/prod.tfvars": CLOSED,
            "caller/main.tf": call("../modules/b"),
            "modules/b/main.tf": BY_VARIABLE,
            "mapped/main.tf": call("acme/b/cloud"),
            "vendor/b/main.tf": BY_VARIABLE,
            "reads 文件/main.tf": bucket("b", 'file("../data/acl 一.txt")'),
            "data/acl 一.txt": "private",
            "lists/main.tf": bucket("b", 'length(fileset("../flags", "*")) > 1 ? "public-read" : "private"'),
            "flags/one": "",
            "asks/main.tf": bucket("b", 'fileexists("../data/lock") ? "private" : "public-read"'),
            "data/lock": "",
            "linked/main.tf": BY_VARIABLE,
            "data/linked.tfvars": CLOSED,
            "quiet/main.tf": bucket("old"),
            "broken/main.tf": BROKEN,
        }
    )
    (clone.folder / "linked/terraform.tfvars").symlink_to("../data/linked.tfvars")
    clone.git("branch", "--force", "main", clone.commit({}))
    opened = BY_VARIABLE.replace("private", "public-read")
    clone.commit(
        {
            "auto/x.auto.tfvars": OPEN,
            "vars/prod.tfvars": OPEN,
            "modules/b/main.tf": opened,
            "vendor/b/main.tf": opened,
            "data/acl 一.txt": "public-read",
            "flags/two": "2",
            "data/lock": None,
            "data/linked.tfvars": OPEN,
        }
    )
    clone.git("checkout", "--quiet", "main")  # nothing may come from the work tree
    run = clone.review("--head", "change")
    affected = ["asks", "auto", "caller", "linked", "lists", "mapped", "named", "reads 文件"]
    assert (run.status, checked(run)) == (1, affected)
    assert [each["stack"] for each in run.report["change"]["new"]] == affected
    assert run.report["change"]["unaffected_stacks"] == ["broken", "quiet"]
    assert "broken has errors" in run.report["warnings"][0]["message"]


def test_a_change_that_affects_no_stack_passes(clone):
    run = clone.propose({"app/main.tf": bucket("old")}, {"docs/guide.md": "Hello"}).preview()
    assert (run.status, run.err) == (0, "")
    assert "No stack is affected." in run.out


def test_stacks_that_are_added_removed_and_moved(clone):
    kept = bucket("kept") + "".join(f"# line {number}\n" for number in range(30))
    clone.propose(
        {"gone/main.tf": bucket("gone"), "here/main.tf": kept},
        {
            "gone/main.tf": None,
            "here/main.tf": None,
            "there/main.tf": kept + bucket("smuggled"),
            "fresh/fresh.tf.json": json.dumps(
                {"resource": {"huaweicloud_obs_bucket": {"f": {"acl": "public"}}}}
            ),
        },
    )
    run = clone.review()
    assert sorted_names(run) == {"new": ["f", "smuggled"], "existing": ["kept"], "fixed": ["gone"]}
    assert run.report["change"]["removed_stacks"] == ["gone"]


def test_a_rule_that_a_stack_meets_by_moving_is_new(clone):
    rule = PUBLIC_ACL_RULE.replace("\tsome r", '\tinput.context.stack == "prod"\n\tsome r')
    clone.propose(
        {"rules/public_acl.rego": rule, "dev/main.tf": bucket("b")},
        {"dev/main.tf": None, "prod/main.tf": bucket("b")},
    )
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_a_new_caller_cannot_hide_a_stack(clone):
    clone.propose(
        {"app/main.tf": BY_VARIABLE},
        {"app/main.tf": BY_VARIABLE.replace("private", "public"), "decoy/main.tf": call("../app", CLOSED)},
    )
    run = clone.review()
    assert (run.status, checked(run), outside(run)) == (1, ["app", "decoy"], ["app"])


@pytest.mark.parametrize("place", ["examples/app", "node_modules/app"])
def test_a_stack_is_followed_to_where_the_search_does_not_look(clone, place):
    kept = bucket("kept") + "".join(f"# line {number}\n" for number in range(30))
    clone.propose(
        {"policy-gate.toml": f'{CONFIG}exclude = ["examples"]', "app/main.tf": kept},
        {"app/main.tf": None, f"{place}/main.tf": kept + bucket("smuggled")},
    )
    run = clone.review()
    assert (sorted_names(run), outside(run)) == ({"new": ["smuggled"], "existing": ["kept"]}, [place])


def test_changed_files_that_no_stack_reads_are_shown(clone):
    config = f'{CONFIG}exclude = ["examples"]\n[[stacks]]\npath = "app"\nvar_files = ["dev.tfvars"]\n'
    unread = ["app/prod.tfvars", "examples/main.tf", "terraform.tfvars", "twin/main.tf"]
    clone.propose(
        {"policy-gate.toml": config, "app/main.tf": BY_VARIABLE, "dev.tfvars": "", "twin/main.tofu": ""},
        dict.fromkeys([*unread, "dev.tfvars", "app/a.auto.tfvars", "README.md"], "# Edited"),
    )
    run = clone.review()
    assert (run.status, outside(run)) == (0, unread)
    assert "app/prod.tfvars: no stack takes it" in run.err
    assert "No new findings, 4 outside the gate." in clone.preview().out


@pytest.mark.parametrize(
    ("change", "new"),
    [
        ({"main.tf": bucket("b"), "main.tofu": bucket("b", PRIVATE)}, ["b"]),
        ({"main.tf": "# policy-gate:waive public-acl Trust me\n" + bucket("b"), "main.tofu": ""}, ["b"]),
        ({"main.tf": bucket("b"), "override.tofu": bucket("b", PRIVATE)}, ["b"]),
        ({"main.tf": bucket("b", "local.acl"), "locals.tofu": 'locals { acl = "private" }'}, []),
    ],
)
def test_a_new_tofu_file_hides_nothing_that_terraform_would_deploy(clone, change, new):
    run = clone.propose({"main.tf": bucket("b", PRIVATE), "old.tf": bucket("old")}, change).review()
    assert (run.status, sorted_names(run).get("new", [])) == (len(new), new)


def test_findings_follow_their_resources_where_terraform_moves_them(clone):
    def moved(old, new):
        return f"moved {{\n  from = {old}\n  to = {new}\n}}\n".replace("B.", "huaweicloud_obs_bucket.")

    names = ("chained", "counted", "keyed", "nested", "replaced")
    clone.propose(
        {"main.tf": "".join(map(bucket, names)) + call("./m"), "m/main.tf": bucket("inner")},
        {
            "main.tf": bucket("end")
            + bucket("counted", extra="  count = 2\n")
            + bucket("keyed", extra='  for_each = toset(["x"])\n')
            + bucket("replacement")
            + call("./m", "  count = 1\n").replace('"m"', '"n"'),
            "moves.tf": moved("B.middle", "B.end")
            + moved("B.chained", "B.middle")
            + moved("B.keyed", 'B.keyed["x"]')
            + moved("B.nested", "module.n[0].B.nested")
            + moved("module.m", "module.n[0]"),
            "m/main.tf": bucket("renamed") + bucket("nested") + moved("B.inner", "B.renamed"),
        },
    )
    assert {kind: sorted(found) for kind, found in sorted_names(clone.review()).items()} == {
        "new": ["counted[1]", "replacement"],
        "existing": ["counted[0]", "end", 'keyed["x"]', "nested", "renamed"],
        "fixed": ["replaced"],
    }


def test_what_the_base_branch_did_meanwhile_is_not_the_changes(clone):
    clone.propose({"main.tf": bucket("old")}, {"other.tf": bucket("fine", PRIVATE)})
    stack = '[[stacks]]\npath = "."\nvar_files = ["late.tfvars"]\n[[stacks]]\npath = "late"\n'
    clone.advance_main(
        {
            "main.tf": bucket("old", PRIVATE),
            "late/main.tf": bucket("late"),
            "late.tfvars": "",
            "policy-gate.toml": CONFIG + stack,
        }
    )
    run = clone.review()
    assert (run.status, sorted_names(run)) == (0, {})


def test_an_undecided_finding_that_becomes_certain_is_new(clone):
    clone.propose({"main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")}, {"terraform.tfvars": OPEN})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_a_warning_that_comes_to_block_is_new(clone):
    rule = PUBLIC_ACL_RULE.replace('"message": message', '"message": message, "severity": r.values.bucket')
    clone.propose(
        {"rules/public_acl.rego": rule, "main.tf": bucket("low")},
        {"main.tf": bucket("low").replace('= "low"', '= "high"')},
    )
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["low"]})


def test_errors_at_the_base_excuse_only_what_was_confirmed_there(clone):
    clone.propose({"a.tf": bucket("seen"), "b.tf": bucket("hidden") + BROKEN}, {"b.tf": bucket("hidden")})
    run = clone.review()
    assert (run.status, sorted_names(run)) == (1, {"new": ["hidden"], "existing": ["seen"]})
    assert "had errors before the change" in run.report["warnings"][0]["message"]


def test_errors_at_the_head_end_in_2_even_if_old_and_fix_nothing(clone):
    clone.propose(
        {"one/main.tf": bucket("b"), "two/a.tf": BROKEN},
        {"one/main.tf": bucket("b") + BROKEN, "two/b.tf": bucket("added")},
    )
    run = clone.review()
    assert (run.status, sorted_names(run)) == (2, {"new": ["added"]})
    assert [each["stack"] for each in run.report["errors"]] == ["one", "two"]
    assert "### Could not be checked" in clone.preview().out


def test_the_job_supplies_installed_modules_and_variable_files_and_nothing_else(clone):
    base = {".gitignore": ".terraform\n*.tfvars\n*.key\n", "main.tf": BY_VARIABLE + call("acme/b/cloud")}
    clone.propose(base, {"main.tf": BY_VARIABLE + call("acme/b/cloud", OPEN)})
    manifest = {"Modules": [{"Key": "m", "Source": "acme/b/cloud", "Dir": ".terraform/modules/m"}]}
    write(
        clone.folder,
        {
            ".terraform/modules/modules.json": json.dumps(manifest),
            ".terraform/modules/m/main.tf": BY_VARIABLE.replace('"b"', '"inner"'),
            "terraform.tfvars": OPEN,
            "closed.tfvars": CLOSED,
            "cloud.key": "public-but-secret",
            "draft.tf": bucket("uncommitted"),
        },
    )
    assert sorted_names(clone.review()) == {"new": ["inner"], "existing": ["b"]}
    assert sorted_names(clone.review("--var-file", "closed.tfvars")) == {"new": ["inner"]}

    (clone.folder / "draft.tf").unlink()
    clone.commit({"spy.tf": bucket("key", 'file("cloud.key")') + bucket("git", 'file(".git/HEAD")')})
    run = clone.review()
    assert (run.status, len(run.report["errors"])) == (2, 2)
    assert "public-but-secret" not in run.out


@pytest.mark.parametrize(
    ("target", "cause"),
    [("../outside.tf", "outside the repository"), ("link.tf", "loop"), ("nothing", "no such file")],
)
def test_a_link_that_leads_nowhere_safe_is_an_error(clone, target, cause):
    write(clone.folder.parent, {"outside.tf": bucket("outside")})
    clone.start({"main.tf": bucket("b", PRIVATE)})
    (clone.folder / "link.tf").symlink_to(target)
    clone.commit({})
    run = clone.review()
    assert (run.status, run.findings) == (2, [])
    assert cause in run.err


def test_a_module_in_a_submodule_is_unread(clone):
    clone.start({"app/main.tf": call("../shared/b")})
    (clone.folder / "shared").mkdir()
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{clone.base},shared")
    clone.commit({})
    run = clone.review()
    assert run.status == 2
    assert "the submodule shared" in run.report["errors"][0]["message"]


def test_paths_and_the_working_directory_narrow_the_stacks(clone):
    clone.propose({}, {"one/main.tf": bucket("a"), "two/main.tf": bucket("b")})
    assert checked(clone.review("two")) == checked(clone.review(cwd="two")) == ["two"]
    assert sorted_names(clone.review("one/main.tf")) == {"new": ["a"]}
    assert clone.review("three").status == clone.review("rules").status == 2


def test_configured_stacks_that_are_a_zip_or_are_made_by_the_job(clone):
    config = f'{CONFIG}[[stacks]]\npath = "out/app.zip"\n[[stacks]]\npath = "made.tf"\n'
    waived = "# policy-gate:waive public-acl Trust me\n" + bucket("added")
    clone.propose(
        {"policy-gate.toml": config, "out/app.zip": zip_of({"main.tf": bucket("old")})},
        {"out/app.zip": zip_of({"main.tf": bucket("old") + waived})},
    )
    write(clone.folder, {"made.tf": bucket("made")})
    run = clone.review()
    assert sorted_names(run) == {"new": ["added", "made"], "existing": ["old"]}
    assert run.report["change"]["new_waivers"][0]["location"]["file"] == "out/app.zip/main.tf"


def test_policies_and_a_stack_in_obs(clone, minio, monkeypatch):
    name = minio.bucket({"rule.rego": PUBLIC_ACL_RULE, "main.tf": BY_VARIABLE})
    for variable, value in minio.variables.items():
        monkeypatch.setenv(variable, value)
    config = f'[[stacks]]\npath = "obs://{name}/main.tf"\nvar_files = ["prod.tfvars"]\n'
    clone.propose({"policy-gate.toml": config, "prod.tfvars": CLOSED}, {"prod.tfvars": OPEN})
    storage = ["--obs-endpoint", minio.endpoint, "--region", minio.region]
    run = clone.review("-p", f"obs://{name}/rule.rego", *storage)
    assert (run.status, sorted_names(run)) == (1, {"new": ["b"]})


def test_limits_and_the_root_hold_in_commits(clone):
    config = f'{CONFIG}root = "infra"\n[limits]\nfile_bytes = 1000\n'
    clone.propose(
        {"policy-gate.toml": config, "acl": "private"},
        {"infra/big/main.tf": "#" * 1001, "infra/nosy/main.tf": bucket("b", 'file("../../acl")')},
    )
    big, nosy = clone.review().report["errors"]
    assert big["kind"] == "limit"
    assert "outside the folder that may be read" in nosy["message"]


def test_a_shallow_clone_is_told_what_to_fetch_and_that_works(clone, tmp_path):
    clone.propose({"main.tf": ""}, {"main.tf": bucket("b")}).advance_main({"later.md": ""})
    shallow = Clone(tmp_path / "shallow")
    shallow.git("clone", "--quiet", "--depth=1", clone.folder.as_uri(), ".")
    refspec = "+refs/heads/main:refs/remotes/origin/main"
    run = shallow.preview()
    assert run.status == 2
    assert f"`git fetch --unshallow origin {refspec}`" in run.err

    shallow.git("fetch", "--quiet", "--depth=1", "origin", refspec)
    assert "`git fetch --unshallow origin`" in shallow.preview().err
    shallow.git("fetch", "--quiet", "--unshallow", "origin")
    assert sorted_names(shallow.review()) == {"new": ["b"]}


def test_bad_usage_is_explained(clone):
    assert "git cannot read the repository" in clone.preview().err
    clone.start({"main.tf": bucket("b")})
    assert "--base main" in clone.pr("--dry-run").err
    assert "--dry-run" in clone.pr("--base", "main").err
    assert "lacks the base branch" in clone.pr("--dry-run", "--base=--output=x").err
    assert "The commits do not differ" in clone.preview().out


def test_an_old_failure_does_not_excuse_a_new_unknown_on_its_resource(clone):
    rule = PUBLIC_ACL_RULE + 'deny contains {"resource": r.address, "message": "x", "path": ["quota"]} if {\n'
    rule += "some r in input.resources.huaweicloud_obs_bucket\nr.values.quota > 9\n}\n"
    clone.propose(
        {"rules/public_acl.rego": rule, "main.tf": bucket("b")},
        {"main.tf": 'variable "n" {}\n' + bucket("b", extra="quota = var.n\n")},
    )
    run = clone.review()
    assert (run.status, [each["status"] for each in run.findings]) == (1, ["baselined", "unknown"])


def test_a_link_that_leads_to_another_module_affects_its_caller(clone):
    files = {f"{name}/m/main.tf": bucket("b", 'file("${path.module}/../acl")') for name in ("shut", "open")}
    clone.start(
        {
            **files,
            "app/main.tf": call("./m"),
            "app/acl": "private",
            "shut/acl": "private",
            "open/acl": "public-read",
        }
    )
    (link := clone.folder / "app/m").symlink_to("../shut/m")
    clone.git("branch", "--force", "main", clone.commit({}))
    link.unlink()
    link.symlink_to("../open/m")
    clone.commit({})
    run = clone.review()
    assert (run.status, [each["stack"] for each in run.report["change"]["new"]]) == (1, ["app"])


def test_an_unchanged_submodule_and_a_changed_stacks_file_are_named(clone):
    clone.start({"main.tf": ""})
    (clone.folder / "shared").mkdir()
    clone.git("update-index", "--add", "--cacheinfo", f"160000,{clone.base},shared")
    clone.git("branch", "--force", "main", clone.commit({}))
    clone.commit({"a.tfdeploy.hcl": ""})
    report = clone.review().report
    assert "shared is a git submodule" in report["warnings"][0]["message"]
    assert [each["file"] for each in report["change"]["unchecked"]] == ["a.tfdeploy.hcl"]


def test_a_moved_block_beats_the_guess_that_a_count_was_removed(clone):
    counted = bucket("b", 'count.index == 0 ? "public-read" : "private"', "  count = 2\n")
    moved = "moved {\n  from = huaweicloud_obs_bucket.b[1]\n  to = huaweicloud_obs_bucket.b\n}\n"
    assert clone.propose({"main.tf": counted}, {"main.tf": bucket("b") + moved}).review().status == 1
