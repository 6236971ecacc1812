"""The built-in rules on sister providers. A run that meets none imports nothing beyond this file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.policy import Evaluation, Hit, Rule
from policy_gate.model.stack import Entity, Json, Stack
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.profile import BASE, has_sister_prefix


class Advice(NamedTuple):
    rule: str
    type: str
    text: str | None  # None for the rule's own


def check_sisters(
    target: EvaluatedTarget,
    program: Program,
    rule_ids: Iterable[str],
    evaluate: Callable[[Stack, Sequence[str], Mapping[str, Json]], Evaluation],
    into: Evaluation,
) -> None:
    """Add to the evaluation of the stack as it is written."""
    if any(map(has_sister_prefix, {entity.type for entity in target.stack.entities.values()})):
        from policy_gate.gate.sisters.run import add_hits

        add_hits(target, program, rule_ids, evaluate, into)


def sister_types(program: Program, rule_id: str) -> dict[str, list[str]]:
    """By sister provider, the types that a rule applies to. A provider's own name stands for its block."""
    from policy_gate.gate.sisters.reach import types_of

    return types_of(program, rule_id)


def is_known_as_sister(program: Program, rule_ids: Iterable[str], resource: Entity) -> bool:
    """Whether a built-in rule among these applies to a sister's type, or consults it."""
    if not has_sister_prefix(resource.type):
        return False
    from policy_gate.gate.sisters.reach import is_known

    return is_known(program, rule_ids, resource)


def advice_in(hits: Iterable[Hit], stack: Stack) -> set[Advice]:
    return {
        Advice(hit.rule, stack.entities[hit.address].type, hit.translated.advice)
        if hit.translated and hit.address in stack.entities
        else Advice(hit.rule, BASE, None)
        for hit in hits
    }


def with_advice(rules: Mapping[str, Rule], advice: Iterable[Advice]) -> dict[str, Rule]:
    """The rules, each with a fix that suits what it found. Where that differs, it says for which types."""
    by_rule: dict[str, dict[str, list[str]]] = {}
    for rule_id, type, text in sorted(set(advice), key=lambda one: (one.text is not None, one.type)):
        by_rule.setdefault(rule_id, {}).setdefault(text or rules[rule_id].fix, []).append(type)
    worded = dict(rules)
    for rule_id, texts in by_rule.items():
        labelled = (f"For {', '.join(types)}: {text.strip()}" for text, types in texts.items())
        worded[rule_id] = replace(rules[rule_id], fix=" ".join(labelled if len(texts) > 1 else texts))
    return worded
