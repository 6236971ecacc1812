import pytest

from policy_gate.model.variables import GivenVariables, VariableAssignment, VariableFile
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import evaluate_stack
from policy_gate.values.marks import Cause
from tests.support.hcl_text import block, condition, data
from tests.support.stacks import snapshot_of, stack_of, valid_stack


def value_of(stack, name):
    return stack.entities[f"var.{name}"].values.get("value")


def test_later_sources_win():
    files = {
        "main.tf": "".join(f'variable "{name}" {{ default = "default" }}\n' for name in "abcdef"),
        "terraform.tfvars": "".join(f'{name} = "tfvars"\n' for name in "cdef"),
        "x.auto.tfvars": "".join(f'{name} = "auto"\n' for name in "def"),
    }
    stack = valid_stack(
        files,
        VariableAssignment("e", "early flag"),
        VariableFile("prod.tfvars.json", b'{"e": "file", "f": "file"}'),
        VariableAssignment("f", "flag"),
        environment=dict.fromkeys("bcdefz", "environment"),
    )
    found = [value_of(stack, name) for name in "abcdef"]
    assert found == ["default", "environment", "tfvars", "auto", "file", "flag"]
    sources = {name: given.source for name, given in stack.given.items()}
    assert list(sources.values()) == [
        "TF_VAR_b",
        "terraform.tfvars",
        "x.auto.tfvars",
        "prod.tfvars.json",
        "--var f",
    ]


@pytest.mark.parametrize(
    ("declared", "text", "value", "hcl"),
    [
        ("", '["a"]', '["a"]', r'"[\"a\"]"'),
        ("type = string", "${a}\n", "${a}\n", r'"$${a}\n"'),
        ("type = number", "22", 22, '"22"'),
        ("type = bool", "true", True, '"true"'),
        ("type = list(string)", '["a", 1]', ["a", "1"], '["a", 1]'),
        ("type = any", "{ a = 0.1, b = null }", {"a": 0.1}, '{"a" = 0.1, "b" = null}'),
    ],
)
def test_a_flag_is_text_unless_the_type_is_complex(declared, text, value, hcl):
    stack = valid_stack(f'variable "a" {{ {declared} }}', VariableAssignment("a", text))
    assert value_of(stack, "a") == value
    assert stack.given["a"].hcl == hcl
    assert stack.given["a"].string == (text if hcl.startswith('"') else None)


def test_an_undeclared_flag_is_an_error_and_an_undeclared_line_a_warning():
    stack = stack_of(
        'variable "acl" {}', VariableAssignment("acls", "x"), VariableFile("a.tfvars", b"acll = 1")
    )
    assert [(error.kind, error.hint) for error in stack.errors] == [("usage", 'Did you mean "acl"?')]
    assert [(warning.file, warning.line) for warning in stack.warnings] == [("a.tfvars", 1)]


def test_a_variable_without_a_value_is_unknown():
    stack = valid_stack('variable "acl" {}\n' + data("a", "input = var.acl"))
    [hole] = stack.entities["terraform_data.a"].holes
    assert (hole.causes, hole.is_set) == ({Cause("variable", "var.acl")}, True)
    assert stack.entities["var.acl"].values["given"] is False


def test_an_encrypted_value_is_unknown_and_displaces_the_default():
    option = VariableAssignment("a", "ciphertext", origin="vars_structure", encrypted=True)
    stack = valid_stack('variable "a" { default = "private" }\n' + data("a", "input = var.a"), option)
    assert (stack.entities["terraform_data.a"].values, stack.given) == ({}, {})
    assert [step.what for step in stack.explainer.trace("terraform_data.a", ("input",))] == [
        "vars_structure a"
    ]


def test_a_failed_validation_points_at_the_given_value():
    template = block('variable "a"', condition("validation", "var.a > 1"))
    [error] = stack_of(template, VariableFile("prod.tfvars", b"\na = 1")).errors
    assert (error.file, error.line, error.hint) == ("prod.tfvars", 2, "The rule is at main.tf:3.")
    assert stack_of(template).errors == []


@pytest.mark.parametrize(
    "lines",
    [
        ("type = number", "sensitive = true"),
        ("type = list(string)",),
        ("sensitive = true", block("validation", 'condition = var.a == ""', "error_message = var.a")),
    ],
)
def test_errors_do_not_quote_a_secret(lines):
    [error] = stack_of(block('variable "a"', *lines), VariableAssignment("a", "hunter2 hunter2")).errors
    assert "hunter2" not in f"{error} {error.hint} {error.args}"


def test_a_lone_file_is_read_alone():
    files = {"a.tf": 'variable "a" { default = 1 }', "b.tf": "{", "terraform.tfvars": "a = 2"}
    stack = evaluate_stack(snapshot_of(files, file="a.tf"), GivenVariables(), facts=ProviderFacts())
    assert (stack.errors, value_of(stack, "a")) == ([], 1)
    assert "terraform.tfvars is not read" in stack.warnings[0].message


def test_the_workspace_is_the_given_one():
    stack = valid_stack(data("a", "input = terraform.workspace"), workspace="prod")
    assert stack.entities["terraform_data.a"].values["input"] == "prod"
