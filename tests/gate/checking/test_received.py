"""A rule also sees arguments as the provider or the module gets them."""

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
