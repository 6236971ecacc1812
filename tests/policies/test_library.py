"""The built-in rules. Their own tests lie beside them; the provider facts stand in for its schema."""

import re

from policy_gate.config.parameters import Parameters
from policy_gate.gate.search.targets import Target
from policy_gate.hcl.annotations import annotations
from policy_gate.source import SourceFile
from tests.support.cli import gate
from tests.support.programs import REPOSITORY
from tools import rule_reference

POLICIES = REPOSITORY / "policies"


def paths_in(values, path=()):
    """The paths of the attributes and blocks, and of whatever lies within them."""
    for key, value in values.items():
        yield (*path, key)
        for item in value if isinstance(value, list) else ():
            if isinstance(item, dict):
                yield from paths_in(item, (*path, key))


def test_every_rules_own_tests_pass_without_a_warning():
    run = gate("policy", "test", "policies", cwd=REPOSITORY)
    assert (run.status, run.err) == (0, ""), run.out
    assert int(re.search(r"(\d+) passed", run.out)[1]) > 200


def test_every_rule_is_described_and_has_a_test_that_it_fails(library):
    _, program = library
    assert len(program.rules) >= 200
    for rule in program.rules.values():
        stem = POLICIES / rule.service / rule.id.replace("-", "_")
        assert "#   severity: " in stem.with_suffix(".rego").read_text(), rule.id
        assert all([rule.title, rule.description, rule.fix]), rule.id
        test = SourceFile("test.tf", stem.with_name(f"{stem.name}_test.tf").read_text())
        assert any(each.text.startswith("fail") for each in annotations(test, "expect")), rule.id


def test_rules_declare_the_parameters_that_they_read_and_each_has_a_rule(library):
    _, program = library
    for rule in program.rules.values():
        source = (POLICIES / rule.service / f"{rule.id.replace('-', '_')}.rego").read_text()
        assert set(re.findall(r"context\.parameters\.(\w+)", source)) <= set(rule.parameters), rule.id
        without_default = {name for name in rule.parameters if Parameters.model_fields[name].default is None}
        assert set(rule.requires) == without_default, rule.id
    assert {name for rule in program.rules.values() for name in rule.parameters} == set(
        Parameters.model_fields
    )


def test_rules_read_only_what_the_provider_has(library):
    opened, program = library
    facts = opened.reader.facts
    for rule_id, reads in program.reads.items():
        for section, type_name, path in reads.attributes():
            if type_name == "terraform_remote_state":  # Terraform's own
                continue
            assert facts.block(section, type_name) is not None, (rule_id, type_name)
            assert facts.explain_missing(section, type_name, path) is None, rule_id


def test_test_templates_set_only_what_the_provider_has(library):
    opened, _ = library
    facts, wrong = opened.reader.facts, []
    for template in sorted(POLICIES.rglob("*_test.tf")):
        stack = opened.reader.evaluate(Target(template.name, str(template))).stack
        for entity in stack.entities.values():
            if not entity.type.startswith("huaweicloud"):
                continue
            assert facts.block(entity.section, entity.type) is not None, (template.name, entity.type)
            paths = [*paths_in(entity.values), *(hole.path for hole in entity.holes)]
            missing = (facts.explain_missing(entity.section, entity.type, path) for path in paths)
            wrong += [(template.name, text) for text in missing if text]
            wrong += [(template.name, name) for name in entity.read_only & entity.values.keys()]
    assert wrong == []


def test_the_rule_reference_is_current():
    assert rule_reference.PAGE.read_text("utf-8") == rule_reference.page(), (
        "run python -m tools.rule_reference"
    )
