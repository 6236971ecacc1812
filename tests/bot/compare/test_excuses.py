"""What was there before a change excuses no worse finding, no other module and no bad merge."""

import json

import pytest

from policy_gate.bot.git.repository import Repository
from tests.support.cli import bucket, gate, write
from tests.support.clone import CONFIG, sorted_names
from tests.support.hcl_text import block, condition

PRIVATE = '"private"'
BUILT_IN = {"policy-gate.toml": ""}
PORTS = """resource "huaweicloud_networking_secgroup_rule" "r" {
  direction        = "ingress"
  protocol         = "tcp"
  ports            = "%s"
  remote_ip_prefix = "0.0.0.0/0"
}
"""
ROLE = """resource "huaweicloud_identity_agency" "ci" {}
resource "huaweicloud_identity_role" "ci" {
  policy = jsonencode({ Statement = [%s
    { Effect = "Allow", Action = ["iam:agencies:assume"], Resource = [huaweicloud_identity_agency.ci.id] },
  ] })
}
"""


def new_rules(run):
    return [each["rule"] for each in run.report["change"]["new"] if each["blocking"]]


def test_more_ports_are_new_even_under_a_baseline_without_extents_and_fewer_are_not(clone, tmp_path):
    clone.start({**BUILT_IN, "main.tf": PORTS % "3306,5432"})
    written = json.loads(gate("check", "-f", "baseline", cwd=clone.folder).out)
    written["findings"] = [{"fingerprint": each["fingerprint"]} for each in written["findings"]]
    write(tmp_path, {"old.json": json.dumps(written)})
    clone.commit({"main.tf": PORTS % "3306,5432,6379"})
    for options in ([], ["--baseline", tmp_path / "old.json"]):
        run = clone.review(*options)
        assert (run.status, new_rules(run), run.report["change"]["fixed"]) == (
            1,
            ["sg-database-ports-open"],
            [],
        )
        assert run.report["change"]["new"][0]["hint"].count("goes further") == 1
    clone.commit({"main.tf": PORTS % "3306"})
    assert clone.review().status == 0


def test_an_administrators_role_in_all_projects_is_new(clone):
    lookup = block('data "huaweicloud_identity_role" "a"', 'name = "te_admin"')
    grant = "role_id = data.huaweicloud_identity_role.a.id\nproject_id = %s"
    main = lookup + block('resource "huaweicloud_identity_group_role_assignment" "a"', grant)
    clone.propose({**BUILT_IN, "main.tf": main % '"0a1b"'}, {"main.tf": main % '"all"'})
    assert new_rules(clone.review()) == ["iam-group-admin"]


def test_a_statement_added_to_a_partly_known_policy_is_new(clone):
    clone.propose(
        {**BUILT_IN, "main.tf": ROLE % ""}, {"main.tf": ROLE % '{ Effect = "Allow", Action = ["*:*:*"] },'}
    )
    assert new_rules(clone.review()) == ["iam-policy-admin", "iam-policy-kms-decrypt"]


def test_an_edit_within_a_secret_is_seen_too(clone):
    main = 'variable "a" {}\n' + bucket("b", 'sensitive("%s${var.a}")')
    clone.propose({"main.tf": main % "p"}, {"main.tf": "# Moved\n" + main % "p"})
    assert sorted_names(clone.review()) == {"existing": ["b"]}
    clone.commit({"main.tf": main % "pub"})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_an_unknown_from_a_resource_that_moved_is_not_edited(clone):
    main = 'resource "random_pet" "NAME" {}\n' + bucket("b", "random_pet.NAME.id")
    moved = "moved {\n from = random_pet.old\n to = random_pet.new\n}\n"
    clone.propose({"main.tf": main.replace("NAME", "old")}, {"main.tf": main.replace("NAME", "new") + moved})
    assert sorted_names(clone.review()) == {"existing": ["b"]}


def test_a_data_source_that_is_only_renamed_is_the_same(clone):
    def stack(name, query):
        lookup = (
            f'data "huaweicloud_vpc" "{name}" {{ name = {query} }}\nvariable "a" {{}}\nvariable "b" {{}}\n'
        )
        return lookup + bucket("b", f"data.huaweicloud_vpc.{name}.description")

    after = {"same/main.tf": stack("new", "var.a"), "other/main.tf": stack("new", "var.b")}
    change = clone.propose(dict.fromkeys(after, stack("old", "var.a")), after).review().report["change"]
    assert [[each["stack"] for each in change[kind]] for kind in ("new", "existing")] == [["other"], ["same"]]


GIT, REGISTRY = "git::https://git.example.test/store.git", "acme/store/cloud"


def call(source, version=None, name="m"):
    return f'module "{name}" {{\n source = "{source}"\n version = {json.dumps(version)}\n}}\n'.replace(
        " version = null\n", ""
    )


def mapping(*entries):
    lines = "".join(f'"{source}" = "{folder}"\n' for source, folder in entries)
    return {"policy-gate.toml": f'{CONFIG}exclude = ["vendor"]\n[modules.sources]\n{lines}'}


@pytest.mark.parametrize(
    ("place", "before", "after"),
    [
        ("app/main.tf", call(f"{GIT}?ref=v1"), call(f"{GIT}?ref=v9")),
        ("app/main.tf", call(f"{GIT}?ref=v1"), call(GIT)),
        ("app/main.tf", call(f"{GIT}?ref=v1"), call(f"{GIT}?ref=v9", name="renamed")),
        ("app/main.tf", call(REGISTRY, "1.0.0"), call(REGISTRY, "2.0.0")),
        ("inner/main.tf", call(f"{GIT}?ref=v1"), call(f"{GIT}?ref=v9")),
    ],
)
def test_a_mapped_folder_must_change_with_the_version(clone, place, before, after):
    base = {"app/main.tf": call("../inner"), "vendor/store/main.tf": bucket("b", PRIVATE), place: before}
    clone.propose(mapping((GIT, "vendor/store"), (REGISTRY, "vendor/store")) | base, {place: after})
    run = clone.review()
    assert run.status == 2
    assert "Update that folder in the same change" in run.report["errors"][0]["hint"]
    clone.commit({"vendor/store/main.tf": bucket("b")})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_a_mapping_of_the_very_ref_serves_a_new_ref(clone):
    base = {"vendor/old/main.tf": bucket("b", PRIVATE), "vendor/new/main.tf": bucket("b")}
    base |= mapping((GIT, "vendor/old"), (f"{GIT}?ref=v9", "vendor/new"))
    clone.propose(base | {"main.tf": call(f"{GIT}?ref=v1")}, {"main.tf": call(f"{GIT}?ref=v9")})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def install(clone):
    listed = {"Key": "m", "Source": REGISTRY, "Version": "1.5.0", "Dir": ".terraform/modules/m"}
    files = {"modules.json": json.dumps({"Modules": [listed]}), "m/main.tf": bucket("payroll")}
    write(clone.folder / ".terraform/modules", files)


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("~> 1.0", "~> 1.5", "new"),
        (None, "1.5.0", "new"),
        ("1.5.0", "~> 1.5", "existing"),
        ("~> 1.0", "~>1.0", "existing"),
    ],
)
def test_what_init_installed_for_the_head_says_nothing_of_another_version(clone, before, after, kind):
    install(clone.propose({"main.tf": call(REGISTRY, before)}, {"main.tf": call(REGISTRY, after)}))
    assert sorted_names(clone.review()) == {kind: ["payroll"]}


def test_what_init_installed_for_the_base_says_nothing_of_the_head(clone):
    install(clone.propose({"main.tf": call(REGISTRY, "~> 1.0")}, {"main.tf": call(REGISTRY, ">= 1.0")}))
    clone.git("checkout", "--quiet", "main")
    run = clone.review("--head", "change")
    assert run.status == 2
    assert "init" in run.report["errors"][0]["hint"]


SWITCH = 'variable "acl" {\n  default = "%s"\n}\n'
GAP = "# A line\n" * 8


def test_two_harmless_changes_whose_merge_is_not(clone):
    main = SWITCH + GAP + bucket("b", "%s")
    clone.propose({"main.tf": main % ("private", PRIVATE)}, {"main.tf": main % ("private", "var.acl")})
    clone.advance_main({"main.tf": "\n".join(["# Above"] * 3) + "\n" + main % ("public-read", PRIVATE)})
    objects = clone.git("count-objects")
    run = clone.review()
    assert (run.status, sorted_names(run), run.report["change"]["merged"]) == (1, {"new": ["b"]}, True)
    assert run.report["change"]["head_sha"] == clone.head
    assert run.findings[0]["location"]["line"] == 14  # in the head, where the comment's link leads
    assert (clone.git("count-objects"), clone.git("status", "--porcelain")) == (objects, "")


def test_a_caller_that_the_base_branch_has_gained_is_checked(clone):
    module = SWITCH % "private" + bucket("b", "%s")
    clone.propose(
        {"m/main.tf": module % PRIVATE, "a/main.tf": call("../m")}, {"m/main.tf": module % "var.acl"}
    )
    clone.advance_main({"late/main.tf": 'module "m" {\n source = "../m"\n acl = "public-read"\n}\n'})
    assert [each["stack"] for each in clone.review().report["change"]["new"]] == ["late"]


@pytest.mark.parametrize(
    ("path", "ours", "status"),
    [
        ("main.tf", "# Ours\n", 2),
        ("main.tf", None, 2),
        ("acl.txt", "ours", 2),
        ("prod.tfvars", "# Ours\n", 2),
        ("README.md", "Ours", 0),
    ],
)
def test_a_conflict_is_an_error_if_a_stack_reads_it_and_no_driver_settles_it(
    clone, tmp_path, path, ours, status
):
    base = {
        "policy-gate.toml": f'{CONFIG}[[stacks]]\npath = "."\nvar_files = ["prod.tfvars"]\n',
        "reads.tf": bucket("b", 'file("acl.txt")'),
        ".gitattributes": "* merge=mine\n",
        **dict.fromkeys(["main.tf", "acl.txt", "prod.tfvars", "README.md"], "# Before\n"),
    }
    clone.propose(base, {path: ours}).advance_main({path: "# Theirs\n"})
    clone.git("config", "merge.mine.driver", f"touch {tmp_path / 'ran'}")
    run = clone.review()
    assert (run.status, (tmp_path / "ran").exists()) == (status, False)
    assert [each["location"]["file"] for each in run.report["errors"]] == [path] * (status == 2)


@pytest.mark.parametrize(("path", "status"), [("app/more.tf", 2), ("elsewhere/more.tf", 0)])
def test_a_git_that_cannot_merge_is_an_error_only_where_the_merge_matters(clone, monkeypatch, path, status):
    run_git = Repository._run
    monkeypatch.setattr(
        Repository,
        "_run",
        lambda self, words, *rest: run_git(
            self, [w.replace("--write-tree", "--unheard-of") for w in words], *rest
        ),
    )
    clone.propose({"app/main.tf": "", "elsewhere/main.tf": ""}, {"app/main.tf": bucket("b", PRIVATE)})
    clone.advance_main({path: bucket("c", PRIVATE)})
    run = clone.review()
    assert (run.status, "needs git 2.38" in run.err) == (status, status == 2)


@pytest.mark.parametrize(
    ("source", "entry"), [(f"{GIT}?ref=v%d", GIT), (f"tfr://{REGISTRY}?version=%d.0.0", REGISTRY)]
)
def test_a_mapped_folder_must_change_with_a_units_version(clone, source, entry):
    unit = f'terraform {{\n  source = "{source}"\n}}\n'
    base = {"app/terragrunt.hcl": unit % 1, "vendor/store/main.tf": bucket("b", PRIVATE)}
    clone.propose(mapping((entry, "vendor/store")) | base, {"app/terragrunt.hcl": unit % 2})
    [error] = clone.review().report["errors"]
    assert "does not change the folder vendor/store" in error["message"]
    clone.commit({"vendor/store/main.tf": bucket("b")})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_an_unknown_output_is_new_once_its_own_unit_edits_it(clone):
    output = 'variable "on" {}\noutput "acl" { value = var.on ? "%s" : "private" }\n'
    unit = 'dependency "d" {\n  config_path = "../d"\n}\ninputs = { acl = dependency.d.outputs.acl }\n'
    base = {"d/terragrunt.hcl": "", "d/main.tf": output % "log-delivery-write", "u/terragrunt.hcl": unit}
    base["u/main.tf"] = 'variable "acl" {}\n' + bucket("b", "var.acl")
    clone.propose(base, {"d/main.tf": "# A remark\n" + base["d/main.tf"]})
    assert sorted_names(clone.review()) == {"existing": ["b"]}
    clone.commit({"d/main.tf": output % "public-read"})
    assert sorted_names(clone.review()) == {"new": ["b"]}


@pytest.mark.parametrize(("default", "config"), [("", ""), ('default = "dev"', "all_values = true\n")])
def test_a_file_that_only_an_allowed_value_reads_affects_its_stack(clone, default, config):
    allowed = condition("validation", 'contains(["dev", "prod"], var.env)')
    main = block('variable "env"', default, allowed) + bucket("b", 'file("${var.env}.txt")')
    base = {"policy-gate.toml": CONFIG + config, "main.tf": main, "dev.txt": "private", "prod.txt": "private"}
    clone.propose({**base, "notes.txt": ""}, {"notes.txt": "public-read"})
    assert clone.review().report["change"]["unaffected_stacks"] == ["."]
    clone.commit({"prod.txt": "public-read"})
    assert sorted_names(clone.review()) == {"new": ["b"]}


def test_a_waiver_on_the_same_line_of_another_block_is_new(clone):
    waived = bucket("site", '"public-read" # policy-gate:waive * The website')
    split = waived.replace("  acl", '}\nresource "huaweicloud_obs_bucket" "payroll" {\n  acl')
    assert sorted_names(clone.propose({"main.tf": waived}, {"main.tf": split}).review())["new"] == ["payroll"]


def test_all_else_that_a_units_unknown_input_rests_on_counts_too(clone):
    def depending(*lines):
        return block('dependency "d"', *lines) + "inputs = { acl = dependency.d.outputs.acl }"

    def units(acl):
        return {
            "path": depending(f'config_path = "../{acl}"'),
            "secret": depending('config_path = "../sealed"'),
            "mock": depending(
                'config_path = "../sealed"', "skip_outputs = true", f'mock_outputs = {{ acl = "{acl}" }}'
            ),
            "fallback": f'inputs = merge({{ acl = "{acl}" }}, yamldecode(sops_decrypt_file("a.yaml")))',
            "deep": block("include", f'path = "../{acl}.hcl"', 'merge_strategy = "deep"')
            + 'inputs = { acl = jsondecode(run_cmd("x")) }',
            "default": 'inputs = jsondecode(run_cmd("x"))',
            "guard": depending('config_path = "../guarded"'),
            "same": depending('config_path = "../private"'),
        }

    def files(acl):
        return {
            **{f"{name}/terragrunt.hcl": text for name, text in units(acl).items()},
            **{
                f"{name}/main.tf": f'variable "acl" {{}} # {acl}\n' + bucket(name, "var.acl")
                for name in units(acl)
            },
            "default/main.tf": f'variable "acl" {{ default = "{acl}" }}\n' + bucket("default", "var.acl"),
            "deep/main.tf": 'variable "acl" { type = any }\n' + bucket("deep", "var.acl.a"),
            f"{acl}.hcl": f'inputs = {{ acl = {{ a = "{acl}" }} }}',
            "guarded/terragrunt.hcl": "",
            "guarded/main.tf": 'variable "a" {}\n'
            + block('output "acl"', "value = var.a", condition("precondition", f'var.a == "{acl}"')),
            "sealed/main.tf": block('output "acl"', f'value = "{acl}"', "sensitive = true"),
        }

    others = {f"{name}/terragrunt.hcl": "" for name in ("private", "public-read", "sealed")}
    others |= {
        f"{name}/main.tf": 'variable "a" {}\noutput "acl" { value = var.a }'
        for name in ("private", "public-read")
    }
    clone.propose(others | files("private"), files("public-read"))
    assert sorted_names(clone.review()) == {
        "new": ["deep", "default", "fallback", "guard", "mock", "path", "secret"],
        "existing": ["same"],
    }


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_rule_whose_findings_are_all_fixed_is_still_described(clone, lang):
    before = "".join(bucket(f"b{number}", f'"public-{number}"') for number in range(12))
    clone.propose({"main.tf": before}, {"main.tf": bucket("b", PRIVATE)})
    run = clone.preview("--lang", lang)
    assert (run.status, "public-acl" in run.out) == (0, True)


@pytest.mark.parametrize(("after", "new"), [("a", []), ("b", ["obs-policy-public-read"])])
def test_another_referer_is_new_although_no_baseline_holds_one(clone, after, new):
    main = block(
        'resource "huaweicloud_obs_bucket_policy" "p"',
        'policy = jsonencode({ Statement = [{ Effect = "Allow", Action = "GetObject", Principal = "*",',
        'Condition = { StringLike = { Referer = "https://%s.example/*" } } }] })',
    )
    clone.propose({**BUILT_IN, "main.tf": main % "a"}, {"main.tf": "# Moved\n" + main % after})
    assert new_rules(clone.review()) == new


@pytest.mark.parametrize(("is_recorded", "new"), [(True, []), (False, ["sg-ssh-open"])])
def test_a_rule_of_a_group_that_moved_is_not_new(clone, is_recorded, new):
    group = "huaweicloud_networking_secgroup"
    main = f'resource "{group}" "NAME" {{}}\n' + (PORTS % "22").replace(
        "}", f"security_group_id = {group}.NAME.id\n}}"
    )
    moved = block("moved", f"from = {group}.old", f"to = {group}.new") * is_recorded
    clone.propose(
        {**BUILT_IN, "main.tf": main.replace("NAME", "old")}, {"main.tf": main.replace("NAME", "new") + moved}
    )
    assert new_rules(clone.review()) == new
