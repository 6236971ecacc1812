"""Evaluating rules on one stack, so that each ends as hits, as undecided, or as an error."""

import hashlib
import json
import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from policy_gate.errors import GateError, PolicyError
from policy_gate.limits import Limits
from policy_gate.model.policy import Evaluation, Hit, Rule
from policy_gate.model.stack import Entity, Json, Stack
from policy_gate.rego.input.document import PolicyInput, build_input
from policy_gate.rego.judge.coverage import Applicability
from policy_gate.rego.judge.decide import decide, without_holes
from policy_gate.rego.judge.futile import Futility
from policy_gate.rego.judge.stakes import Stakes
from policy_gate.rego.judge.suspects import Inquiry
from policy_gate.rego.opa.asking import Answers, Fault, ask_all
from policy_gate.rego.opa.sidecar import Question, Sidecar
from policy_gate.rego.program.assemble import Assembly
from policy_gate.rego.program.model import Program
from policy_gate.rego.program.printer import PRINT_PREFIX
from policy_gate.rego.reads.inspected import Bodies, inspected_by
from policy_gate.rego.results import SHAPE_HINT, ResultReader, Results

_IF_INVENTED = (
    "the type has an argument that the template leaves out. Check a plan, or give --provider-schema"
)


class StackRun:
    def __init__(
        self,
        sidecar: Sidecar,
        assembly: Assembly,
        program: Program,
        stack: Stack,
        context: Mapping[str, Json],
        limits: Limits,
    ) -> None:
        self.evaluation = Evaluation()
        self._sidecar, self._assembly, self._program, self._limits = sidecar, assembly, program, limits
        self._reader = ResultReader(stack)
        self._applicability = Applicability(stack, context)
        self._name = context.get("stack") or "."
        self._conftest = _conftest_data(stack, context)
        # A rule may be run in several dialects, and says much the same in each.
        self._returned: dict[str, set[Hit]] = {}
        self._kept: set[Hit] = set()

    def run(self, given: PolicyInput, rule_ids: Sequence[str], *, printing: bool) -> None:
        if given.dialect.condition:
            self._try_possibility(given, rule_ids)
            return
        # Capturing makes OPA trace every step, so only the rules that print pay for it.
        printers = self._printers([one for one in rule_ids if one not in self._returned]) if printing else []
        for group in filter(None, (printers, [rule_id for rule_id in rule_ids if rule_id not in printers])):
            answers = self._ask(Question(group, given.document, printing=group is printers))
            self.evaluation.printed += answers.printed
            aborted = [rule_id for rule_id, fault in answers.faults.items() if fault.kind == "aborted"]
            if aborted and group is printers:  # an error comes without what was printed before it
                lenient = Question(aborted, given.document, strict=False, printing=True)
                self.evaluation.printed += self._ask(lenient).printed
            for rule_id in group:
                rule = self._program.rules[rule_id]
                if rule_id in answers.faults:
                    self._settle_fault(given, rule, answers.faults[rule_id])
                else:
                    self._settle(given, rule, answers.values[rule_id])

    def _try_possibility(self, given: PolicyInput, rule_ids: Sequence[str]) -> None:
        """What a rule finds only if the provider fills an omitted argument in, or does not, is undecided."""
        rule_ids = [rule_id for rule_id in rule_ids if rule_id in self._returned]
        if not rule_ids:
            return
        answers = self._ask(Question(rule_ids, given.document, strict=False))
        for rule_id in rule_ids:
            rule = self._program.rules[rule_id]
            if rule_id in answers.faults:
                self._report(self._error(rule, answers.faults[rule_id]))
                continue
            results = self._reader.read(rule, self._program.entries[rule_id], answers.values[rule_id])
            if results.problem:
                self._report_malformed(rule, results.problem)
            new = [hit for hit in results.hits if hit not in self._returned[rule_id]]
            self._keep([self._only_if(hit, given.dialect.condition) for hit in new])
            # An unknown may matter only now that the rest of its body can hold.
            doubted = {(hit.address, hit.path) for hit in self._kept if hit.rule == rule_id}
            doubts = decide(given, rule_id, [], self._stakes(rule, is_excepted=results.is_excepted))
            self._keep([hit for hit in doubts if (hit.address, hit.path) not in doubted])

    def _only_if(self, hit: Hit, condition: str) -> Hit:
        message = f'Cannot be decided: "{hit.message}" holds only if {condition}'
        return replace(self._reader.with_address(hit), status="unknown", message=message)

    def _printers(self, rule_ids: Sequence[str]) -> list[str]:
        if PRINT_PREFIX not in self._assembly.text:
            return []
        code, entries = self._program.code, self._program.entries
        return [
            rule_id
            for rule_id in rule_ids
            if any(PRINT_PREFIX in unit.text for unit in code.reachable(entries[rule_id].paths))
        ]

    def _ask(self, question: Question) -> Answers:
        files = {rule_id: self._program.rules[rule_id].file for rule_id in question.wanted}
        question = question._replace(conftest=self._conftest)
        return ask_all(self._sidecar, self._assembly, question, self._limits.policy_seconds, files)

    def _settle(self, given: PolicyInput, rule: Rule, values: list[list[Json]]) -> None:
        entry = self._program.entries[rule.id]
        results = self._reader.read(rule, entry, values)
        if given.dialect.turn:
            given, results = _of_bodies(given, rule.id, results, given.dialect.turn[0].heads)
        self._returned.setdefault(rule.id, set()).update(results.hits)
        hits = decide(given, rule.id, results.hits, self._stakes(rule, is_excepted=results.is_excepted))
        if results.is_undefined and not any(hit.causes for hit in hits):
            hint = "RFS would let the deployment through. Give hook_result a default."
            self._report(
                PolicyError(f"Rule {rule.id} is undefined for this stack", hint, rule.file, rule.line)
            )
            return
        if results.problem:
            self._report_malformed(rule, results.problem)
        elif results.is_excepted:
            self._note_exception(rule)
        else:
            failures = map(self._reader.with_address, hits)
            futility = Futility(given.reads[rule.id], given.stack)
            for lack in futility.misnested:
                self._note(PolicyError(f"Rule {rule.id}: {lack}", None, rule.file, rule.line))
            kinds = self._applicability.kinds(given.reads[rule.id], len(entry.parts), failures, futility)
            self.evaluation.applied[rule.id] = kinds | self.evaluation.applied.get(rule.id, frozenset())
        if given.has_inventions and any(hit.status == "fail" for hit in hits):
            hits = self._doubting_inventions(given, rule, hits)
        self._keep(hits)
        self._suspect(given, rule, hits)

    def _suspect(self, given: PolicyInput, rule: Rule, hits: list[Hit]) -> None:
        """Notes the entities behind each failure whose message could stand for several."""
        stack, entry = given.stack, self._program.entries[rule.id]
        reads = {rule.id: given.reads[rule.id]}

        def document(entities: Sequence[Entity]) -> dict[str, Json]:
            part = replace(stack, entities={each.address: each for each in entities}, plan=None)
            return build_input(part, given.context, reads, given.dialect).document

        def ask(entities: Sequence[Entity]) -> set[Hit] | None:
            values = self._ask(Question([rule.id], document(entities), strict=False)).values.get(rule.id)
            return None if values is None else set(self._reader.read(rule, entry, values).hits)

        @cache
        def surroundings() -> str:
            rest = stack.backend().without_secrets(document([]), (), stack.masker.mask)
            return hashlib.sha256(json.dumps(rest, sort_keys=True).encode()).hexdigest()

        loose = {hit for hit in hits if hit.status == "fail" and not (hit.address or hit.span or hit.extent)}
        if not loose:
            return
        entities = [*stack.entities.values()]
        inquiry = Inquiry(entities, inspected_by(reads[rule.id]), ask, self._reader.sure_address)
        suspects = inquiry.suspects(loose, entities)
        hidden = inquiry.hidden(loose, suspects)
        placed = {self._reader.with_address(hit): hit for hit in loose}
        for at, hit in enumerate(self.evaluation.hits):
            if own := placed.get(hit):
                hit = replace(
                    hit, suspects=hit.suspects.union(suspects.get(own, ())), hidden=hit.hidden | hidden[own]
                )
                if own in suspects and own in inquiry.of_empty_stack:
                    hit = replace(hit, surroundings=hit.surroundings | {surroundings()})
                self.evaluation.hits[at] = hit

    def _doubting_inventions(self, given: PolicyInput, rule: Rule, hits: list[Hit]) -> list[Hit]:
        """A failure is definite only if the rule also finds it without the arguments that we made up."""
        dialect = given.dialect._replace(invents=False)
        plain = build_input(given.stack, given.context, {rule.id: given.reads[rule.id]}, dialect)
        values = self._ask(Question([rule.id], plain.document, strict=False)).values.get(rule.id)
        entry = self._program.entries[rule.id]
        standing = set(self._reader.read(rule, entry, values).hits if values else ())
        return [
            hit if hit.status != "fail" or hit in standing else self._only_if(hit, _IF_INVENTED)
            for hit in hits
        ]

    def _stakes(self, rule: Rule, *, is_excepted: bool = False) -> Stakes:
        parts = self._program.entries[rule.id].parts
        return Stakes(rule.severity, [part.severity for part in parts], len(parts) if is_excepted else None)

    def _settle_fault(self, given: PolicyInput, rule: Rule, fault: Fault) -> None:
        undecided = decide(given, rule.id, [], self._stakes(rule)) if fault.kind == "aborted" else []
        is_altered = given.dialect.shows_omitted or given.dialect.written or given.has_placeholders
        sees_fillers = fault.kind == "aborted" and is_altered
        if not (undecided or sees_fillers) or not self._is_clean_without_holes(given, rule):
            self._report(self._error(rule, fault))
            return
        values = self._ask(Question([rule.id], given.document, strict=False)).values.get(rule.id)
        if values is not None:
            self._settle(given, rule, values)
        elif undecided:  # a conflict stays one, however lenient the run
            self._keep(undecided)
        else:
            self._report(self._error(rule, fault))

    def _is_clean_without_holes(self, given: PolicyInput, rule: Rule) -> bool:
        """Whether the unknowns are to blame: without the resources that hold them, the rule works."""
        return not self._ask(Question([rule.id], without_holes(given, rule.id))).faults

    def _keep(self, hits: list[Hit]) -> None:
        new = [hit for hit in map(self._reader.with_address, hits) if hit not in self._kept]
        self._kept.update(new)
        self.evaluation.hits += new

    def _report(self, error: GateError) -> None:
        _add_once(self.evaluation.errors, error)

    def _note(self, note: GateError) -> None:
        _add_once(self.evaluation.notes, note)

    def _note_exception(self, rule: Rule) -> None:
        entry = self._program.entries[rule.id]
        units = [unit for unit in self._program.code.units if unit.path == entry.exception]
        # OPA does not say which definition held. One that spells the rule's name is the likeliest.
        first, *others = sorted(units, key=lambda unit: f'"{entry.suffix}"' not in unit.text)
        places = ", ".join(f"{unit.file}:{unit.rows[0]}" for unit in others)
        message = f'An exception switches rule {rule.id} off for the whole stack "{self._name}"'
        hint = f"The package also has exceptions at {places}." if others else None
        self._note(PolicyError(message, hint, first.file, first.rows[0]))

    def _report_malformed(self, rule: Rule, problem: str) -> None:
        shape = SHAPE_HINT if self._program.entries[rule.id].kind == "findings" else None
        self._report(PolicyError(f"Rule {rule.id} {problem}", shape, rule.file, rule.line))

    def _error(self, rule: Rule, fault: Fault) -> PolicyError:
        message, unit, line = fault.complaint
        if fault.kind == "aborted":
            file, line = (unit.file, line) if unit else (rule.file, rule.line)
            hint = None if file == rule.file else f"The rule is at {rule.file}:{rule.line}."
            return PolicyError(f"Rule {rule.id} broke: {message}", hint, file, line)
        if fault.kind == "timeout":
            limit = self._limits.exceeded("policy_seconds", f"Rule {rule.id} did not answer: its time")
        else:
            limit = self._limits.exceeded(
                "opa_bytes", f"Rule {rule.id} keeps stopping OPA: its memory probably"
            )
        return PolicyError(limit.message, limit.hint, rule.file, rule.line)


def _of_bodies(given: PolicyInput, rule: str, results: Results, heads: Bodies) -> tuple[PolicyInput, Results]:
    """The other bodies of the rule would miss what a turn leaves out."""
    inspected = inspected_by(given.reads[rule])
    hits = [hit for hit in results.hits if inspected.bodies_of(hit) & heads]
    exposures = [
        each._replace(reads=own)
        for each in given.exposures.get(rule, ())
        if (own := [read for read in each.reads if read.head in heads])
    ]
    return given._replace(exposures={rule: exposures} if exposures else {}), results._replace(hits=hits)


def _add_once(problems: list[GateError], problem: GateError) -> None:
    if all(problem.message != known.message for known in problems):
        problems.append(problem)


def _conftest_data(stack: Stack, context: Mapping[str, Json]) -> Json:
    """conftest evaluates a file at a time. A stack of several files goes by its own name."""
    path = next(iter(stack.sources)) if len(stack.sources) == 1 else str(context.get("stack") or ".")
    folder, name = posixpath.split(path)
    return {"file": {"name": name, "dir": folder or "."}}
