"""An own rule does not miss a resource for how its type or its values are spelt."""

import pytest

from tests.support.cli import gate, write

OLD = "huaweicloud_gaussdb_mysql_instance"
CONFIG = f'[parameters]\nbanned = ["{OLD}"]\nsizes = [5]\nleast = 10\n'
EACH = "some r in input.resources.acme_disk\n"
FAIL, UNKNOWN = ["fail"], ["unknown"]


def statuses(folder, body, template):
    rule = f'package main\n\nimport data.gate.tf\n\ndeny contains "Bad" if {{\n{body}\n}}\n'
    write(folder, {"main.tf": template, "p/r.rego": rule, "policy-gate.toml": CONFIG})
    run = gate("check", "-p", "p", "-f", "json", "--no-cache", cwd=folder)
    assert run.report["errors"] == []
    return [each["status"] for each in run.findings]


@pytest.mark.parametrize(
    ("body", "value", "expected"),
    [
        (EACH + "r.values.x < 10", "5", FAIL),
        (EACH + "r.values.x < 10", '"5"', UNKNOWN),
        (EACH + "r.values.x > 10", '"5"', UNKNOWN),
        (EACH + 'tf.value(r, "x", 20) < tf.parameter("least", 0)', '"5"', UNKNOWN),
        (EACH + 'r.values.x in tf.parameter("sizes", [])', '"5"', UNKNOWN),
        (EACH + "r.values.x == 5", '"5"', UNKNOWN),
        (EACH + "r.values.x == 5", '"6"', []),
        (EACH + "r.values.x == 1", '"true"', []),
        (EACH + "22 in r.values.x", '["22"]', UNKNOWN),
        (EACH + "r.values.x == true", '"true"', UNKNOWN),
        (EACH + "not r.values.x", '"false"', UNKNOWN),
        (EACH + 'r.values.x.on == "true"', "{ on = true }", UNKNOWN),
        (EACH + 'r.values.x == "5"', '"5"', FAIL),
        (EACH + 'r.values.x in {5, "5"}', '"5"', FAIL),
        (EACH + "to_number(r.values.x) < 10", '"50"', []),
        (EACH + 'r.name == "other"\nr.values.x < 10', '"5"', []),
        ("input.resource_changes[_].change.after.x < 10", '"5"', UNKNOWN),
        ("input.resource.acme_disk[_][_].x < 10", '"5"', UNKNOWN),
    ],
)
def test_a_value_that_the_provider_may_convert_is_undecided(tmp_path, body, value, expected):
    assert statuses(tmp_path, body, f'resource "acme_disk" "d" {{\n  x = {value}\n}}\n') == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('some r in tf.resources(tf.parameter("banned", []))', FAIL),
        ("input.resources[_][_].type in input.context.parameters.banned", FAIL),
        (f'input.resources[_][_].type == "{OLD}"', FAIL),
        ('some type, _ in input.resources\nstartswith(type, "huaweicloud_gaussdb_mysql")', FAIL),
        ("count([r | r := input.resources[_][_]]) > 1", []),
        ('count([r | r := input.resources[_][_]; startswith(r.type, "huaweicloud_")]) > 1', []),
    ],
)
def test_an_old_name_is_found_however_a_rule_comes_by_it(tmp_path, body, expected):
    assert statuses(tmp_path, body, f'resource "{OLD}" "r" {{}}\n') == expected


def test_an_old_name_from_a_parameter_counts_as_covered(tmp_path):
    body = 'some r in tf.resources(tf.parameter("banned", []))\nr.values.name == "bad"'
    assert statuses(tmp_path, body, f'resource "{OLD}" "r" {{\n  name = "good"\n}}\n') == []
    assert "Rules cover 1 of 1 resource" in gate("check", "-p", "p", "--no-cache", cwd=tmp_path).out
