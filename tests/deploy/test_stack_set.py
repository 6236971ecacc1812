"""`deploy --stack-set` checks what each instance would be, and believes only each instance's own ending."""

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate
from tests.support.fake_rfs import HANG_UP, refusal
from tests.support.fake_rfs.stack_sets import Instance, StackSet, StackSets

APP = {"app/main.tf": 'variable "acl" {}\n' + bucket("b", "var.acl")}
SET = ("--stack-set", "fleet", "--var", "acl=private")
PUBLIC = {"vars_body": 'acl = "public-read"'}
THROTTLED = refusal(429, "APIGW.0308", "Too many requests")
NORTH, SOUTH = "cn-north-4", "ap-southeast-1"


@pytest.fixture
def fleet(rfs):
    """Its instances fill more than a page."""
    instances = [Instance(region, account) for region in (NORTH, SOUTH) for account in ("a1", "a2")]
    return rfs.part(StackSets).setdefault("fleet", StackSet(instances))


def outcomes(deploy):
    return {
        (each["region"], each["account"]): each["outcome"] for each in deploy.record["stack_set"]["instances"]
    }


def test_each_region_and_set_of_overrides_is_checked_once(deploy, rfs, fleet):
    fleet.instances[3].overrides = {
        "vars_uri": "https://elsewhere/a.tfvars",
        "vars_uri_content": 'acl = "log-delivery-write"',
    }
    run = deploy(APP, *SET, "-f", "json")
    assert run.status == 0, run.err
    assert [(each["name"], each["region"]) for each in run.report["stacks"]] == [
        (f"app@{SOUTH}", SOUTH),
        (f"app@{SOUTH}/a2", SOUTH),
        (f"app@{NORTH}", NORTH),
    ]
    assert (fleet.template, fleet.variables) == (
        APP["app/main.tf"].encode(),
        {"acl": ("vars_body", '"private"')},
    )
    assert rfs.changes[0].body["deployment_targets"] == {
        "regions": [SOUTH, NORTH],
        "domain_ids": ["a1", "a2"],
    }
    assert list(outcomes(deploy).values()) == ["complete"] * 4 and run.err.count("complete   ") == 4
    expected = {
        "kind": "stack_set",
        "outcome": "complete",
        "deployment_id": fleet.operation_id,
        "variables_sha256": None,
    }
    assert deploy.record.items() >= expected.items() and deploy.requests == [("DeployStackSet", "accepted")]


def test_one_failing_override_on_the_last_page_stops_all(deploy, rfs, fleet):
    fleet.instances[3].overrides = PUBLIC
    run = deploy(APP, *SET, "-f", "json")
    assert (run.status, rfs.changes) == (1, [])
    assert [each["stack"] for each in run.findings if each["blocking"]] == [f"app@{SOUTH}/a2"]
    assert [each["verdict"] for each in deploy.record["stack_set"]["instances"]] == [
        "pass",
        "fail",
        "pass",
        "pass",
    ]


def test_other_allowed_values_are_tried_with_the_overrides(deploy, fleet):
    fleet.instances[0].overrides = PUBLIC
    template = 'variable "acl" {}\nvariable "open" {\n type = bool\n default = false\n}\n'
    files = {"app/main.tf": template + bucket("b", 'var.open ? var.acl : "private"')}
    run = deploy(files, *SET, "--all-values", "-f", "json")
    assert [each["stack"] for each in run.findings if each["blocking"]] == [f"app@{NORTH}/a1"]
    assert "rfs-variable-limits" not in run.report["rules"]


def test_rules_see_the_instances_region(deploy, rfs, fleet):
    rule = f'package home\ndeny contains "Abroad" if input.context.region != "{NORTH}"'
    run = deploy({**APP, "rules/home.rego": rule}, *SET, "-f", "json")
    assert (run.status, [each["stack"] for each in run.findings if each["blocking"]]) == (1, [f"app@{SOUTH}"])


def test_the_stacks_own_baseline_and_waivers_hold_in_every_instance(deploy, rfs, fleet):
    options = (*SET[:2], "--var", "acl=public-read", "--dry-run")
    assert deploy(APP, *options).status == 1
    gate(
        "check",
        "app",
        "-p",
        "rules",
        "--var",
        "acl=public-read",
        "-o",
        "baseline=old.json",
        cwd=deploy.folder,
    )
    assert deploy(APP, *options, "--baseline", "old.json").status == 0
    waiver = '[[waivers]]\nrule = "public-acl"\naddress = "*"\nreason = "A site"\nstack = "app"'
    run = deploy({"policy-gate.toml": waiver}, *options)
    assert (run.status, rfs.changes) == (0, []) and f"{SOUTH}/a2, checked as app@{SOUTH}" in run.err


def test_files_in_obs_need_only_be_in_the_sets_own_region(deploy, rfs, fleet, staging, minio):
    files = {
        "main.tf": APP["app/main.tf"],
        "a.tfvars": 'acl = "private"',
        "more.rego": PUBLIC_ACL_RULE.replace("public", "open"),
    }
    for name, text in files.items():
        minio.client.put_object(Bucket=staging, Key=name, Body=text.encode())
    remote = ("-p", f"obs://{staging}/more.rego", "--var-file", f"obs://{staging}/a.tfvars")
    run = deploy({}, *SET[:2], *remote, template=f"obs://{staging}/main.tf")
    assert run.status == 0, run.out + run.err


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"vars_uri": "https://elsewhere/a.tfvars"}, "not in a form that can be read"),
        ({"acl": "public-read"}, "not in a form that can be read"),
        ('acl = "public-read"', "not in a form that can be read"),
        ({"vars_body": "acl = "}, f"overrides of {NORTH}/a1"),
        ({"vars_body": "size = 2"}, "var.size, for which the set would have no value"),
        ({"vars_body": 'acl = "private"', "use_stack_set_vars": ["acl"]}, "also uses the set's value"),
    ],
    ids=["address", "map", "text", "syntax", "dropped", "both"],
)
def test_overrides_that_cannot_be_checked_are_an_error(deploy, rfs, fleet, overrides, said):
    fleet.instances[0].overrides = overrides
    run = deploy({**APP, "app/main.tf": APP["app/main.tf"] + 'variable "size" { default = 1 }'}, *SET)
    assert (run.status, rfs.changes) == (2, []) and said in run.out


def test_an_override_is_evaluated_as_rfs_would(deploy, rfs, fleet):
    fleet.instances[0].overrides = {"vars_body": 'acl = "by-workspace"'}
    template = 'variable "acl" {}\n' + bucket("b", 'var.acl == "private" ? var.acl : terraform.workspace')
    run = deploy({"app/main.tf": template}, *SET, "--workspace", "prod")
    assert (run.status, rfs.changes) == (2, []) and "would not deploy the stack that was checked" in run.out


def test_a_secret_override_is_masked_in_what_rfs_says(deploy, rfs, fleet):
    fleet.instances[0].overrides = {"vars_body": 'password = "Their-0wn-secret"'}
    rfs.faults["deploy set"] = [refusal(400, "RF.10011001", "Bad value Their-0wn-secret")]
    run = deploy(
        {"app/main.tf": APP["app/main.tf"] + 'variable "password" {}'},
        *SET,
        "--var",
        "password=0ur-own-secret",
    )
    assert run.status == 2 and "Bad value (sensitive)" in run.err
    assert "-secret" not in run.out + run.err + str(deploy.record)
    assert set(outcomes(deploy).values()) == {"not_deployed"}


def test_an_instance_whose_last_failure_quotes_its_secret_can_be_deployed_again(deploy, fleet):
    failed = fleet.instances[0]
    failed.overrides = {"vars_body": 'password = "Their-0wn-secret"'}
    failed.status, failed.failure = "OPERATION_FAILED", "Bad value Their-0wn-secret"
    main = APP["app/main.tf"] + 'variable "password" {}'
    run = deploy({"app/main.tf": main}, *SET, "--var", "password=0ur-own-secret")
    assert run.status == 0, run.err
    assert "-secret" not in run.out + run.err + str(deploy.record)


@pytest.mark.parametrize(
    ("ending", "options", "status", "operation", "expected"),
    [
        ("OPERATION_FAILED", [], 3, "OPERATION_FAILED", ["cancelled", "cancelled", "complete", "failed"]),
        (
            "OPERATION_FAILED",
            ["--failure-tolerance", "1", "--max-concurrent", "2"],
            3,
            "OPERATION_COMPLETE",
            ["complete"] * 3 + ["failed"],
        ),
        ("INOPERABLE", [], 3, "OPERATION_COMPLETE", ["complete"] * 3 + ["failed"]),
        (None, [], 2, "OPERATION_COMPLETE", ["complete"] * 3 + ["unknown"]),
        ("OPERATION_IN_PROGRESS", [], 2, "OPERATION_COMPLETE", ["complete"] * 3 + ["unknown"]),
        ("SOMETHING_NEW", [], 2, "OPERATION_COMPLETE", ["complete"] * 3 + ["unknown"]),
    ],
    ids=["failed", "hidden failure", "inoperable", "an earlier success", "lagging", "unheard of"],
)
def test_only_every_instances_own_success_exits_0(
    deploy, fleet, ending, options, status, operation, expected
):
    fleet.instances[1].ending = ending
    run = deploy(APP, *SET, *options)
    assert (run.status, deploy.record["status"], list(outcomes(deploy).values())) == (
        status,
        operation,
        expected,
    )
    assert f"{expected[-1]:9}  {NORTH}/a2" in run.err


def test_an_instance_that_changes_during_the_check_stops_the_deployment(deploy, rfs, fleet):
    rfs.faults["instances"] = [
        None,
        None,
        lambda request: fleet.instances.append(Instance(NORTH, "a3", PUBLIC)),
    ]
    run = deploy(APP, *SET)
    assert (run.status, rfs.changes) == (2, []) and "changed while they were being checked" in run.err


@pytest.mark.parametrize("is_new", [True, False])
def test_an_instance_that_slips_in_after_the_check_is_no_success(deploy, rfs, fleet, is_new):
    late = fleet.instances.pop() if is_new else fleet.instances[0]

    def slip_in(request):
        late.overrides = PUBLIC
        fleet.instances += [late] * is_new

    rfs.faults["deploy set"] = [slip_in]
    run = deploy(APP, *SET)
    assert run.status == 2 and "so it is unchecked" in run.err


def test_an_organisations_set_is_deployed_only_to_the_accounts_that_were_checked(deploy, rfs, fleet):
    fleet.units = ("ou-1",)
    assert deploy(APP, *SET, "--delegated-admin").status == 0
    assert rfs.changes[0].body["deployment_targets"]["domain_id_filter_type"] == "INTERSECTION"
    assert {{**each.query, **each.body}["call_identity"] for each in rfs.requests} == {"DELEGATED_ADMIN"}


@pytest.mark.parametrize(
    ("sets", "said"),
    [
        ({}, "There is no stack set fleet"),
        ({"fleet": StackSet([])}, "has no instances"),
        ({"fleet": StackSet([Instance(NORTH, "a1")], status="OPERATION_IN_PROGRESS")}, "when it is IDLE"),
    ],
    ids=["missing", "empty", "busy"],
)
def test_a_set_that_cannot_be_deployed_fails_even_a_dry_run(deploy, rfs, sets, said):
    rfs.part(StackSets).update(sets)
    run = deploy(APP, *SET, "--dry-run")
    assert run.status == 2 and said in run.out


def test_half_a_list_of_instances_is_not_checked_as_the_whole(deploy, rfs, fleet):
    rfs.faults["instances"] = [None, refusal(403, "RF.10012507", "Not allowed")]
    assert (deploy(APP, *SET).status, rfs.changes) == (2, [])


def test_throttling_is_waited_out(deploy, rfs, fleet):
    rfs.faults = {call: [THROTTLED] for call in ("set metadata", "instances", "instance", "deploy set")}
    rfs.faults["operation"] = [THROTTLED] * 4 + [HANG_UP]
    assert (deploy(APP, *SET).status, deploy.requests) == (0, [("DeployStackSet", "accepted")])


def test_a_lost_answer_is_not_repeated(deploy, rfs, fleet):
    rfs.faults["deploy set"] = [lambda request: rfs.usual(request) and HANG_UP]
    run = deploy(APP, *SET)
    assert (run.status, len(rfs.changes), deploy.record["outcome"]) == (2, 1, "unknown")
    assert "now shows OPERATION_IN_PROGRESS" in run.err and set(outcomes(deploy).values()) == {"unknown"}


def test_ctrl_c_records_how_far_each_instance_got(deploy, rfs, fleet):
    fleet.instances += [Instance(SOUTH, f"b{n}") for n in range(20)]
    run = deploy.interrupted(APP, *SET, at=f"{NORTH}/a2 WAIT_IN_PROGRESS")
    assert run.status == 2 and f"The deployment goes on in RFS, as {fleet.operation_id}" in run.err
    assert (outcomes(deploy)[NORTH, "a1"], outcomes(deploy)[SOUTH, "b19"]) == ("complete", "unknown")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([*SET, "--stack", "web"], "Give either"),
        ([*SET, "--agency", "a"], "--agency is only for --stack"),
        ([*SET, "--plan"], "RFS makes none for a stack set"),
        ([*SET, "--max-concurrent", "3"], "Raise --failure-tolerance"),
        ([*SET, "--failure-tolerance", "-1"], "failure_tolerance"),
        (["--stack-set", "1st"], "name of a stack set"),
        (["--failure-tolerance", "0"], "only for --stack-set"),
        (["--allow-data-loss", "a.b"], "needs --plan"),
    ],
    ids=range(8),
)
def test_options_that_do_not_go_together(deploy, rfs, options, said):
    run = deploy(APP, *options)
    assert (run.status, rfs.requests) == (2, []) and said in run.out + run.err
