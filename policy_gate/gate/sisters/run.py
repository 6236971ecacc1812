"""Runs the built-in rules on the resources of sister providers, and reports in those providers' names."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.coverage import ResourceKind
from policy_gate.model.policy import BUILTIN, Evaluation, Hit, Translated
from policy_gate.model.stack import Json, Stack
from policy_gate.rego.judge.needs import needs_of
from policy_gate.rego.program.model import Program
from policy_gate.terraform.provider.profile import BASE, region_of
from policy_gate.terraform.provider.sisters.mapping import TypeMapping
from policy_gate.terraform.provider.sisters.profiles import Sister, SisterFacts
from policy_gate.terraform.provider.sisters.scope import applies, names_type
from policy_gate.terraform.provider.sisters.translation import Translation, sisters_in
from policy_gate.terraform.provider.sisters.wording import Wording

Evaluate: TypeAlias = Callable[[Stack, Sequence[str], Mapping[str, Json]], Evaluation]

_UNDECIDED = "Cannot be decided: "


def add_hits(
    target: EvaluatedTarget, program: Program, rule_ids: Iterable[str], evaluate: Evaluate, into: Evaluation
) -> None:
    """Each sister is a cloud of its own."""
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
        # An argument that is newer than the profile may be all that a rule lacked in order to apply.
        self.rule_ids = [rule_id for rule_id, scope in self._scope.items() if scope or translation.newer]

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

    def _counts(self, hit: Hit, mapping: TypeMapping) -> bool:
        """An undecided hit stands where the unknown is, which may be a resource that is only consulted."""
        if mapping in self._scope[hit.rule]:
            return True
        if hit.status != "unknown":
            return False
        if hit.causes & self.translation.newer:
            return hit.rule not in mapping.except_rules
        needs = needs_of(self._program.reads[hit.rule])
        return bool(self._scope[hit.rule]) and not names_type(needs, mapping)

    def _as_written(self, hit: Hit) -> Hit | None:
        """None if the rule does not apply to what the hit is on."""
        originals = self.translation.originals
        if hit.address is None:
            return hit if self._scope[hit.rule] else None
        original = originals.get(hit.address)
        holder = originals.get(hit.related[0]) if hit.status == "unknown" and hit.related else None
        if original is None or not self._counts(hit, original.mapping):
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
