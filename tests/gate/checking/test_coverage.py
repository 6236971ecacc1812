"""What counts as covered, what every report says of it, and `--on-uncovered`."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

import policy_gate
from tests.rego.rule_shapes import FORKS
from tests.support.cli import bucket, gate, write
from tests.support.project import notes

BUCKET, POLICY, S3, VPC = (
    "huaweicloud_obs_bucket",
    "huaweicloud_obs_bucket_policy",
    "aws_s3_bucket",
    "huaweicloud_vpc",
)
OLD_VPC = "huaweicloud_vpc_v1"
TYPES = (BUCKET, POLICY, S3, OLD_VPC, "random_id")
CHANGE = "some r in input.resource_changes\n"
BAD_CHANGE = 'r.change.after.acl == "bad"'
BAD = 'r.values.acl == "bad"'


def resources(*types):
    return "".join(f'resource "{type}" "r{number}" {{}}\n' for number, type in enumerate(types))


def deny(body, rest=""):
    return f'package r\ndeny contains "bad" if {{\n{body}\n}}\n{rest}\n'


# Each rule passes the stack, and covers these of its types.
SHAPES = {
    "by type": (deny(f"some r in input.resources.{BUCKET}\n{BAD}"), {BUCKET}),
    "present name": (deny(f"some r in input.resources.{VPC}\n{BAD}"), {OLD_VPC}),
    "old name": (deny(f"some r in input.resources.{OLD_VPC}\n{BAD}"), {OLD_VPC}),
    "library": (deny(f'some r in data.gate.tf.resources({{"{BUCKET}", "{S3}"}})\n{BAD}'), {BUCKET, S3}),
    "consults under not": (
        deny(
            f"some r in input.resources.{BUCKET}\n{BAD}\nnot guarded",
            f"guarded if {{\nsome p in input.resources.{POLICY}\np.values.policy\n}}",
        ),
        {BUCKET},
    ),
    "consults by link": (
        deny(
            f"some b in input.resources.{BUCKET}\n"
            f'some r in data.gate.tf.referrers(b, "{POLICY}", "bucket")\n{BAD}'
        ),
        {BUCKET},
    ),
    "reports on what is linked": (
        f'package r\ndeny contains {{"resource": r.address, "message": "bad"}} if {{\n'
        f"some b in input.resources.{BUCKET}\n"
        f'some r in data.gate.tf.referrers(b, "{POLICY}", "bucket")\n{BAD}\n}}\n',
        {BUCKET, POLICY},
    ),
    "configuration": (
        deny(f'some r in input.configuration.root_module.resources\nr.type == "{S3}"\nr.expressions.acl'),
        {S3},
    ),
    "follows any link": (
        deny(f'some p in input.resources.{POLICY}\nsome r in data.gate.tf.refs(p, "bucket")\n{BAD}'),
        {POLICY},
    ),
    "prefix": (deny(f'some t, rs in input.resources\nstartswith(t, "aws_")\nsome r in rs\n{BAD}'), {S3}),
    "type field": (deny(f'r := input.resources[_][_]\nr.type == "{S3}"\n{BAD}'), {S3}),
    "every type": (deny(f"r := input.resources[_][_]\n{BAD}"), set(TYPES)),
    "types from a parameter": (
        deny(f"some t in input.context.parameters.types\nsome r in input.resources[t]\n{BAD}"),
        {S3},
    ),
    "unset parameter": (
        deny(f"input.context.parameters.strict\nsome r in input.resources.{S3}\n{BAD}"),
        set(),
    ),
    "providers": (deny('some p in input.providers.huaweicloud\np.values.region == "bad"'), set()),
    "data sources": (deny(f"some r in input.data_sources.{S3}\n{BAD}"), set()),
    "only counts": (deny(f"count(input.resources.{S3}) > 9"), set()),
    "conftest": (deny(f'input.resource.{S3}[_][_].acl == "bad"'), {S3}),
    "conftest misses an old name": (deny(f'input.resource.{VPC}[_][_].acl == "bad"'), set()),
    "plan": (deny(f'{CHANGE}r.type == "{BUCKET}"\n{BAD_CHANGE}'), {BUCKET}),
    "plan, set": (deny(f'{CHANGE}r.type in {{"{BUCKET}", "{S3}"}}\n{BAD_CHANGE}'), {BUCKET, S3}),
    "plan, prefix": (deny(f'{CHANGE}startswith(r.type, "huaweicloud_obs")\n{BAD_CHANGE}'), {BUCKET, POLICY}),
    "plan, address": (deny(f'{CHANGE}startswith(r.address, "aws_")\n{BAD_CHANGE}'), {S3}),
    "plan, helper": (
        deny(
            f"{CHANGE}wanted(r)\n{BAD_CHANGE}",
            f'wanted(r) if r.type == "{S3}"\nwanted(r) if r.type == "{POLICY}"',
        ),
        {S3, POLICY},
    ),
    "plan, data": (deny(f'{CHANGE}r.mode == "data"\n{BAD_CHANGE}'), set()),
    "plan, a provider": (deny(f'{CHANGE}endswith(r.provider_name, "/aws")\n{BAD_CHANGE}'), {S3}),
    "plan, actions only": (deny(f'{CHANGE}"delete" in r.change.actions'), set()),
    "plan, actions of a type": (deny(f'{CHANGE}r.type == "{S3}"\n"delete" in r.change.actions'), {S3}),
    "plan, a test that we lack": (
        deny(f'{CHANGE}glob.match("huaweicloud_*", [], r.type)\n{BAD_CHANGE}'),
        set(),
    ),
    "plan, offenders counted": (
        deny("count(bad) > 0", f'bad := [r |\n{CHANGE}r.type == "{BUCKET}"\n{BAD_CHANGE}\n]'),
        {BUCKET},
    ),
    "planned values": (
        deny(f'some r in input.planned_values.root_module.resources\nr.type == "{S3}"\n{BAD}'),
        {S3},
    ),
    "walk of planned values": (deny(f'walk(input.planned_values, [_, r])\nr.type == "{S3}"\n{BAD}'), {S3}),
    "walk in a helper": (
        deny(
            f'some r in rs\nr.type == "{S3}"\n{BAD}',
            "rs contains r if {\nwalk(input.planned_values, [_, v])\nsome r in v.resources\n}",
        ),
        {S3},
    ),
    "plan, grouped by type": (
        deny(f"some r in by.{S3}\n{BAD_CHANGE}", f"by[r.type] contains r if {CHANGE}"),
        {S3},
    ),
    "plan, needs a state": (deny(f'{CHANGE}r.change.before.acl == "good"\n{BAD_CHANGE}'), set()),
    "walk of everything": (deny(f'walk(input, [_, r])\nr.type == "{S3}"\n{BAD}'), {S3}),
    "excepted": (
        f'package r\ndeny_x contains "bad" if input.resource.{S3}[_][_].acl\nexception contains ["x"]\n',
        set(),
    ),
    "hook": (
        f"package policy\nbad := [r | some r in input.resources.{S3}; {BAD}]\n"
        'hook_result := {"is_passed": count(bad) == 0, "err_msg": "bad"}\n',
        {S3},
    ),
}


def coverage(run):
    return run.report["stacks"][0]["coverage"]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_rule_covers_what_it_goes_through(project, shape):
    rule, covered = SHAPES[shape]
    config = f'[parameters]\ntypes = ["{S3}"]\n'
    run = project.check(
        {"rules/public_acl.rego": rule, "main.tf": resources(*TYPES), "policy-gate.toml": config}
    )
    assert run.report["errors"] == []
    assert coverage(run) == {"covered": len(covered), "uncovered": dict.fromkeys(set(TYPES) - covered, 1)}


def test_a_body_that_is_nested_wrongly_gets_a_note_and_covers_nothing(project):
    wrong = {
        "input[_].resource,": f'input[_].resource.{S3}[_].acl == "bad"',
        f"input.resource[_].{S3},": f'input.resource[_].{S3}[_].acl == "bad"',
        "input.resource[_].type,": f'some r in input.resource\nr.type == "{S3}"',
        f"input.resource.{S3}.acl,": f'input.resource.{S3}.acl in {{"bad", "worse"}}',
        f"input.resources.{S3}[_][_].values,": f"some r in input.resources.{S3}[_]\n{BAD}",
        f"input.resources.{S3}.r0,": f'input.resources.{S3}.r0.values.acl == "bad"',
    }
    right = [
        f'input.resource.{BUCKET}.r1.acl == "bad"',
        f"some r in input.resources.{POLICY}\nr.values.policy\nnot r.values.bucket",
        f'input.resource.{OLD_VPC}[_][_].name == "bad"\nnot input.kind',
    ]
    bodies = enumerate([*wrong.values(), *right])
    rule = "package r\n" + "".join(f'deny_{at} contains "bad" if {{\n{body}\n}}\n' for at, body in bodies)
    run = project.check({"rules/public_acl.rego": rule, "main.tf": resources(S3, BUCKET, POLICY, OLD_VPC)})
    assert coverage(run) == {"covered": 3, "uncovered": {S3: 1}}
    read = [each["message"].split()[3] for each in run.report["warnings"]]
    assert sorted(read) == sorted([*wrong, "input.kind,"])


@pytest.mark.parametrize(
    ("test", "covered"),
    [
        ("r.values.acl == data.lib.util.bad", 0),
        ("r.values.acl in data.config.banned", 0),
        (f"{BAD}\nnot data.exceptions[r.name]", 1),
        ("r.values.acl == banned", 1),
        ("r.values.acl == data.conftest.file.name", 1),
    ],
)
def test_a_body_that_needs_undefined_data_covers_nothing(project, test, covered):
    rule = f"""package r\ndefault banned := "bad"\nbanned := data.config.acl
    deny contains "bad" if {{\nsome r in input.resources.{BUCKET}\n{test}\n}}\n"""
    run = project.check({"rules/public_acl.rego": rule, "main.tf": resources(BUCKET)})
    assert coverage(run)["covered"] == covered


def test_a_resource_may_be_named_as_a_type_is(project):
    rule = deny(f'input.resource[_].{S3}[_].acl == "bad"')
    run = project.check({"rules/public_acl.rego": rule, "main.tf": f'resource "{S3}" "{S3}" {{}}'})
    assert (run.report["warnings"], coverage(run)["covered"]) == ([], 1)


def test_a_rule_for_the_root_module_does_not_cover_those_below(project):
    files = {
        "rules/public_acl.rego": SHAPES["planned values"][0],
        "main.tf": resources(S3) + 'module "m" {\n source = "./m"\n for_each = toset(["module.a", "b"])\n}\n',
        "m/main.tf": resources(S3),
    }
    assert coverage(project.check(files)) == {"covered": 1, "uncovered": {S3: 2}}
    walking = {"rules/public_acl.rego": SHAPES["walk of planned values"][0]}
    assert coverage(project.check(walking)) == {"covered": 3, "uncovered": {}}


def test_a_rule_covers_what_it_fails_even_if_it_cannot_be_followed(project):
    rule = f'package r\ndeny contains r.address if {{\n{CHANGE}glob.match("aws_*", [], r.type)\n}}\n'
    run = project.check({"rules/public_acl.rego": rule, "main.tf": resources(S3, VPC)})
    assert (run.status, coverage(run)) == (1, {"covered": 1, "uncovered": {VPC: 1}})


def test_a_rule_that_broke_covers_nothing(project):
    rule = deny(f"some r in input.resources.{S3}\nto_number(r.name) > 1")
    run = project.check({"rules/public_acl.rego": rule, "main.tf": resources(S3)})
    assert (run.status, coverage(run)) == (2, {"covered": 0, "uncovered": {S3: 1}})


def test_a_stand_in_counts_once(project):
    template = 'variable "n" {}\n' + bucket("b", '"private"', "count = var.n\n")
    assert coverage(project.check({"main.tf": template})) == {"covered": 1, "uncovered": {}}


def test_a_plan_counts_what_it_keeps(project):
    def change(type, name, action):
        after = None if action == "delete" else {"acl": "private"}
        identity = {"address": f"{type}.{name}", "mode": "managed", "type": type, "name": name}
        return {**identity, "change": {"actions": [action], "after": after, "after_unknown": {}}}

    changes = [change(BUCKET, "a", "no-op"), change(S3, "b", "create"), change(S3, "c", "delete")]
    plan = {"plan.json": json.dumps({"format_version": "1.2", "resource_changes": changes})}
    run = project.check(plan, "plan.json", "--on-uncovered", "fail")
    assert (run.status, coverage(run)) == (2, {"covered": 1, "uncovered": {S3: 1}})
    run = project.check({"rules/public_acl.rego": SHAPES["configuration"][0]}, "plan.json")
    assert coverage(run)["covered"] == 0


def built_in(folder, files, *arguments):
    return gate("check", "-f", "json", *arguments, cwd=write(folder, files))


def test_built_in_rules_cover_only_when_they_are_on(tmp_path):
    files = {"main.tf": resources("huaweicloud_dli_queue", S3)}
    run = built_in(tmp_path, files, "--target", "rfs")
    assert coverage(run)["covered"] == 0
    run = built_in(tmp_path, {"policy-gate.toml": '[parameters]\nallowed_regions = ["cn-north-4"]\n'})
    assert coverage(run) == {"covered": 1, "uncovered": {S3: 1}}


def test_fail_is_for_cloud_resources_that_no_loaded_rule_knows(tmp_path):
    known = resources(BUCKET, OLD_VPC, "huaweicloud_vpc_flow_log", "random_id", "terraform_data")
    run = built_in(tmp_path, {"main.tf": known}, "--on-uncovered", "fail", "--select", "rds")
    assert (run.status, coverage(run)["covered"]) == (0, 0)
    files = {"main.tf": resources("random_id", S3, S3, "huaweicloud_dli_queue")}
    assert built_in(tmp_path, files).status == 0
    run = built_in(tmp_path, {"policy-gate.toml": 'on_uncovered = "fail"\n'})
    assert run.status == 2
    assert [(each["kind"], each["message"], each["location"]["line"]) for each in run.report["errors"]] == [
        ("coverage", "No rule knows aws_s3_bucket, so 2 resources are not checked", 2),
        ("coverage", "No rule knows huaweicloud_dli_queue, so 1 resource is not checked", 4),
    ]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    many = [f"p{provider}_t{type}" for provider in range(20) for type in range(20)]
    files = {
        "a/main.tf": bucket("b", '"private"') + resources("random_id", *many),
        "b/main.tf": resources(*[S3] * 30),
        "c/main.tf": resources("random_id"),
    }
    run = built_in(tmp_path_factory.mktemp("mixed"), files, "-r", "--select", "obs-acl-public-read")
    return policy_gate.Result.model_validate_json(run.out)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "github"])
def test_reports_for_people_name_the_gaps_briefly(mixed, form):
    report = policy_gate.render(mixed, form)
    for phrase in ("Rules cover 1 of 433 resources", S3, "15 more types", "Nothing is covered in 1 stack"):
        assert phrase in report
    assert "In 1 stack, no rule covers any resource." in report
    assert "random_id" not in report
    assert ("p19_t19" in report) if form == "html" else len(report) < 2500


def test_junit_skips_a_stack_in_which_nothing_was_covered(mixed):
    suites = ElementTree.fromstring(policy_gate.render(mixed, "junit"))
    assert {suite.get("name"): suite.get("skipped") for suite in suites} == {"a": "0", "b": "1", "c": "1"}
    assert S3 in suites[1].findtext("system-out")


@pytest.mark.parametrize("form", ["text", "github"])
@pytest.mark.parametrize(
    ("template", "ending"),
    [
        (resources(S3), "No rule covers any of the resources, so none of them was checked."),
        ('variable "v" {}\n', "No rule covers anything, since there is no resource."),
        (bucket("b", '"private"') + resources(S3), "2 resources in 1 stack, 1 rule."),
    ],
)
def test_the_last_line_says_when_nothing_was_covered(project, form, template, ending):
    run = project.run({"main.tf": template}, "-f", form)
    assert run.status == 0
    assert run.out.endswith(f"{ending}\n")


def test_a_report_from_before_coverage_loads_and_claims_nothing_about_it():
    result = policy_gate.Result.model_validate_json(
        Path(__file__).with_name("report-0.1.0.json").read_bytes()
    )
    assert (result.stacks[0].coverage, result.summary.covered, len(result.findings)) == (None, None, 1)
    assert "cover" not in policy_gate.render(result, "text")
    assert "not known" in policy_gate.render(result, "html")


def test_a_misspelling_gets_one_note_at_its_line(project):
    template = f"""
        variable "later" {{}}
        resource "huaweicloud_obs_buckett" "a" {{}}
        resource "{BUCKET}" "b" {{
          count = 3
          alc   = "public-read"
          encrytion = var.later
          logging {{
            target_buckt = "logs"
          }}
          brand_new_argument = true
        }}
        resource "huaweicloud_compute_instance" "c" {{
          admin_pas = "hunter2hunter2"
          timeouts {{}}
        }}
    """
    run = project.check({"main.tf": template})
    assert run.status == 0
    assert sorted((each["location"]["line"], each["hint"]) for each in run.report["warnings"]) == [
        (2, f'Did you mean "{BUCKET}"?'),
        (5, 'Did you mean "acl"?'),
        (6, 'Did you mean "encryption"?'),
        (8, 'Did you mean "target_bucket"?'),
        (13, 'Did you mean "admin_pass"?'),
    ]
    assert 'no argument "logging.target_buckt"' in notes(run)
    assert "hunter2" not in run.out


def test_what_only_other_values_create_is_a_gap_too(project):
    switch, count = 'variable "on" {\n type = bool\n default = false\n}\n', "count = var.on ? 1 : 0\n"
    files = {"main.tf": switch + bucket("b", '"private"', count) + f'resource "{S3}" "b" {{\n{count}}}\n'}
    assert project.check(files, "--on-uncovered", "fail").status == 0
    run = project.check({}, "--all-values")
    assert (run.status, run.report["warnings"][0]["message"].endswith(f"covers: {S3}")) == (0, True)
    [error] = project.check({}, "--all-values", "--on-uncovered", "fail").report["errors"]
    assert error["message"].startswith(f"No rule knows {S3}")


def test_a_type_is_not_accepted_for_its_first_word_alone(tmp_path):
    sources = 'acme = { source = "acme/cloud" }\ndice = { source = "hashicorp/random" }'
    providers = {"local_network": "acme", "sbercloud_obs_bucket": "acme", "random_id": "dice"}
    blocks = (f'resource "{type}" "r" {{ provider = {name} }}\n' for type, name in providers.items())
    template = f"terraform {{\nrequired_providers {{\n{sources}\n}}\n}}\n" + "".join(blocks)
    run = built_in(tmp_path, {"main.tf": template}, "--on-uncovered", "fail")
    refused = [each["message"].split()[3] for each in run.report["errors"]]
    assert refused == ["local_network,", "sbercloud_obs_bucket,"]


ANY = "r := input.resources[_][_]\n"
PLANNED = "some m in input.planned_values.root_module.child_modules\n"
PLACES = {
    "main.tf": 'provider "acme" {}\nprovider "acme" { alias = "prod" }\n'
    + 'resource "acme_disk" "plain" {}\nresource "acme_disk" "prod" { provider = acme.prod }\n'
    + 'module "net" {\nsource = "./m"\ncount = 3\n}\nmodule "app" { source = "./m" }\n',
    "m/main.tf": resources("acme_disk"),
}


@pytest.mark.parametrize(
    ("body", "covered"),
    [
        (f'{ANY}r.module == "module.app"\n{BAD}', 1),
        (f'{ANY}r.module == ""\n{BAD}', 2),
        (f'{ANY}r.module == "module.none"\n{BAD}', 0),
        (f'{ANY}startswith(r.module, "module.net")\n{BAD}', 3),
        (f'{ANY}startswith(r.address, "module.net")\n{BAD}', 3),
        (f'{ANY}r.module == "module.app"\nr.name != "bad"\nr.name == "bad"', 0),
        (f'{ANY}r.provider == "provider.acme.prod"\n{BAD}', 1),
        (f'{ANY}r.provider == "provider.acme.prod"\nr.name != "prod"', 0),
        (f'{CHANGE}r.module_address == "module.app"\n{BAD_CHANGE}', 1),
        (f'{CHANGE}object.get(r, "module_address", "") == "module.app"\n{BAD_CHANGE}', 1),
        (f"{CHANGE}not r.module_address\n{BAD_CHANGE}", 2),
        (f'{PLANNED}m.address == "module.app"\nsome r in m.resources\n{BAD}', 1),
        ("some r in input.configuration.root_module.module_calls.app.module.resources\nr.expressions.acl", 1),
        (f'{ANY}r.module != "module.none"\n{BAD}', 6),
    ],
)
def test_a_rule_for_one_module_or_provider_configuration_covers_no_other(project, body, covered):
    run = project.check(PLACES | {"rules/public_acl.rego": deny(body)}, "--on-uncovered", "fail")
    assert (coverage(run)["covered"], run.status) == (covered, 0 if covered == 6 else 2)


def test_a_failure_in_one_module_does_not_cover_its_type_in_another(project):
    finding = '{"resource": r.address, "message": "bad"}'
    rule = f'package r\nwarn contains {finding} if {{\n{ANY}r.module == "module.app"\nnot r.values.acl\n}}'
    run = project.check(PLACES | {"rules/public_acl.rego": rule})
    assert (len(run.findings), coverage(run)["covered"]) == (1, 1)


def test_a_rule_that_is_too_intricate_to_follow_still_runs_and_covers_nothing_that_passes(project):
    rule = deny(f"{ANY}not r.refs.key\nf6(r.values)", FORKS)
    run = project.check({"main.tf": resources(BUCKET), "rules/public_acl.rego": rule})
    assert (run.status, coverage(run)["covered"]) == (0, 0)
    assert "too intricate" in notes(run)
