"""What Terraform and OpenTofu added after the release that the other tests plan with."""

import pytest

from tests.support.hcl_text import block, call, called, data
from tests.support.stacks import inputs_of, stack_of, valid_stack

UNKNOWNS = data("x") + 'locals { id = terraform_data.x.id }\nvariable "list" { type = list(string) }\n'


def input_of(files):
    return inputs_of(valid_stack(files))["terraform_data.a"]["input"]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ('convert(["2", 1, 1], set(number))', [1, 2]),
        (
            'convert({ a = {} }, map(object({ acl = optional(string, "private") })))',
            {"a": {"acl": "private"}},
        ),
        ('core::convert("true", bool)', True),
        ('try(convert("a", number), "none")', "none"),
        ('templatestring("$${convert(n, string)}", { n = 1 })', "1"),
        ('assumeequal(local.id, "a")', "a"),
        ('try(assumeequal("b", "a"), "none")', "none"),
        ("assumenotnull(var.list) == null", False),
        ("can(assumenotnull(tostring(null)))", False),
        ('startswith(assumestringprefix(local.id, "vpc-"), "vpc")', True),
        ('can(assumestringprefix("a-${local.id}", "b-"))', False),
        ('assumestringprefix("ab", "a")', "ab"),
        ("length(assumelistlength(assumenotnull(var.list), 2, 2))", 2),
        ("length(assumelistlengthmin(var.list, 1)) > 0", True),
        ("length(assumesetlengthmax(toset(var.list), 3)) < 4", True),
        ("can(assumemaplengthmin({ a = 1 }, 2))", False),
    ],
)
def test_newer_functions(expression, value):
    assert input_of(UNKNOWNS + data("a", f"input = {expression}")) == value


def test_an_output_converts_its_value_to_its_type():
    typed = block('output "y"', 'value = { port = "22" }', "type = object({ port = number })")
    assert input_of(called(call("m") + data("a", "input = module.m.y"), typed)) == {"port": 22}
    [error] = stack_of(block('output "y"', 'value = "a"', "type = number")).errors
    assert "does not suit output.y" in error.message


def test_newer_blocks_and_arguments_are_read():
    main = (
        block("language", 'compatible_with { opentofu = ">= 1.12" }')
        + block('variable "folder"', 'default = "m"', "const = true")
        + block('variable "token"', 'default = "x"', "ephemeral = true")
        + block('module "m"', 'source = "./${var.folder}"')
        + block('action "acme_notify" "n"', 'config { text = "made" }')
        + data(
            "a",
            "input = 1",
            "store { input = var.token }",
            block("lifecycle", block("action_trigger", "actions = [action.acme_notify.n]")),
        )
        + data("b", "input = terraform_data.a.store")
    )
    stack = valid_stack(called(main, data("c") + block("import", "to = terraform_data.c", 'id = "x"')))
    assert [item["unknown"] for item in inputs_of(stack).values()].count([[]]) == 1
    assert "module.m.terraform_data.c" in stack.entities
    assert ["action is not checked" in warning.message for warning in stack.warnings] == [True]


def test_the_provisioner_of_a_removed_block_gets_a_note():
    provisioner = block('provisioner "local-exec"', "when = destroy", 'command = "true"')
    stack = valid_stack({"main.tf": block("removed", "from = terraform_data.a", provisioner)})
    assert ["provisioner" in warning.message for warning in stack.warnings] == [True]
