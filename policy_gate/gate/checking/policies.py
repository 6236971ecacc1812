"""Policy sets, compiled and narrowed to the rules that the settings choose."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, NamedTuple

from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, PolicyError, did_you_mean
from policy_gate.gate.sisters import is_known_as_sister, sister_types
from policy_gate.model.policy import BUILTIN, PolicySet, Rule
from policy_gate.model.result import PolicyReport
from policy_gate.model.stack import Entity
from policy_gate.policysets.builtin import library_set
from policy_gate.preflight import RULES as PREFLIGHT_RULES
from policy_gate.rego.compile.stored import shown_path
from policy_gate.rego.engine import Engine
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.verdict.selection import Selection, missing_parameters, select_rules

if TYPE_CHECKING:
    from policy_gate.frameworks.assess import Assessor
    from policy_gate.frameworks.definition import Framework

_FILE_NAME_HINT = (
    "A policy's name ends in .rego, in lower case, and neither it nor a folder above it starts with a dot."
)


class Policies(NamedTuple):
    sets: tuple[PolicySet, ...]
    program: Program
    selection: Selection
    warnings: list[GateError]
    assessor: "Assessor | None" = None  # if the settings name a framework

    @property
    def known_rules(self) -> dict[str, Rule]:
        """Every rule, whether it runs or not."""
        return {**self.program.rules, **PREFLIGHT_RULES}

    @property
    def rego_rule_ids(self) -> list[str]:
        return [rule_id for rule_id in self.selection.rules if rule_id in self.program.rules]

    def with_changes(self, settings: Settings) -> "Policies":
        """With the built-in rules on an execution plan's changes turned on."""
        return self._replace(
            selection=select_rules(self.program.rules, PREFLIGHT_RULES, settings, with_changes=True)
        )

    def knows(self, resource: Entity, settings: Settings) -> bool:
        """Whether any rule names its type, even one that is turned off or that only consults it.

        One that waits for a parameter does not count: the rule on tags names most types, and is seldom on.
        """
        types, program = {resource.type, resource.written_type}, self.program
        ready = [name for name, rule in program.rules.items() if not missing_parameters(rule, settings)]
        is_named = any(type in program.reads[name].names for name in ready for type in types)
        return is_named or is_known_as_sister(program, ready, resource)

    def describe(self) -> list[dict[str, Any]]:
        """Each rule as JSON, sorted by id, with whether it runs and the sisters' types that it applies to."""
        rules = {**self.program.rules, **self.selection.rules}
        return [
            {
                **asdict(rules[rule_id]),
                "enabled": rule_id in self.selection.rules,
                "sisters": sister_types(self.program, rule_id),
            }
            for rule_id in sorted(rules)
        ]

    def reports(self) -> list[PolicyReport]:
        running = Counter(rule.source for rule in self.selection.rules.values())
        return [
            PolicyReport(
                source=each.source,
                sha256=each.sha256,
                rules=running[each.source],
                failure_mode=each.failure_mode,
                signature_verified=each.signature_verified,
                fetched=each.region,
            )
            for each in self.sets
        ]


def compile_policies(
    sets: Sequence[PolicySet],
    engine: Engine,
    facts: ProviderFacts,
    settings: Settings,
    frameworks: Sequence["Framework"],
) -> Policies:
    if not sets:
        raise PolicyError("No policy source is configured", f'Name one, such as "{BUILTIN}".')
    program = engine.compile(sets, library_set())
    if taken := sorted(program.rules.keys() & PREFLIGHT_RULES.keys()):
        rule = program.rules[taken[0]]
        raise PolicyError(f'The id "{rule.id}" belongs to the RFS preflight', None, rule.file, rule.line)
    overruled: list[GateError] = []
    if frameworks:
        from policy_gate.frameworks.binding import bind

        settings, overruled = bind(frameworks, program, settings)
    selection = select_rules(program.rules, PREFLIGHT_RULES, settings)
    theirs = [
        rule for rule in program.rules.values() if rule.source != BUILTIN and rule.id in selection.rules
    ]
    warnings = [
        *program.warnings,
        *overruled,
        *selection.warnings,
        *missing_attributes(theirs, program, facts),
    ]
    warnings += _unset_parameters(theirs, program, settings)
    warnings += [
        PolicyError(
            "This file is not loaded, so its rules never run", _FILE_NAME_HINT, shown_path(each, path)
        )
        for each in sets
        for path in each.passed_over
    ]
    assessor = None
    if frameworks:
        from policy_gate.frameworks.assess import Assessor

        assessor = Assessor(frameworks, program, selection.rules, settings)
    return Policies(tuple(sets), program, selection, warnings, assessor)


def _unset_parameters(rules: Sequence[Rule], program: Program, settings: Settings) -> Iterator[GateError]:
    given = settings.parameters.as_input()
    for rule in rules:
        for name in sorted(program.reads[rule.id].parameters().difference(given, rule.parameters)):
            hint = (
                did_you_mean(name, given)
                or "Set it under [parameters], or declare it in the rule's METADATA."
            )
            yield PolicyError(
                f'{rule.id}: it reads the parameter "{name}", which is not set', hint, rule.file, rule.line
            )


def missing_attributes(rules: Sequence[Rule], program: Program, facts: ProviderFacts) -> list[GateError]:
    """A rule that reads a misspelt attribute never fires, and nothing else would tell its author."""
    warnings: list[GateError] = []
    for rule in rules:
        explanations = {facts.explain_missing(*read) for read in program.reads[rule.id].attributes()}
        for explanation in sorted(filter(None, explanations)):
            warnings.append(PolicyError(f"{rule.id}: {explanation}", None, rule.file, rule.line))
    return warnings
