"""A rule also sees what the template only implies: converted, inherited, omitted or perhaps absent."""

import pytest

from tests.support.excuses import denying, resource

NATIVE = 'input.resources.huaweicloud_vpc[_].values.tags.env == "prod"'
PLANNED = 'input.resource_changes[_].change.after.tags.env == "prod"'


def statuses(project, body, files):
    run = project.check({"rules/public_acl.rego": denying(f'{body}\nmsg := "bad"'), **files})
    assert run.report["errors"] == []
    return [each["status"] for each in run.findings]


@pytest.mark.parametrize("body", [NATIVE, PLANNED])
@pytest.mark.parametrize(
    ("defaults", "own", "expected"),
    [
        ('{ env = "prod" }', 'tags = { a = "b" }', ["fail"]),
        ('{ env = "prod" }', "", ["fail"]),
        ('{ env = "prod" }', 'tags = { env = "dev" }', []),
        ("{ env = var.u }", 'tags = { a = "b" }', ["unknown"]),
        ("{ env = var.u }", 'tags = { env = "dev" }', []),
        ("var.u", 'tags = { a = "b" }', ["unknown"]),
    ],
)
def test_tags_have_the_providers_defaults(project, body, defaults, own, expected):
    main = f'variable "u" {{}}\nprovider "huaweicloud" {{ default_tags = {defaults} }}\n' + resource(
        "vpc", own
    )
    assert statuses(project, body, {"main.tf": main}) == expected


@pytest.mark.parametrize("arguments", ["input.modules[_].arguments", "input.module[_][_]"])
@pytest.mark.parametrize(("days", "expected"), [('"7"', ["fail"]), ('"70"', [])])
def test_a_calls_arguments_have_the_variables_types(project, arguments, days, expected):
    files = {
        "main.tf": f'module "m" {{\nsource = "./m"\ndays = {days}\n}}',
        "m/main.tf": 'variable "days" { type = number }',
    }
    assert statuses(project, f"{arguments}.days < 30", files) == expected


@pytest.mark.parametrize(
    ("kind", "given", "read", "expected"),
    [
        ("object({ days = number, id = string })", '{ days = "7", id = var.u }', ".days", ["fail"]),
        ("object({ days = number, id = string })", '{ days = "70", id = var.u }', ".days", []),
        ("object({ days = number, id = string })", "{ days = var.u, id = 1 }", ".days", ["unknown"]),
        ("object({ days = optional(number, 7), id = string })", "{ id = var.u }", ".days", ["fail"]),
        ("list(number)", '[var.u, "7"]', "[1]", ["fail"]),
        ("set(number)", '[var.u, "70"]', "[_]", ["unknown"]),
    ],
)
def test_known_members_are_converted_beside_an_unknown(project, kind, given, read, expected):
    files = {
        "main.tf": f'variable "u" {{}}\nmodule "m" {{\nsource = "./m"\nkept = {given}\n}}',
        "m/main.tf": f'variable "kept" {{ type = {kind} }}',
    }
    found = statuses(project, f"input.modules[_].arguments.kept{read} < 30", files)
    assert sorted(set(found)) == expected


@pytest.mark.parametrize(
    "body",
    [
        'object.subset(r.values, {"tags": {"env": "prod"}})',
        'json.filter(r.values, ["tags/env"]) != {}',
        'object.subset(r.values, {"region": "eu-west-0"})',
        'json.filter(r.values, ["region"]) != {}',
    ],
)
def test_a_constant_may_name_what_the_provider_adds(project, body):
    provider = 'provider "huaweicloud" {\nregion = "eu-west-0"\ndefault_tags = { env = "prod" }\n}\n'
    body = f"some r in input.resources.huaweicloud_vpc\n{body}"
    assert statuses(project, body, {"main.tf": provider + resource("vpc", "")}) == ["fail"]


@pytest.mark.parametrize(
    ("given", "test", "expected"),
    [
        ('["description"]', "some key in given\nnot after[key]", ["fail"]),
        ('["name"]', "some key in given\nnot after[key]", []),
        ('{ region = ["cn-north-4"] }', "some key, ok in given\nnot after[key] in ok", ["fail"]),
        ('{ region = ["eu-west-0"] }', "some key, ok in given\nnot after[key] in ok", []),
        ('["tags", "env"]', 'object.get(after, given, "") == "prod"', ["fail"]),
        ('"status"', 'after[given] == "DOWN"', ["unknown"]),
    ],
)
def test_so_may_a_parameter(project, given, test, expected):
    provider = 'provider "huaweicloud" {\nregion = "eu-west-0"\ndefault_tags = { env = "prod" }\n}\n'
    files = {
        "main.tf": provider + resource("vpc", 'name = "v"'),
        "policy-gate.toml": f"[parameters]\ngiven = {given}",
    }
    body = f"given := input.context.parameters.given\nafter := input.resource_changes[_].change.after\n{test}"
    assert statuses(project, body, files) == expected


@pytest.mark.parametrize(
    ("main", "read", "expected"),
    [
        ('provider "helm" { insecure = "true" }', "input.providers.helm[_].values.insecure", ["unknown"]),
        ('provider "helm" { insecure = true }', "input.providers.helm[_].values.insecure", ["fail"]),
        (
            resource("vpc", 'lifecycle { prevent_destroy = "true" }'),
            "input.resource.huaweicloud_vpc.r[_].lifecycle[_].prevent_destroy",
            ["fail"],
        ),
    ],
)
def test_a_text_for_a_switch_does_not_pass(project, main, read, expected):
    assert statuses(project, f"{read} == true", {"main.tf": main}) == expected


def test_a_rule_that_reads_a_list_does_not_hide_the_null_from_another(project):
    after = "input.resource_changes[_].change.after"
    files = {
        "main.tf": 'resource "acme_server" "s" {}',
        "rules/other.rego": denying(f'{after}.tags[_] == "x"\nmsg := "x"').replace("main", "other"),
    }
    assert statuses(project, f"{after}.tags == null", files) == ["unknown"]


AFTER = "a := input.resource_changes[_].change.after"
VALUES = "a := input.resources.huaweicloud_obs_bucket[_].values"


@pytest.mark.parametrize(
    ("own", "body", "expected"),
    [
        ("", f'{AFTER}\na.tags.env == "prod"\na.sse_algorithm != "kms"', {"unknown"}),
        ("", f'{AFTER}\na.tags.env == "dev"\na.sse_algorithm != "kms"', set()),
        ("", f'{AFTER}\na.region == "eu-west-0"\na.sse_algorithm != "kms"', {"unknown"}),
        ("", f'{AFTER}\nnot a.kms_key_id\na.sse_algorithm != "kms"', {"unknown"}),
        ("acl = var.u", f'{AFTER}\na.acl == "public-read"\na.sse_algorithm != "kms"', {"unknown"}),
        ("", f'{VALUES}\na.region != "cn-north-4"\nmsg := sprintf("%v", [a.sse_algorithm])', {"unknown"}),
        (
            "enterprise_project_id = var.u",
            f'{VALUES}\nmsg := sprintf("%v %v", [a.sse_algorithm, a.enterprise_project_id])',
            {"unknown"},
        ),
    ],
)
def test_what_the_provider_may_fill_in_is_tried_with_all_else(project, own, body, expected):
    provider = 'provider "huaweicloud" {\nregion = "eu-west-0"\ndefault_tags = { env = "prod" }\n}\n'
    files = {
        "main.tf": f'variable "u" {{}}\n{provider}' + resource("obs_bucket", f'bucket = "b"\n{own}'),
        "rules/public_acl.rego": denying(body if "msg" in body else f'{body}\nmsg := "bad"'),
    }
    assert {each["status"] for each in project.check(files).findings} == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("not input.resource.huaweicloud_vpc.r.name", ["unknown"]),
        ('not input.resource.huaweicloud_vpc.r[0].name == "v"', ["unknown"]),
        ("some name, _ in input.resource.other\nnot input.resource.huaweicloud_vpc[name]", ["unknown"]),
        ("some r in input.resources.huaweicloud_vpc\nnot r.values.name", []),
        ('input.resource.huaweicloud_vpc.r[0].name == "w"', []),
    ],
)
def test_what_may_not_exist_meets_no_requirement(project, body, expected):
    main = 'variable "n" {}\nresource "other" "r" {}\n' + resource("vpc", 'count = var.n\nname = "v"')
    assert statuses(project, body, {"main.tf": main}) == expected


def test_a_provisioner_is_not_among_the_values_of_any_type(project):
    rule = denying('input.resources.null_resource[_].values.provisioner\nmsg := "bad"')
    run = project.check({"rules/public_acl.rego": rule, "main.tf": 'resource "null_resource" "n" {}'})
    assert "Only input.resource has it" in run.report["warnings"][0]["message"]


def test_a_region_that_is_not_known_breaks_no_rule(project):
    body = 'input.resources.huaweicloud_vpc\nstartswith(input.context.region, "eu")'
    assert statuses(project, body, {"main.tf": resource("vpc", "")}) == ["unknown"]


@pytest.mark.parametrize(("size", "expected"), [(5000, ["unknown"]), (50, [])])
def test_a_made_up_null_does_not_spoil_a_sum(project, size, expected):
    main = resource("evs_volume", f"size = {size}") + 'resource "random_id" "r" {}'
    body = "sum([each.change.after.size | some each in input.resource_changes]) > 1000"
    assert statuses(project, body, {"main.tf": main}) == expected


@pytest.mark.parametrize(("own", "expected"), [("", ["fail"]), ('resource "lock" "this" {}', [])])
def test_another_modules_namesake_is_no_companion(project, own, expected):
    files = {
        "main.tf": f'resource "box" "this" {{}}\nmodule "m" {{ source = "./m" }}\n{own}',
        "m/main.tf": 'resource "box" "this" {}\nresource "lock" "this" {}',
    }
    assert (
        statuses(project, "some name, _ in input.resource.box\nnot input.resource.lock[name]", files)
        == expected
    )


@pytest.mark.parametrize("place", ["", "[0]"])
@pytest.mark.parametrize(("start", "expected"), [("r", ["fail"]), ("other", [])])
def test_each_instance_meets_a_test_of_its_blocks_name(project, place, start, expected):
    main = resource("vpc", 'for_each = toset(["good", "odd"])\nname = each.key')
    body = f'input.resource.huaweicloud_vpc[name]{place}.name == "odd"\nstartswith(name, "{start}")'
    assert statuses(project, body, {"main.tf": main}) == expected


@pytest.mark.parametrize(("read", "notes"), [("name", 1), ("depends_on[_]", 0)])
def test_a_rule_that_seeks_a_references_text_gets_a_note(project, read, notes):
    rule = denying(f'input.resource.huaweicloud_vpc[_][_].{read} == "${{var.name}}"\nmsg := "bad"')
    run = project.check({"rules/public_acl.rego": rule, "main.tf": resource("vpc", 'name = "v"')})
    assert sum("text of a reference" in each["message"] for each in run.report["warnings"]) == notes


def test_a_turn_mixes_no_modules_and_silences_the_other_bodies(project):
    rule = """package main
deny contains "outside" if input.resource.subnet[name].net != input.resource.net[name].net
deny contains "too few" if count(input.resource.subnet) < 4
"""
    files = {
        "rules/public_acl.rego": rule,
        "main.tf": 'module "m" {\nsource = "./m"\ncount = 2\nnet = "n${count.index}"\n}',
        "m/main.tf": 'variable "net" {}\nresource "net" "this" { net = var.net }\n'
        'resource "subnet" "this" {\ncount = 2\nnet = var.net\n}',
    }
    assert project.check(files).findings == []


def test_a_provider_blocks_version_is_shown(project):
    files = {"main.tf": 'provider "huaweicloud" { version = ">= 1.0" }'}
    assert statuses(project, 'input.provider.huaweicloud[_].version == ">= 1.0"', files) == ["fail"]


def test_a_body_that_reads_the_plan_view_takes_no_turn_from_another(project):
    rule = """package main
deny contains name if { input.resource.huaweicloud_vpc[name].name == "odd"; startswith(name, "r") }
deny contains "other" if input.resource_changes[_].type == "none"
"""
    main = resource("vpc", 'for_each = toset(["good", "odd"])\nname = each.key')
    run = project.check({"rules/public_acl.rego": rule, "main.tf": main})
    assert [each["status"] for each in run.findings] == ["fail"]
