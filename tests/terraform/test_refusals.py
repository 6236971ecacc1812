import pytest

from tests.support.hcl_text import block, data
from tests.support.stacks import inputs_of, stack_of, valid_stack
from tests.terraform.stack_cases import ACCEPTED, REFUSED


@pytest.mark.parametrize("name", REFUSED)
def test_one_error_names_the_place_and_the_cause(name):
    files, words = REFUSED[name]
    [error] = stack_of(files).errors
    assert words in error.message
    assert error.file
    assert error.line


@pytest.mark.parametrize("name", ACCEPTED)
def test_odd_but_valid_stacks_are_accepted(name):
    assert stack_of(ACCEPTED[name]).errors == []


def test_a_failed_argument_is_unknown_and_the_rest_is_evaluated():
    stack = stack_of(data("a", 'input = [1]["x"]', 'triggers_replace = "kept"') + data("b", "input = 2"))
    assert [(error.kind, error.line) for error in stack.errors] == [("template", 2)]
    broken = stack.entities["terraform_data.a"]
    assert broken.values == {"triggers_replace": "kept"}
    assert [(hole.path, {cause.kind for cause in hole.causes}) for hole in broken.holes] == [
        (("input",), {"error"})
    ]
    assert inputs_of(stack)["terraform_data.b"]["input"] == 2


def test_an_error_is_not_repeated_for_each_instance():
    stack = stack_of(data("a", "count = 500", 'input = {}["k${count.index}"]'))
    assert 1 <= len(stack.errors) <= 3


def test_a_file_that_does_not_parse_causes_no_further_errors():
    stack = stack_of({"main.tf": data("a", "input = var.acl"), "variables.tf": 'variable "acl" {'})
    assert [error.file for error in stack.errors] == ["variables.tf"]
    assert set(stack.sources) == {"main.tf", "variables.tf"}
    assert inputs_of(stack)["terraform_data.a"]["unknown"] == [[]]


def test_a_folder_without_templates_is_an_error():
    [error] = stack_of({"README.md": "", ".hidden.tf": ""}).errors
    assert (error.kind, error.message) == ("input", "No template found in .")


def test_an_argument_of_the_wrong_type_is_reported_at_its_line():
    stack = stack_of('resource "huaweicloud_obs_bucket" "b" {\n bucket = "b"\n versioning = "maybe"\n}')
    assert [error.line for error in stack.errors] == [3]
    assert stack.entities["huaweicloud_obs_bucket.b"].values["bucket"] == "b"


def test_a_failed_check_only_warns():
    [warning] = valid_stack(ACCEPTED["failed check"]).warnings
    assert warning.message == "An assertion of check.c fails: Not so."


def test_each_override_file_may_replace_the_backend():
    files = {
        name: block("terraform", f'backend "local" {{ path = "{name}" }}')
        for name in ("main.tf", "a_override.tf", "b_override.tf")
    }
    assert valid_stack(files).settings["backend"] == {"local": {"path": "b_override.tf"}}


@pytest.mark.parametrize("source", ["git::file:///modules/a", "github.com/acme/a"])
def test_only_a_module_from_a_registry_has_a_version(source):
    stack = stack_of(block('module "a"', f'source = "{source}"', 'version = "1.0.0"'))
    assert (stack.errors[0].message, stack.errors[0].line) == (
        "Only a module from a registry has a version",
        3,
    )
