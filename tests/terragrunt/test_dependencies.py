import pytest

from policy_gate.model.variables import VariableAssignment
from tests.support.terragrunt import SOURCE, echo

UNIT = "live/prod/terragrunt.hcl"
NETWORK = {
    "modules/m/main.tf": echo(a="string"),
    "modules/net/main.tf": """
        variable "cidr" { default = "default" }
        resource "huaweicloud_vpc" "v" {
          name = "v"
          cidr = var.cidr
        }
        output "cidr" { value = huaweicloud_vpc.v.cidr }
        output "id" { value = huaweicloud_vpc.v.id }
        output "vpc" { value = huaweicloud_vpc.v }
        output "hidden" {
          value     = "hunter2hunter2"
          sensitive = true
        }
        output "login" { value = { user = "root", password = "hunter3hunter3" } }
    """,
    "live/net/terragrunt.hcl": (
        'terraform {\n  source = "../../modules/net"\n}\ninputs = {\n  cidr = "10.0.0.0/8"\n}'
    ),
}
MOCKS = 'mock_outputs = { cidr = "mock", id = "mock", only_mocked = "mock" }'


def unit(output, more=MOCKS, path="../net"):
    dependency = f'dependency "net" {{\n  config_path = "{path}"\n  {more}\n}}\n'
    return {UNIT: f"{dependency}inputs = {{ a = dependency.net.outputs.{output} }}\n{SOURCE}"}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("cidr", "10.0.0.0/8"),
        ("vpc.cidr", "10.0.0.0/8"),
        ("login.user", "root"),
        ("id", "?dependency.net.outputs.id"),
        ("vpc.status", "?dependency.net.outputs.vpc"),
        ("only_mocked", "?dependency.net.outputs.only_mocked"),
        ("hidden", "?dependency.net.outputs.hidden"),
        ("login.password", "?dependency.net.outputs.login"),
    ],
)
def test_an_output_is_the_units_own_or_unknown_and_never_the_mock(live, output, expected):
    assert live.values({**NETWORK, **unit(output)}) == {"a": expected}


def test_a_trace_goes_on_through_the_dependency(live):
    assert live.trace({**NETWORK, **unit("cidr")}, "a") == [
        f"inputs.a {UNIT}:5",
        f"dependency.net.outputs.cidr {UNIT}:1",
        "output.cidr modules/net/main.tf:6",
        "huaweicloud_vpc.v.cidr modules/net/main.tf:4",
        "inputs.cidr live/net/terragrunt.hcl:5",
    ]


@pytest.mark.parametrize("switch", ["skip_outputs = true", "enabled = false", 'enabled = run_cmd("x")'])
def test_the_outputs_of_a_dependency_that_is_turned_off_are_unknown(live, switch):
    assert live.values({**NETWORK, **unit("cidr", f"{MOCKS}\n{switch}")}) == {"a": "?dependency.net.outputs"}


def test_a_dependency_that_cannot_be_evaluated_is_noted(live):
    files = {
        **NETWORK,
        **unit("cidr"),
        "live/net/terragrunt.hcl": 'terraform {\n  source = "tfr:///a/b/c"\n}',
    }
    assert live.values(files) == {"a": "?dependency.net.outputs"}
    assert [each.message for each in live.stack(files).warnings] == [
        "The outputs of dependency.net are unknown: live/net cannot be evaluated"
    ]


def test_values_that_the_dependency_may_get_from_elsewhere_are_not_guessed(live):
    files = {**NETWORK, **unit("cidr"), "modules/m/more.tf": 'variable "cidr" {}'}
    assert live.values(files, VariableAssignment("cidr", "x")) == {"a": "?dependency.net.outputs.cidr"}
    stacks = [{"path": str(live.folder / "live/net"), "var_files": ["net.tfvars"]}]
    assert live.values(files, stacks=stacks) == {"a": "?dependency.net.outputs"}
    assert live.values(files, environment={"TF_VAR_cidr": "shared"}) == {"a": "shared"}


def test_a_dependency_can_be_copied_from_an_exposed_include(live):
    include = 'include "r" {\n  path = "../../root.hcl"\n  expose = true\n  merge_strategy = "no_merge"\n}\n'
    own = unit("cidr", "", "${include.r.dependency.net.config_path}")[UNIT]
    files = {**NETWORK, "root.hcl": 'dependency "net" {\n  config_path = "../net"\n}', UNIT: include + own}
    assert live.values(files) == {"a": "10.0.0.0/8"}


def test_a_dependency_with_no_outputs_at_all_leaves_any_name_unknown(live):
    files = {**NETWORK, **unit("any"), "modules/net/main.tf": "locals {}"}
    assert live.values(files) == {"a": "?dependency.net.outputs"}


def test_the_digest_covers_the_dependency(live):
    before = live.evaluate({**NETWORK, **unit("cidr")}).snapshot
    after = live.evaluate({"modules/net/more.tf": "# nothing"}).snapshot
    assert set(before.files_read) == {*NETWORK, UNIT}
    assert before.sha256() != after.sha256()


def test_what_terragrunt_would_refuse(live):
    assert 'no attribute "cdir"' in live.error({**NETWORK, **unit("cdir", "")})
    assert live.error(unit("cidr", path="../none")) == f"{UNIT}:1: There is no unit at live/none"
    ring = {"live/net/terragrunt.hcl": unit("x", path="../prod")[UNIT], **unit("cidr")}
    assert "depend on each other: live/prod -> live/net -> live/prod" in live.error(ring)


def test_merged_mocks_whose_names_are_unknown_leave_any_name_unknown(live):
    mocks = 'mock_outputs = jsondecode(run_cmd("x"))\n'
    assert live.values({**NETWORK, **unit("cidr", mocks)}) == {"a": "10.0.0.0/8"}
    merged = f'{mocks}mock_outputs_merge_strategy_with_state = "shallow"'
    assert live.values(unit("any", merged)) == {"a": "?dependency.net.outputs"}


def test_a_unit_gets_the_notes_of_the_dependency_whose_outputs_it_reads(live):
    hook = 'before_hook "vars" {\n commands = ["apply"]\n execute = ["true"]\n}\n}'
    hooked = {"live/net/terragrunt.hcl": NETWORK["live/net/terragrunt.hcl"].replace("}", hook, 1)}
    [note] = live.stack({**NETWORK, **hooked, **unit("cidr")}).warnings
    assert "dependency.net" in note.message
    assert 'The hook "vars" was not run' in note.message


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('try(dependency.net.inputs.cidr, "none")', "?dependency.net.inputs"),
        ('contains(keys(dependency.net.outputs), "only_mocked") ? "a" : "b"', "?dependency.net.outputs"),
    ],
)
def test_neither_a_fallback_nor_a_mocks_key_decides(live, expression, expected):
    text = unit("x")[UNIT].replace("dependency.net.outputs.x", expression)
    assert live.values({**NETWORK, UNIT: text}) == {"a": expected}
