from pathlib import Path

import pytest

from policy_gate.config.environment import Environment
from policy_gate.config.load import load_settings
from policy_gate.errors import GateError
from tests.support.cli import write


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def loaded(text, variables=None, **flags):
        write(tmp_path, {"policy-gate.toml": text})
        return load_settings(environment=Environment(variables or {}), **flags)

    return loaded


def test_a_flag_beats_a_variable_which_beats_the_file(load):
    text, variables = 'fail_on = "low"', {"POLICY_GATE_FAIL_ON": "medium"}
    assert load(text).fail_on == "low"
    assert load(text, variables).fail_on == "medium"
    assert load(text, variables, fail_on="critical").fail_on == "critical"


@pytest.mark.parametrize("name", ["exclude", "frameworks", "allow_data_loss", "terragrunt_env"])
def test_a_variable_gives_a_list_with_commas(load, name):
    assert getattr(load("", {f"POLICY_GATE_{name.upper()}": "a,b"}), name) == ("a", "b")


def test_huaweis_region_variable_comes_after_the_file(load):
    variables = {"HW_REGION_NAME": "cn-east-3"}
    assert load("", variables).region == "cn-east-3"
    assert load('region = "cn-north-4"', variables).region == "cn-north-4"


def test_the_providers_older_region_variable_is_read_unless_it_is_openstacks(load):
    assert load("", {"OS_REGION_NAME": "cn-east-3"}).region == "cn-east-3"
    assert load("", {"OS_REGION_NAME": "cn-east-3", "HW_REGION_NAME": "eu-de"}).region == "eu-de"
    assert load("", {"OS_REGION_NAME": "RegionOne"}).region is None


def test_a_region_flag_beats_the_regions_of_configured_stacks(load):
    text = '[[stacks]]\npath = "a"\n[stacks.environments.prod]\nregion = "cn-east-3"'
    assert load(text).stacks[0].environments["prod"].region == "cn-east-3"
    assert load(text, region="cn-north-4").stacks[0].environments["prod"].region == "cn-north-4"


def test_selecting_by_flag_keeps_the_files_severities(load):
    rules = load('[rules.severity]\na = "low"', rules={"select": ["a"]}).rules
    assert (rules.select, rules.severity) == (("a",), {"a": "low"})


def test_the_file_is_found_upwards_and_its_paths_are_relative_to_it(tmp_path, monkeypatch):
    text = 'policies = ["builtin", "rules", "obs://b/k"]\nbaseline = "base.json"'
    write(tmp_path, {".git/HEAD": "", "policy-gate.toml": text, "envs/prod/main.tf": ""})
    monkeypatch.chdir(tmp_path / "envs/prod")
    settings = load_settings(environment=Environment())
    assert [policy.source for policy in settings.policies] == ["builtin", "../../rules", "obs://b/k"]
    assert settings.baseline == Path("../../base.json")


def test_a_file_above_the_repository_is_not_used(tmp_path, monkeypatch):
    write(tmp_path, {"policy-gate.toml": 'fail_on = "never"', "repo/.git/HEAD": ""})
    monkeypatch.chdir(tmp_path / "repo")
    assert load_settings(environment=Environment()).fail_on == "high"


def test_a_byte_order_mark_and_crlf_are_read(load):
    assert load(b'\xef\xbb\xbffail_on = "low"\r\nregion = "cn-north-4"').fail_on == "low"


WAIVER = '[[waivers]]\nrule = "a"\naddress = "b"\n'


@pytest.mark.parametrize(
    ("text", "line", "message", "hint"),
    [
        ('\n\nfail_onn = "low"', 1, "fail_onn: no such key", '"fail_on"'),
        ("[limits]\ninstance = 5", 2, "limits.instance: no such key", '"instances"'),
        (WAIVER + 'reason = "c"\n' + WAIVER + 'raeson = "c"', 8, "waivers[1].raeson", '"reason"'),
        (WAIVER, 1, "waivers[0].reason: this key is required", ""),
        (WAIVER + 'reason = " "', 4, "waivers[0].reason", ""),
        ('[[stacks]]\npath = "a"\n[stacks.environments.p]\nvar_file = []', 4, "var_file", '"var_files"'),
        ('fail_on = "severe"', 1, "'critical' or 'never'", ""),
        ('[parameters]\nrequired_tags = "env"', 2, "parameters.required_tags", ""),
        ('policies = "rules"', 1, "expected a list", ""),
        ('opa = "./evil"', 1, "cannot be set here", "POLICY_GATE_OPA"),
        ("a = 1\nb = = 2", 2, "Invalid TOML", ""),
        ('a = 1\r\nfail_on =\xa0"low"', 2, "Invalid TOML", "no-break space"),
        ("fail_on = “low”", 1, "Invalid TOML", "left double quotation mark"),
        ('exclude = ["a"，"b"]', 1, "Invalid TOML", "fullwidth comma"),
        ("region = 1".encode("utf-16"), 1, "UTF-16", ""),
    ],
)
def test_a_mistake_is_named_with_its_line(load, text, line, message, hint):
    with pytest.raises(GateError) as raised:
        load(text)
    error = raised.value
    assert (error.file, error.line) == ("policy-gate.toml", line)
    assert message in error.message
    assert hint in (error.hint or "")


def test_a_wrong_variable_is_named(load):
    with pytest.raises(GateError, match="POLICY_GATE_ON_UNKNOWN"):
        load("", {"POLICY_GATE_ON_UNKNOWN": "pass"})
