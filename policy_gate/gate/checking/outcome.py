"""Check one evaluated stack against the policies."""

import hashlib
import logging
from collections.abc import Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from policy_gate.config.settings import Settings
from policy_gate.errors import CoverageError, GateError
from policy_gate.gate.checking.excerpts import Excerpts
from policy_gate.gate.checking.extents import Extents
from policy_gate.gate.checking.findings import build_findings
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.checking.variants import Twins, Variant, Variants
from policy_gate.gate.reading.shared import declared_by
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.sisters import Advice, advice_in, check_sisters
from policy_gate.limits import enforcing
from policy_gate.model.policy import Evaluation, Hit
from policy_gate.model.result import Finding, Problem, StackReport
from policy_gate.model.stack import MASK, Masker, ModuleUse
from policy_gate.model.variables import VariableFile
from policy_gate.preflight import check_for_rfs
from policy_gate.rego.engine import Engine
from policy_gate.storage.region import require_region
from policy_gate.terraform.provider.spelling import misspellings
from policy_gate.verdict.baseline import Baseline
from policy_gate.verdict.coverage import StackCoverage
from policy_gate.verdict.decide import verdict_of
from policy_gate.verdict.inline import InlineWaiver
from policy_gate.verdict.selection import names_any
from policy_gate.verdict.waivers import AnyWaiver, StackWaivers

if TYPE_CHECKING:
    from policy_gate.edits.planner import Planner

log = logging.getLogger(__name__)

_PLANNED = "A saved plan would deploy this, since extra_arguments gives plan other values than apply."


@dataclass(frozen=True)
class StackOutcome:
    """All that is kept of a stack once it is checked. It holds no secret, since it may be cached."""

    report: StackReport
    findings: list[Finding] = field(default_factory=list)
    errors: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    waivers: dict[AnyWaiver, bool] = field(default_factory=dict)  # and whether each met a finding
    modules: Sequence[ModuleUse] = ()
    variables: frozenset[str] = frozenset()  # those that the stack declares
    assumable: Sequence[str] = ()  # the addresses that --value could give, if any value was given
    advice: Set[Advice] = frozenset()

    @classmethod
    def unchecked(cls, name: str, error: Exception) -> "StackOutcome":
        return cls(StackReport(name=name, verdict="error"), errors=[Problem.from_error(error, name)])

    def labelled(self, label: str) -> "StackOutcome":
        """Only reports change: fingerprints and waivers go by the stack's own name."""

        def moved(finding: Finding) -> Finding:
            return finding.model_copy(update={"stack": label, "conceals": list(map(moved, finding.conceals))})

        return replace(
            self,
            report=self.report.model_copy(update={"name": label}),
            findings=list(map(moved, self.findings)),
            errors=[each.model_copy(update={"stack": label}) for each in self.errors],
            warnings=[each.model_copy(update={"stack": label}) for each in self.warnings],
        )


class _Planned(NamedTuple):
    findings: list[Finding]
    errors: list[Problem]
    warnings: list[Problem]
    coverages: list[StackCoverage]


class _Tried(NamedTuple):
    hits: list[Hit]  # once allowed values have been tried
    varied: list[Variant]  # what is found beyond the defaults
    widest: list[StackCoverage]  # and what is covered there
    twins: Twins | None


class StackChecker(NamedTuple):
    engine: Engine
    policies: Policies
    baseline: Baseline
    settings: Settings
    today: date

    def check(self, target: EvaluatedTarget, noting: list[Hit] | None = None) -> StackOutcome:
        """`noting` gets the hits, for a caller that plans the fixes itself."""
        stack = target.stack
        evaluation = self._evaluate(target)
        for line in evaluation.printed:
            log.info("%s: print: %s", target.name, stack.masker.mask(line))
        hits, varied, widest, twins = self._with_allowed_values(target, evaluation)
        with enforcing(self.settings.limits):
            excerpts = Excerpts(stack.masker, target.snapshot, target.name, target.modules)
            waivers = self._waivers(target)
            findings = self._findings(target, hits, waivers, excerpts, twins)
            findings += self._findings_in(varied, waivers, twins)
            errors = [excerpts.problem(error) for error in (*stack.errors, *evaluation.errors)]
            warnings = [excerpts.problem(warning) for warning in (*stack.warnings, *evaluation.notes)]
        warnings += [
            excerpts.problem(each).model_copy(update={"kind": "waiver"}) for each in waivers.malformed
        ]
        if target.planned:
            planned = self._check_planned(replace(target.planned, moved=target.moved), waivers)
            reported = set(map(_substance, findings))
            findings += [each for each in planned.findings if _substance(each) not in reported]
            errors += [each for each in planned.errors if each not in errors]
            warnings += [each for each in planned.warnings if each not in warnings]
            widest += planned.coverages
        warnings += [_without_source(excerpts.problem(each)) for each in misspellings(stack)]
        coverage = StackCoverage(stack, evaluation.applied)
        for type, rules in coverage.rules_by_type().items():
            log.info("%s: %s is covered by %s", target.name, type, ", ".join(rules))
        if self.settings.on_uncovered == "fail":
            errors += self._refusals([coverage, *widest], excerpts)
        if further := sorted({type for each in widest for type in each.gaps()} - coverage.gaps().keys()):
            message = f"With other values, the stack also has types that no rule covers: {', '.join(further)}"
            warnings.append(excerpts.problem(CoverageError(message)))
        findings = self.baseline.apply(findings)
        if noting is not None:
            noting += hits
        elif not errors:  # with one, no fix could be verified
            findings, notes = self._with_fixes(target, findings, hits)
            warnings += map(excerpts.problem, notes)
        assessor = self.policies.assessor
        report = StackReport(
            name=target.name,
            verdict=verdict_of(findings, errors),
            sha256=target.snapshot.sha256(),
            variables_sha256=_variables_digest(target),
            region=target.region,
            resources=sum(entity.section == "resources" for entity in stack.entities.values()),
            assumptions={address: stack.masker.mask(value) for address, value in stack.assumed.items()},
            coverage=coverage.report(),
            evidence=assessor.evidence(stack, evaluation.applied, excerpts.address) if assessor else None,
            fetched=target.fetched,
            modules=sorted(target.modules, key=lambda module: module.path),
        )
        matched = {self._kept(waiver, stack.masker): waiver in waivers.matched for waiver in waivers.seen}
        outcome = StackOutcome(
            report,
            findings,
            errors,
            warnings,
            matched,
            modules=stack.modules,
            variables=declared_by(stack),
            assumable=list(stack.assumable()),
            advice=advice_in([*hits, *(hit for variant in varied for hit in variant.hits)], stack),
        )
        return outcome.labelled(target.label) if target.label else outcome

    def planner(self, target: EvaluatedTarget) -> "Planner | None":
        from policy_gate.edits.proposals import planner_for

        files = [each for each in target.given.options if isinstance(each, VariableFile)]
        own = [] if target.fetched else files  # one from OBS cannot be told from the others by its name
        return planner_for(target.stack, target.snapshot, own, target.context["parameters"])

    def _waivers(self, target: EvaluatedTarget) -> StackWaivers:
        return StackWaivers(target.stack, target.former_name or target.name, self.settings, self.today)

    def _kept(self, waiver: AnyWaiver, masker: Masker) -> AnyWaiver:
        """A comment may quote a secret, even in the rule's place. Only a finding shows the reason, masked."""
        if not isinstance(waiver, InlineWaiver):
            return waiver
        rule = waiver.rule
        if not names_any(rule, self.policies.known_rules):  # a comma or a space may have cut a secret
            rule = MASK if any(rule in text for text in masker.texts()) else masker.mask(rule)
        return waiver._replace(rule=rule, reason="")

    def _refusals(self, coverages: Sequence[StackCoverage], excerpts: Excerpts) -> list[Problem]:
        """One for each type."""
        found: dict[str, Problem] = {}
        for coverage in coverages:
            for resource, error in coverage.refusals(partial(self.policies.knows, settings=self.settings)):
                place = coverage.stack.explainer.place(resource.address, ())
                location = excerpts.location(place.block) if place else None
                problem = excerpts.problem(error).model_copy(update={"location": location})
                found.setdefault(resource.written_type or resource.type, problem)
        return list(found.values())

    def _with_fixes(
        self, target: EvaluatedTarget, findings: list[Finding], hits: list[Hit]
    ) -> tuple[list[Finding], list[GateError]]:
        rules, limits = self.policies.selection.rules, self.settings.limits
        if not any(rules[finding.rule].remedies for finding in findings):
            return findings, []
        from policy_gate.edits.proposals import with_proposals

        with enforcing(limits):
            return with_proposals(findings, hits, rules, self.planner(target), limits.proposals)

    def _findings(
        self,
        target: EvaluatedTarget,
        hits: list[Hit],
        waivers: StackWaivers,
        excerpts: Excerpts,
        twins: Twins | None,
    ) -> list[Finding]:
        extents = Extents(target, self.policies.program.reads, twins)
        return build_findings(
            hits, target, self.policies.selection, waivers, excerpts, extents, self.settings
        )

    def _findings_in(
        self, variants: Sequence[Variant], waivers: StackWaivers, twins: Twins | None
    ) -> list[Finding]:
        findings = []
        for _, target, hits, _ in variants:
            shown = Excerpts(target.stack.masker, target.snapshot, target.name, target.modules)
            own = self._waivers(target)
            findings += self._findings(target, hits, own, shown, twins)
            waivers.matched |= own.matched
        return findings

    def _check_planned(self, target: EvaluatedTarget, waivers: StackWaivers) -> "_Planned":
        """A saved plan deploys what `plan` was given, and a plain `apply` its own, so both must pass."""
        stack, evaluation = target.stack, self._evaluate(target)
        hits, varied, widest, twins = self._with_allowed_values(target, evaluation)
        variants = [
            each._replace(
                hits=[replace(hit, remark=f"{hit.remark} {_PLANNED}".lstrip()) for hit in each.hits]
            )
            for each in (Variant({}, target, hits), *varied)
        ]
        with enforcing(self.settings.limits):
            excerpts = Excerpts(stack.masker, target.snapshot, target.name, target.modules)
            return _Planned(
                self._findings_in(variants, waivers, twins),
                [excerpts.problem(error) for error in (*stack.errors, *evaluation.errors)],
                [excerpts.problem(warning) for warning in (*stack.warnings, *evaluation.notes)],
                [StackCoverage(stack, evaluation.applied), *widest],
            )

    def _with_allowed_values(self, target: EvaluatedTarget, evaluation: Evaluation) -> _Tried:
        """The evaluation gains the notes that only other values give."""
        hits, noted = evaluation.hits, {note.message for note in evaluation.notes}

        def ask(other: EvaluatedTarget, rules: Sequence[str]) -> Evaluation:
            found = self._ask(other, rules)
            for note in found.notes:
                if note.message not in noted:
                    noted.add(note.message)
                    evaluation.notes.append(
                        note.replaced(message=f"{note.message}, with some allowed values")
                    )
            return found

        is_open = self.settings.all_values or any(hit.status == "unknown" for hit in hits)
        if not is_open or target.stack.extras is None:
            return _Tried(hits, [], [], None)
        program = self.policies.program
        rules = self.policies.rego_rule_ids
        variants = Variants(Variant({}, target, hits), rules, program, ask, self.settings.limits)
        hits = variants.decided()
        varied = variants.beyond_defaults(hits) if self.settings.all_values else []
        widest = variants.widest
        covered = [StackCoverage(widest.target.stack, widest.applied)] if widest else []
        return _Tried(hits, varied, covered, variants.twins)

    def _ask(self, target: EvaluatedTarget, rules: Sequence[str], *, printing: bool = False) -> Evaluation:
        program = self.policies.program
        if assessor := self.policies.assessor:  # a standard's thresholds may be stricter
            target = replace(target, context={**target.context, "parameters": assessor.parameters})
        evaluate = partial(self.engine.evaluate, program, printing=printing)
        evaluation = evaluate(target.stack, rules, target.context)
        check_sisters(target, program, rules, evaluate, evaluation)
        return evaluation

    def _evaluate(self, target: EvaluatedTarget) -> Evaluation:
        policies, settings = self.policies, self.settings
        try:
            for evidence in filter(None, (each.region for each in policies.sets)):
                require_region(
                    evidence, target.home_region or target.region, settings.allow_unverified_region
                )
            evaluation = self._ask(target, policies.rego_rule_ids, printing=log.isEnabledFor(logging.INFO))
        except GateError as error:
            evaluation = Evaluation(errors=[error])
        if settings.target == "rfs":
            with enforcing(settings.limits):
                refused = check_for_rfs(target.snapshot, target.stack, target.given, target.region)
            evaluation.hits += [hit for hit in refused.hits if hit.rule in policies.selection.rules]
            evaluation.errors += refused.errors
        return evaluation


def _without_source(note: Problem) -> Problem:
    """Nothing marks the value of a misspelt `pasword` as a secret."""
    return note.model_copy(update={"snippet": None})


def _variables_digest(target: EvaluatedTarget) -> str | None:
    """Of the values given. A secret counts by name only: the digest of a weak one can be searched for."""
    given = sorted(target.stack.given.items())
    mask = target.stack.masker.mask
    lines = "".join(f"{name} = {'' if value.sensitive else mask(value.hcl)}\n" for name, value in given)
    return hashlib.sha256(lines.encode("utf-8", "surrogateescape")).hexdigest() if given else None


def _substance(finding: Finding) -> tuple[object, ...]:
    """Equal for two findings of which one says all that the other does."""
    extent = finding.extent
    reach = extent and (extent.model_dump_json(), extent.seal, extent.secret_seals)
    return finding.fingerprint, finding.status, finding.message, reach, *map(_substance, finding.conceals)
