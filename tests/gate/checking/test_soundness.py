"""Seeded templates with required variables: whatever they are given, a pass stays one and so does a failure.

The variables are filled in and the template is evaluated again, by us and by OpenTofu.
"""

import json
import random

import pytest

from policy_gate import Gate, Settings
from tests.support import tofu
from tests.support.cli import write

SEED, EXPRESSIONS, FILLINGS, PLANS = 20260114, 250, 10, 2

VARIABLES = """
variable "on" { type = bool }
variable "text" { type = string }
variable "texts" { type = list(string) }
variable "by_name" { type = map(string) }
variable "disk" { type = object({ id = string, key = optional(string) }) }
variable "size" { type = number }
variable "kind" {
  validation {
    condition     = contains(["a", "*"], var.kind)
    error_message = "No."
  }
}
resource "terraform_data" "key" {}
"""
ID = "terraform_data.key.id"
# A required variable is taken to be set, so none of these is empty. What is optional may be.
VALUES = {
    "on": [True, False],
    "text": ["a", "*", "x/y", 'a"],"Action":["*'],
    "texts": [["a"], ["*", "b"]],
    "by_name": [{"key": "a"}, {"key": "*"}, {"other": "a"}],
    "disk": [{"id": "a"}, {"id": "*", "key": ""}, {"id": "a", "key": "*"}],
    "size": [1, 9],
    "kind": ["a", "*"],
}
IDS = ["0123", "vpc/0123"]

LEAVES = ['""', '"a"', '"*"', ID, "var.text", "var.kind", "var.disk.id", "var.texts[0]"]
TESTS = ["var.on", "var.size > 5", 'var.kind == "a"']
TEXTS = [
    "({t} ? {a} : {b})",
    '"${{{a}}}/${{{b}}}"',
    '"${{{a}}}${{{b}}}"',
    '"%{{if {t}}}${{{a}}}%{{endif}}"',
    'format("%s%s", {a}, {b})',
    'join("", [for each in var.texts : {a} if {t}])',
    'join("/", [{a}, {b}])',
    'join("", compact([{a}, {b}]))',
    "try(var.by_name.key, {a})",
    'lookup(var.by_name, "key", {a})',
    'coalesce(var.disk.key, {a}, "a")',
    "(var.disk.key == null ? {a} : var.disk.key)",
    "element(concat([for each in var.texts : each if {t}], [{a}]), 0)",
    "({t} ? {{ id = {a} }} : {{ id = {b} }}).id",
    'replace({a}, "a", "")',
    'trimspace(" x${{{a}}}y ")',
    "lower({a})",
    'split("/", "a/${{{a}}}")[1]',
]
WHOLES = [
    "{a}",
    "{a}",
    "({t} ? {a} : null)",
    "var.disk.key",
    "jsonencode({{ Action = [{a}], Resource = [{b}] }})",
    'jsonencode({{ Action = {t} ? [{a}] : [], Resource = concat(["a"], [{b}]) }})',
    '"{{\\"Resource\\":[\\"${{{a}}}\\"],\\"Action\\":[\\"a\\"]}}"',
    '"{{\\"Action\\":${{jsonencode([{a}])}},\\"Resource\\":[\\"x/${{{b}}}\\"]}}"',
    'base64encode("a\\n${{{a}}}\\n${{{b}}}")',
]
PARSED = "json.is_valid(r.values.input)\ndocument := json.unmarshal(r.values.input)\n"
RULES = {
    "unset": 'not tf.is_set(r, "input")',
    "written": 'tf.is_hard_coded(r, "input")\nnot contains(r.values.input, "{")\nr.values.input == "*"',
    "equal": 'r.values.input == "*"',
    "starts": 'not startswith(r.values.input, "a")',
    "ends": 'endswith(lower(r.values.input), "/*")',
    "has": 'contains(r.values.input, "*")',
    "part": '"a" in split(r.values.input, "/")',
    "action": PARSED + '"*" in document.Action',
    "no_action": PARSED + 'not "a" in document.Action',
    "resource": PARSED + 'some one in document.Resource\ncontains(one, "*")',
    "named": PARSED + 'document.Resource[_] == "x/0123"',
    "any_id": (
        "text := tf.any_id(r.values.input)\njson.is_valid(text)\n"
        "regex.match(`\\*`, json.unmarshal(text).Resource[_])"
    ),
    "decoded": 'base64.is_valid(r.values.input)\n"a" in split(base64.decode(r.values.input), "\\n")',
}


def expression(chance, shapes, depth):
    if depth == 0 or (shapes is TEXTS and chance.random() < 0.35):
        return chance.choice(LEAVES)
    a, b = (expression(chance, TEXTS, depth - 1) for _ in "ab")
    return chance.choice(shapes).format(a=a, b=b, t=chance.choice(TESTS))


@pytest.fixture(scope="module")
def expressions():
    chance = random.Random(SEED)
    return [expression(chance, WHOLES, chance.choice([1, 2, 2, 3])) for _ in range(EXPRESSIONS)]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    head = (
        'import data.gate.tf\ndeny contains tf.finding(r, "input", "bad") if {\n'
        "some r in input.resources.terraform_data"
    )
    files = {f"{name}.rego": f"package {name}_\n{head}\n{body}\n}}" for name, body in RULES.items()}
    with Gate(Settings(policies=[str(write(tmp_path_factory.mktemp("rules"), files))])) as opened:
        yield opened


def template(expressions):
    blocks = (
        f'resource "terraform_data" "r{n}" {{\n input = {text}\n}}\n' for n, text in enumerate(expressions)
    )
    return VARIABLES + "".join(blocks)


def verdicts(gate, path):
    result = gate.check(path)
    assert result.errors == []
    return {(finding.rule, finding.resource): finding.status for finding in result.findings}


@pytest.fixture(scope="module")
def claimed(gate, expressions, tmp_path_factory):
    return verdicts(gate, write(tmp_path_factory.mktemp("open"), {"main.tf": template(expressions)}))


def filled(expressions, number):
    chance = random.Random(SEED + number)
    values = {name: chance.choice(options) for name, options in VALUES.items()}
    main = template(expressions).replace(ID, json.dumps(chance.choice(IDS)))
    return {"main.tf": main, "terraform.tfvars.json": json.dumps(values)}


def contradictions(claimed, found, expressions, rules=RULES):
    pairs = (
        (f"{rule}_", f"terraform_data.r{n}", text) for rule in rules for n, text in enumerate(expressions)
    )
    return [
        (rule, text, claimed.get((rule, address)))
        for rule, address, text in pairs
        if claimed.get((rule, address)) not in ("unknown", found.get((rule, address)))
    ]


@pytest.mark.parametrize("number", range(FILLINGS))
def test_no_values_overturn_what_was_decided(gate, expressions, claimed, tmp_path, number):
    found = verdicts(gate, write(tmp_path, filled(expressions, number)))
    assert contradictions(claimed, found, expressions, RULES.keys() - {"written"}) == []
    # A literal that may become the value fails already, although these values may not choose it.
    assert [
        each for each in contradictions(claimed, found, expressions, ["written"]) if each[2] != "fail"
    ] == []


@pytest.mark.parametrize("number", range(PLANS))
def test_no_plan_overturns_what_was_decided(gate, expressions, claimed, tmp_path, number):
    plan = tofu.plan(filled(expressions, FILLINGS + number))
    found = verdicts(gate, write(tmp_path, {"plan.json": json.dumps(plan)}) / "plan.json")
    assert contradictions(claimed, found, expressions, RULES.keys() - {"written"}) == []


def test_each_rule_is_both_decided_and_undecided_in_spite_of_unknowns(expressions, claimed):
    """Otherwise the properties would hold for want of cases."""
    with_unknowns = [
        f"terraform_data.r{n}" for n, text in enumerate(expressions) if "var." in text or ID in text
    ]
    for rule in RULES:
        assert {None, "unknown"} <= {claimed.get((f"{rule}_", address)) for address in with_unknowns}, rule
    assert (
        sum(claimed.get((f"{rule}_", address)) == "fail" for rule in RULES for address in with_unknowns) > 50
    )
