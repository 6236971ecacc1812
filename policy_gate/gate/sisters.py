"""Runs the built-in rules on the resources of sister providers, and reports in those providers' names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeAlias

from policy_gate.gate.templates import EvaluatedTarget
from policy_gate.model.coverage import ResourceKind, provider_of
from policy_gate.model.policy import BUILTIN, Evaluation, Hit, Rule, Translated
from policy_gate.model.stack import Json, Stack
from policy_gate.rego.judge.needs import needs_of
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.profile import BASE, region_of
from policy_gate.terraform.provider.sisters.mapping import TypeMapping
from policy_gate.terraform.provider.sisters.profiles import Sister, SisterFacts, all_sisters, sister_named
from policy_gate.terraform.provider.sisters.scope import applies, names_type
from policy_gate.terraform.provider.sisters.translation import Translation, sisters_in
from policy_gate.terraform.provider.sisters.wording import Wording

Evaluate: TypeAlias = Callable[[Stack, Sequence[str], Mapping[str, Json]], Evaluation]

_UNDECIDED = "Cannot be decided: "


class Advice(NamedTuple):
    rule: str
    type: str
    text: str | None  # None for the rule's own


def sister_types(program: Program, rule_id: str) -> dict[str, list[str]]:
    """By sister provider, the types that a rule applies to. A provider's own name stands for its block."""
    if rule_id not in program.rules or program.rules[rule_id].source != BUILTIN:
        return {}
    bodies = needs_of(program.reads[rule_id])
    found = {
        sister.name: sorted(
            {
                mapping.name
                for mappings in sister.by_base.values()
                for mapping in mappings
                if names_type(bodies, mapping) and applies(rule_id, bodies, sister, mapping)
            }
        )
        for sister in all_sisters()
    }
    return {name: types for name, types in found.items() if types}


def is_known_as_sister(program: Program, type: str) -> bool:
    """Whether any built-in rule applies to a sister's type or consults it, even a rule that is off."""
    sister = sister_named(provider_of(type))
    if sister is None or (mapping := sister.mappings.get(("resources", type))) is None:
        return False
    for rule_id, reads in program.reads.items():
        if program.rules[rule_id].source == BUILTIN and mapping.base in reads.names:
            bodies = needs_of(reads)
            subjects = [mapping] if names_type(bodies, mapping) else sister.mappings.values()
            if any(names_type(bodies, one) and applies(rule_id, bodies, sister, one) for one in subjects):
                return True
    return False


def check_sisters(
    target: EvaluatedTarget, program: Program, rule_ids: Iterable[str], evaluate: Evaluate, into: Evaluation
) -> None:
    """Add to the evaluation of the stack as it is written. Each sister is a cloud of its own."""
    stack = target.stack
    built_in = [rule_id for rule_id in rule_ids if program.rules[rule_id].source == BUILTIN]
    sisters = sisters_in(stack) if built_in else []
    if sisters and stack.plan is not None:
        from policy_gate.terraform.plan.reader import read_plan

        # Only facts tell an argument that is left to the provider from one that will be set.
        stack = read_plan(target.snapshot, SisterFacts())
    for sister in sisters:
        run = _Run(Translation(stack, sister), program, built_in)
        run.merge(evaluate(run.translation.stack, run.rule_ids, _context(target, run.translation)), into)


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


def _context(target: EvaluatedTarget, translation: Translation) -> Mapping[str, Json]:
    """The region in one provider's block says nothing of another provider's."""
    is_borrowed = target.region == target.stack.region != region_of(translation.stack.entities, [BASE])
    return {**target.context, "region": None} if is_borrowed else target.context


class _Run:
    def __init__(self, translation: Translation, program: Program, rule_ids: Sequence[str]) -> None:
        self.translation, self._program = translation, program
        self._sister: Sister = translation.sister
        mappings = {original.mapping for original in translation.originals.values()}
        reads = program.reads.for_types(rule_ids, {mapping.base for mapping in mappings})
        self._scope: dict[str, set[TypeMapping]] = {
            rule_id: {one for one in mappings if applies(rule_id, needs_of(read_set), self._sister, one)}
            for rule_id, read_set in reads.items()
        }
        self.rule_ids = [rule_id for rule_id, scope in self._scope.items() if scope]

    def merge(self, evaluation: Evaluation, into: Evaluation) -> None:
        known = set(into.hits)
        hits = [hit for hit in map(self._as_written, evaluation.hits) if hit]
        into.hits += [hit for hit in dict.fromkeys(hits) if hit not in known]
        into.errors += evaluation.errors
        into.printed += evaluation.printed
        translated = self.translation.stack.entities
        kinds = {
            (original.mapping, ResourceKind.of(translated[address]), ResourceKind.of(original.entity))
            for address, original in self.translation.originals.items()
            if original.entity.section == "resources"
        }
        for rule_id, applied in evaluation.applied.items():
            written = {
                own for mapping, kind, own in kinds if kind in applied and mapping in self._scope[rule_id]
            }
            into.applied[rule_id] = into.applied.get(rule_id, frozenset()) | written

    def _as_written(self, hit: Hit) -> Hit | None:
        """None if the rule does not apply to what the hit is on."""
        originals = self.translation.originals
        if hit.address is None:
            return hit
        original = originals.get(hit.address)
        holder = originals.get(hit.related[0]) if hit.status == "unknown" and hit.related else None
        if original is None or original.mapping not in self._scope[hit.rule]:
            return None
        wording = Wording(self._sister, original.mapping, hit.path)
        message = (Wording(self._sister, holder.mapping) if holder else wording).message(hit.message)
        advice = wording.advice(hit.rule, self._program.rules[hit.rule].fix)
        hit = replace(
            hit,
            message=self.translation.with_written_addresses(message),
            address=original.entity.address,
            path=original.path(hit.path) or (),
            related=tuple(originals[one].entity.address if one in originals else one for one in hit.related),
            translated=Translated(self.translation.stack, hit.address, hit.path, advice),
        )
        if original.doubt and hit.status == "fail":
            message = f"{_UNDECIDED}it is unknown whether {'.'.join(original.mapping.when)} is set"
            return replace(hit, status="unknown", message=message, causes=original.doubt)
        return hit
