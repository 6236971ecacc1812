import pytest

from policy_gate.config.settings import Settings
from policy_gate.errors import GateError
from policy_gate.model.policy import Rule
from policy_gate.verdict.selection import select_rules

RULES = {
    rule.id: rule
    for rule in [
        Rule("obs-acl", "", service="obs", source="builtin"),
        Rule("obs-logging", "", "medium", service="obs", source="builtin"),
        Rule("sg-ssh", "", "critical", service="vpc", source="builtin"),
        Rule("required-tags", "", "low", requires=("required_tags",), source="builtin"),
    ]
}
PREFLIGHT = {"rfs-size": Rule("rfs-size", "")}


def selected(**settings):
    return select_rules(RULES, PREFLIGHT, Settings(**settings)).rules


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"obs-acl", "obs-logging", "sg-ssh"}),
        ({"parameters": {"required_tags": ["env"]}}, set(RULES)),
        ({"rules": {"select": ["vpc", "obs-a*"]}}, {"obs-acl", "sg-ssh"}),
        ({"rules": {"select": ["obs"], "ignore": ["obs-acl"]}}, {"obs-logging"}),
        ({"rules": {"select": ["sg-ssh"]}, "target": "rfs"}, {"sg-ssh", "rfs-size"}),
    ],
)
def test_rules_are_chosen_by_id_pattern_and_service(settings, expected):
    assert set(selected(**settings)) == expected


def test_an_ids_severity_beats_a_patterns():
    rules = selected(rules={"severity": {"obs-acl": "critical", "obs-*": "low"}})
    assert (rules["obs-acl"].severity, rules["obs-logging"].severity) == ("critical", "low")


@pytest.mark.parametrize(
    ("settings", "hint"),
    [
        ({"rules": {"ignore": ["obs-loging"]}}, '"obs-logging"'),
        ({"rules": {"severity": {"sg-shh": "low"}}}, '"sg-ssh"'),
        ({"waiver_policy": {"forbid": ["sg-shh"]}}, '"sg-ssh"'),
        ({"parameters": {"required_tag": ["env"]}}, '"required_tags"'),
        ({"rules": {"select": ["required-tags"]}}, "required_tags"),
        ({"rules": {"ignore": ["*"]}}, "ignore"),
    ],
)
def test_a_choice_that_would_check_less_than_was_meant_is_an_error(settings, hint):
    with pytest.raises(GateError) as raised:
        selected(**settings)
    assert hint in raised.value.hint
