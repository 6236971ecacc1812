"""Which rules run, and at what severity."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, PolicyError, UsageError, did_you_mean
from policy_gate.model.changes import CHANGES
from policy_gate.model.policy import BUILTIN, Rule, Severity


class Selection(NamedTuple):
    rules: dict[str, Rule]  # those that run, at their configured severities
    overridden: frozenset[str]  # rules whose configured severity also beats a finding's own
    warnings: list[GateError]


def names_rule(selector: str, rule: Rule) -> bool:
    """Whether an id, a pattern or a service names the rule."""
    return selector in (rule.id, rule.service) or fnmatchcase(rule.id, selector)


def names_any(selector: str, rules: Mapping[str, Rule]) -> bool:
    return selector in rules or any(names_rule(selector, rule) for rule in rules.values())


def rules_named(selector: str, rules: Mapping[str, Rule], setting: str) -> list[Rule]:
    named = [rule for rule in rules.values() if names_rule(selector, rule)]
    if not named:
        known = {*rules, *(rule.service for rule in rules.values() if rule.service)}
        hint = did_you_mean(selector, known) or "`policy-gate policy list` shows the rules."
        raise UsageError(f'{setting}: no rule or service matches "{selector}"', hint)
    return named


def select_rules(
    policy_rules: Mapping[str, Rule],
    preflight: Mapping[str, Rule],
    settings: Settings,
    *,
    with_changes: bool = False,
) -> Selection:
    """Apply the settings. `select` narrows the policies' rules only, never the target's preflight."""
    known = {**policy_rules, **preflight}

    def ids(selectors: Iterable[str], setting: str) -> set[str]:
        return {rule.id for selector in selectors for rule in rules_named(selector, known, setting)}

    ids(settings.waiver_policy.forbid, "waiver_policy.forbid")  # a misspelling would forbid nothing
    chosen = ids(settings.rules.select, "rules.select") if settings.rules.select else set(policy_rules)
    chosen = chosen | preflight.keys() if settings.target else chosen - preflight.keys()
    chosen -= {rule.id for rule in preflight.values() if rule.service == CHANGES and not with_changes}
    chosen -= ids(settings.rules.ignore, "rules.ignore")

    warnings = _check_parameters(policy_rules, settings)
    for rule in (known[rule_id] for rule_id in sorted(chosen)):
        if missing := missing_parameters(rule, settings):
            chosen.remove(rule.id)
            if rule.id in settings.rules.select:
                hint = f"Set {', '.join(missing)} under [parameters] in policy-gate.toml."
                raise UsageError(f"{rule.id} is selected, but needs a parameter", hint)
    if not chosen:
        raise PolicyError("No rule is left to run", "Check `select`, `ignore` and [parameters].")

    severities = _severities(known, settings)
    rules = {
        rule.id: replace(rule, severity=severities[rule.id]) if rule.id in severities else rule
        for rule in known.values()
        if rule.id in chosen
    }
    return Selection(rules, frozenset(severities), warnings)


def missing_parameters(rule: Rule, settings: Settings) -> list[str]:
    return [name for name in rule.requires if name not in settings.parameters.as_input()]


def _severities(known: Mapping[str, Rule], settings: Settings) -> dict[str, Severity]:
    ids_last = sorted(settings.rules.severity.items(), key=lambda entry: entry[0] in known)
    return {
        rule.id: severity
        for selector, severity in ids_last
        for rule in rules_named(selector, known, "rules.severity")
    }


def _check_parameters(rules: Mapping[str, Rule], settings: Settings) -> list[GateError]:
    """A misspelt parameter would leave its rule off. Users' rules need not declare theirs, though."""
    declared = {name for rule in rules.values() for name in (*rule.requires, *rule.parameters)}
    only_builtin = all(rule.source == BUILTIN for rule in rules.values())
    warnings: list[GateError] = []
    for name in sorted((settings.parameters.model_extra or {}).keys() - declared):
        error = UsageError(f'parameters: no rule declares "{name}"', did_you_mean(name, declared))
        if only_builtin:
            raise error
        if error.hint:
            warnings.append(error)
    return warnings
