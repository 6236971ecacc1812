"""What the rules make of an execution plan's changes."""

import json
import re

import pytest

from policy_gate.preflight.changes import holder_kind
from policy_gate.reports import FORMATS
from policy_gate.terraform.provider.table import builtin_table
from tests.support.cli import bucket, gate, write
from tests.support.fake_rfs.plans import Plans, item
from tests.support.programs import REPOSITORY

DISK = 'resource "huaweicloud_evs_volume" "d" {\n name = "d"\n size = 20\n}\n'
APP = {"app/main.tf": bucket("b", '"private"') + DISK}
MODULES = {
    "app/main.tf": 'module "m" {\n source = "./m"\n for_each = toset(["x", "y"])\n name = each.key\n}',
    "app/m/main.tf": 'variable "name" {}\nresource "huaweicloud_obs_bucket" "this" { bucket = var.name }',
}
DATABASE, THIS = "huaweicloud_rds_instance.db", "huaweicloud_obs_bucket.this"
EACH, DELETES = "some c in input.resource_changes", '"delete" in c.change.actions'
ON_IT = '{"resource": c.address, "message": "No"}'
LOSS = item("DELETE", DATABASE)
MANUAL = (REPOSITORY / "docs/execution-plans.md").read_text("utf-8")
EXAMPLES = {
    f"rules/{n}.rego": rule for n, rule in enumerate(re.findall(r"```rego\n(.*?)```", MANUAL, re.DOTALL))
}


@pytest.fixture
def judge(deploy, rfs):
    """The exit status, and each finding's rule, resource and status."""
    rfs.add_stack("web")

    def run(items, files=APP, *options):
        rfs.part(Plans).items = items
        run.last = deploy(files, "--plan", "--dry-run", "-f", "json", *options)
        assert run.last.report["errors"] == []
        found = [each for each in run.last.findings if not each["rule"].startswith("rfs-")]
        return run.last.status, [(each["rule"], each["resource"], each["status"]) for each in found]

    return run


def rule(head, *conditions):
    body = "\n".join(conditions)
    metadata = "# METADATA\n# custom:\n#   id: own"
    return {"rules/own.rego": f"{metadata}\npackage own\ndeny contains {head} if {{\n{body}\n}}"}


def test_destroying_what_holds_data_blocks(judge):
    items = [
        LOSS,
        item("DELETE ", "huaweicloud_kms_key_v1.k", "a b"),
        item("DELETE_THEN_ADD", "huaweicloud_evs_volume.d"),
        item("ADD_THEN_DELETE", "huaweicloud_obs_bucket.b"),
        item("DELETE", "huaweicloud_vpc.old", "0"),
        item("UPDATE", "huaweicloud_dds_instance.other"),
    ]
    status, findings = judge(items, APP, "--select", "public-acl")
    assert status == 1
    assert {resource for name, resource, _ in findings if name == "change-data-loss"} == {
        DATABASE,
        'huaweicloud_kms_key_v1.k["a b"]',
        "huaweicloud_evs_volume.d",
        "huaweicloud_obs_bucket.b",
    }
    assert """--allow-data-loss 'huaweicloud_kms_key_v1.k["a b"]'""" in judge.last.findings[0]["hint"]


def test_every_old_name_of_a_holder_is_one():
    renamed = {old: new for (section, old), new in builtin_table().aliases.items() if section == "resources"}
    assert {old for old, new in renamed.items() if holder_kind(old) != holder_kind(new)} == set()
    assert holder_kind("opentelekomcloud_rds_instance_v3") == "database"
    assert (
        holder_kind("huaweicloud_obs_bucket_policy")
        is holder_kind("huaweicloud_rds_read_replica_instance")
        is None
    )


def test_an_allowance_is_for_one_address(judge, deploy):
    items = [item("DELETE", DATABASE, index) for index in "01"]
    allowances = ("--allow-data-loss", f"{DATABASE}[0]", "--allow-data-loss", DATABASE)
    assert judge(items, APP, *allowances) == (
        1,
        [("change-data-loss", f"{DATABASE}[0]", "waived"), ("change-data-loss", f"{DATABASE}[1]", "fail")],
    )
    assert f"The allowance of data loss for {DATABASE} is unused" in judge.last.out
    assert deploy.record["waivers"][0]["resource"] == f"{DATABASE}[0]"


@pytest.mark.parametrize(
    ("config", "status"),
    [
        (f'allow_data_loss = ["{DATABASE}"]', 0),
        (f'allow_data_loss = ["{DATABASE}"]\nwaiver_policy.forbid = ["change-data-loss"]', 1),
        (f'[[waivers]]\nrule = "change-data-loss"\naddress = "{DATABASE}"\nreason = "Moved"', 0),
        ('[[waivers]]\nrule = "*"\naddress = "*"\nreason = "Legacy"', 1),
    ],
    ids=["setting", "forbidden", "waiver", "blanket waiver"],
)
def test_only_what_names_the_loss_excuses_it(judge, config, status):
    assert judge([LOSS], {**APP, "policy-gate.toml": config})[0] == status


def test_no_baseline_excuses_a_loss(judge):
    judge([LOSS], APP, "-o", "baseline=old.json")
    assert judge([LOSS], APP, "--baseline", "old.json") == (1, [("change-data-loss", DATABASE, "fail")])


def test_drift_is_reported_and_is_no_change(judge):
    items = [
        item("DELETE", "huaweicloud_evs_volume.d", drifted=True),
        item("ADD", "huaweicloud_evs_volume.d", drifted=False),
        item(
            "UPDATE", "huaweicloud_obs_bucket.b", attributes={"acl": ("private", "public-read")}, drifted=True
        ),
    ]
    assert judge(items)[0] == 0
    assert [each["message"] for each in judge.last.findings if each["rule"] == "change-drift"] == [
        "It was changed outside RFS: acl",
        "It was deleted outside RFS",
    ]
    assert "Changes: 1 to create, 0 to update, 0 to replace, 0 to delete" in judge.last.err


@pytest.mark.parametrize(
    ("items", "addresses"),
    [
        ([item("DELETE_THEN_ADD", THIS, attributes={"bucket": ("old", "y")})], [f'module.m["y"].{THIS}']),
        ([item("DELETE_THEN_ADD", THIS, resource_id="x")], [f"{THIS}@x"]),
        ([item("DELETE", THIS, resource_id=name) for name in "vw"], [f"{THIS}@v", f"{THIS}@w"]),
        ([item("DELETE", THIS)] * 2, [f"{THIS}@1", f"{THIS}@2"]),
        ([item("ADD", THIS)] * 2, [f'module.m["x"].{THIS}', f'module.m["y"].{THIS}']),
        (
            [item("UPDATE", THIS, attributes={"tags": (old, "{}")}) for old in "ab"],
            [f'module.m["x"].{THIS}', f'module.m["y"].{THIS}'],
        ),
        ([item("UPDATE", THIS, resource_id="x"), item("DELETE_THEN_ADD", THIS)], [f"{THIS}@2", f"{THIS}@x"]),
    ],
    ids=["by value", "in doubt", "by id", "without ids", "all new", "all alike", "unlike"],
)
def test_namesakes_in_modules_are_told_apart(judge, staging, items, addresses):
    judge(items, MODULES)
    assert [each["address"] for each in judge.last.report["stacks"][0]["changes"]] == addresses


def test_a_deleted_namesake_is_not_excused_by_the_waiver_of_one_that_stays(judge):
    files = {"app/main.tf": "# policy-gate:waive change-data-loss Scratch\n" + DISK}
    deleted = item("DELETE", "huaweicloud_evs_volume.d", resource_id="v-1")
    assert judge([deleted, item("DELETE_THEN_ADD", "huaweicloud_evs_volume.d")], files) == (
        1,
        [
            ("change-data-loss", "huaweicloud_evs_volume.d@v-1", "fail"),
            ("change-data-loss", "huaweicloud_evs_volume.d", "waived"),
        ],
    )


def test_a_replacement_may_be_in_a_module_that_was_not_read(judge):
    source = (
        "rf://rfs.cn-north-4.myhuaweicloud.com/private/0123456789abcdef0123456789abcdef/db?version==1.0.0"
    )
    files = {
        "app/main.tf": f"# policy-gate:waive change-data-loss Scratch\n{DISK}"
        + f'module "m" {{ source = "{source}" }}',
        "policy-gate.toml": f'modules.allow_missing = ["{source}"]',
    }
    replaced = item("DELETE_THEN_ADD", "huaweicloud_evs_volume.d", resource_id="v-1")
    assert judge([replaced], files) == (1, [("change-data-loss", "huaweicloud_evs_volume.d@v-1", "fail")])


def test_an_unknown_count_does_not_keep_a_cap_from_being_judged(judge):
    counted = 'resource "huaweicloud_vpc" "v" { count = length(data.huaweicloud_vpcs.all.vpcs) }'
    files = {"app/main.tf": f'data "huaweicloud_vpcs" "all" {{}}\n{counted}', **EXAMPLES}
    assert judge(
        [item("ADD", "huaweicloud_vpc.v", "0"), item("DELETE", "huaweicloud_vpc.v", "1")], files
    ) == (0, [])


def resized(**attributes):
    return item("UPDATE", "huaweicloud_evs_volume.d", attributes=attributes)


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([item("DELETE", "huaweicloud_vpc.v", n) for n in "012"], []),
        ([item("DELETE", "huaweicloud_vpc.v", n) for n in "0123"], [("few-deletions", None, "fail")]),
        (
            [item("ADD_THEN_DELETE", "huaweicloud_vpc_eip.e")],
            [("keep-addresses", "huaweicloud_vpc_eip.e", "fail")],
        ),
        ([resized(size=("100", "20"))], [("disks-only-grow", "huaweicloud_evs_volume.d", "fail")]),
        ([resized(size=("9", "20"))], []),
        ([resized(name=("c", "d"))], []),
        ([resized(size=("some", "20"))], [("disks-only-grow", "huaweicloud_evs_volume.d", "unknown")]),
    ],
    ids=["under the cap", "over it", "replaced", "shrunk", "grown", "renamed", "unreadable"],
)
def test_the_manuals_rules(judge, items, expected):
    assert judge(items, {**APP, **EXAMPLES}) == (int(bool(expected)), expected)


@pytest.mark.parametrize(
    "condition",
    [
        'c.change.before.tags.keep == "yes"',
        "not c.change.before.tags",
        'some value in c.change.before\nvalue == "prod"',
        'object.get(c.change.before, "name", "") == "prod"',
        'contains(json.marshal(c.change), "prod")',
        'startswith(c.address, "module.prod.")',
        'c.module_address == "module.prod"',
    ],
)
def test_what_rfs_does_not_tell_leaves_a_rule_undecided(judge, condition):
    files = {**APP, **rule(ON_IT, EACH, DELETES, condition)}
    assert judge([item("DELETE", "huaweicloud_vpc.v")], files) == (
        1,
        [("own", "huaweicloud_vpc.v", "unknown")],
    )


@pytest.mark.parametrize(
    ("items", "status"), [([resized()], 0), ([resized(), item("ADD", "huaweicloud_obs_bucket.b")], 1)]
)
def test_a_cap_on_all_changes_waits_for_the_plan(judge, items, status):
    cap = rule('"Too many"', f'count([c | {EACH}; c.change.actions != ["no-op"]]) > 1')
    assert judge(items, {**APP, **cap})[0] == status


@pytest.mark.parametrize(("drifted", "status"), [(False, 0), (True, 1)])
def test_a_rule_can_refuse_drift(judge, drifted, status):
    refuse = rule(ON_IT, "some c in input.resource_drift")
    assert judge([{**resized(), "drifted": drifted}], {**APP, **refuse})[0] == status


def test_every_format_names_the_loss_and_none_an_old_secret(judge, deploy):
    files = {
        "app/main.tf": 'resource "huaweicloud_rds_instance" "db" { password = "N3w-secret-value" }',
        **rule("c.change.before.password", EACH),
    }
    replaced = item(
        "DELETE_THEN_ADD", DATABASE, attributes={"password": ("0ld-secret-value", "N3w-secret-value")}
    )
    outputs = [word for name in FORMATS for word in ("-o", f"{name}=out.{name}")]
    assert len(judge([replaced], files, *outputs)[1]) == 2
    reports = {name: (deploy.folder / f"out.{name}").read_text("utf-8") for name in FORMATS}
    assert all("change-data-loss" in report for report in reports.values())
    assert all("1 to replace" in reports[name] for name in ("text", "markdown", "html"))
    assert "secret-value" not in json.dumps([reports, deploy.record, judge.last.err])


@pytest.mark.parametrize("quoted", ["c.change.before.name", "c.change.before.tags.owner"])
def test_a_message_that_quotes_what_is_not_told_hides_no_finding(judge, quoted):
    files = {**APP, **rule(f'sprintf("Deleting %s", [{quoted}])', EACH, DELETES)}
    assert judge([item("DELETE", "huaweicloud_vpc.v")], files)[0] == 1


def test_the_same_rule_names_what_terraforms_plan_deletes(deploy):
    deleted = {"address": DATABASE, "mode": "managed", "type": "huaweicloud_rds_instance", "name": "db"}
    change = {"actions": ["delete"], "before": {}, "after": None}
    plan = {"format_version": "1.2", "resource_changes": [{**deleted, "change": change}]}
    write(deploy.folder, {"plan.json": json.dumps(plan), **rule(ON_IT, EACH, DELETES)})
    run = gate("check", "plan.json", "-p", "rules", "-f", "json", cwd=deploy.folder)
    assert (run.status, [each["resource"] for each in run.findings]) == (1, [DATABASE])


@pytest.mark.parametrize(
    ("source", "address", "expected"),
    [
        ("resource_changes", "module.prod.huaweicloud_vpc.other", []),
        ("resource_changes", "module.prod.huaweicloud_vpc.v", ["unknown"]),
        ("resource_drift", "module.prod.huaweicloud_vpc.v", ["unknown"]),
    ],
)
def test_an_address_is_in_doubt_only_where_a_module_could_make_it_match(judge, source, address, expected):
    files = {**APP, **rule(ON_IT, f"some c in input.{source}", f'c.address == "{address}"')}
    _, findings = judge([item("DELETE", "huaweicloud_vpc.v", drifted="drift" in source)], files)
    assert [status for name, _, status in findings if name == "own"] == expected


def test_the_built_in_rules_can_be_looked_up(deploy):
    run = gate("policy", "show", "change-data-loss", "-p", "rules", cwd=deploy.folder)
    assert run.status == 0 and "critical" in run.out
