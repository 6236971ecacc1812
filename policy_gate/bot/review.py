"""Check the stacks that a change affects at both of its ends, and compare."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from policy_gate.bot.compare.affected import Split, split_by_effect
from policy_gate.bot.compare.anchors import Anchor, AnchorFinder
from policy_gate.bot.compare.deployments import by_deployment
from policy_gate.bot.compare.known import KnownCode
from policy_gate.bot.compare.merged import at_head, merged_if_possible
from policy_gate.bot.compare.modules import with_own_modules
from policy_gate.bot.compare.moves import moved_addresses
from policy_gate.bot.compare.names import require_names, told_apart
from policy_gate.bot.compare.offers import Offer, find_offers, with_verified_fixes
from policy_gate.bot.compare.proposal import missing_but_dropped, overlooked, proposed_stacks
from policy_gate.bot.compare.rehearsal import Rehearsal
from policy_gate.bot.compare.secrets import ChangedSecrets
from policy_gate.bot.compare.sorting import beyond, fixed_findings, sort_findings, unwaived
from policy_gate.bot.compare.stacks import Pair, StackFinder
from policy_gate.bot.compare.trusted import PINS_ROLE, BaseBranchPipeline, TrustedSetup
from policy_gate.bot.compare.unchecked import unchecked_files
from policy_gate.bot.compare.waivers import NewWaivers, with_waived_in_view
from policy_gate.bot.git.change import Change, Revisions
from policy_gate.bot.git.repository import Repository
from policy_gate.bot.report import ChangeReport, Review
from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, UsageError
from policy_gate.gate.checking.policies import Policies
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.model.result import Extent, Finding, Problem, Result
from policy_gate.reports.wording import worst_first
from policy_gate.verdict.baseline import Baseline
from policy_gate.verdict.decide import conclude, verdict_of

_MOST_ANCHORED = 1000  # a line's comment lists its findings' fingerprints, and must not grow too long
_ONLY_IN_TERRAFORM = "A new .tofu file hides this from OpenTofu, but Terraform would deploy it."


@dataclass(frozen=True)
class Request:
    revisions: Revisions
    paths: Sequence[str] = ()
    variables: Sequence[VariableOption] = field(default=(), repr=False)
    config: Path | None = None
    overrides: dict[str, Any] = field(default_factory=dict, repr=False)
    block_all: bool = False
    accept_new_waivers: bool = False
    is_preview: bool = False  # nothing will be posted


@dataclass(frozen=True)
class ReviewOutcome:
    review: Review
    head_sha: str | None = None
    anchored: dict[Anchor, list[Finding]] = field(default_factory=dict)  # the new findings, by cause
    history: frozenset[str] = frozenset()  # the change's commits
    full: bool = False  # the setting of that name
    lang: str | None = None  # likewise, if the settings could be read
    offers: Sequence[Offer] = ()


def review_change(
    request: Request, environment: Environment, progress: Callable[[str], None]
) -> ReviewOutcome:
    """What goes wrong is in the review's errors, so that it is posted like any other verdict."""
    head = lang = None
    try:
        with tempfile.TemporaryDirectory() as scratch, closing(Repository(environment)) as repository:
            progress("Reading the commits")
            head = repository.commit(request.revisions.head or "HEAD")
            change = Change(repository, request.revisions)
            if change.before is change.after and not (request.is_preview or request.revisions.head):
                hint = "Check out the pull request's head, or name it with --head."
                raise UsageError(f"The checked-out commit is already part of {change.base_name}", hint)
            setup = TrustedSetup(
                change, environment, request.config, request.overrides, Path(scratch, "gate")
            )
            lang = setup.settings.lang
            with BaseBranchPipeline(change, setup, environment=environment, progress=progress) as pipeline:
                progress("Finding the affected stacks")

                def finder(of: Change) -> StackFinder:
                    return StackFinder(of, setup, request.paths, request.variables, pipeline.reader)

                change, errors = merged_if_possible(change, finder, pipeline, Path(scratch, "merge"))
                setup.follow(change)
                return _Comparison(request, change, finder(change), setup, pipeline).outcome(errors)
    except Exception as error:
        return ReviewOutcome(Review(**dict(conclude(errors=[Problem.from_error(error)]))), head, lang=lang)


class _Comparison:
    def __init__(
        self,
        request: Request,
        change: Change,
        finder: StackFinder,
        setup: TrustedSetup,
        pipeline: BaseBranchPipeline,
    ) -> None:
        self._request, self._change, self._setup, self._pipeline = request, change, setup, pipeline
        self._gate_changes = setup.changes()
        self._errors: list[Problem] = []
        proposal = self._proposal()
        pairs = finder.pairs(proposal)
        # The config comes from the base branch, so nothing else could ever mend or extend it.
        is_config_alone = change.paths == {each.file for each in self._gate_changes if each.role == "config"}
        dropped = missing_but_dropped(finder, pairs, proposal) if proposal and is_config_alone else []
        pairs = [pair for pair in pairs if pair not in dropped]
        # First: what a search has met counts as checked afterwards.
        found = list(proposed_stacks(finder, proposal))
        require_names(pairs, finder, proposal, is_config_alone=is_config_alone)
        pairs, proposed = told_apart(pairs, [each for each in found if isinstance(each, Pair)])
        self._split = self._split_by_effect(pairs)
        self._notes = list(self._split.notes)
        for side in filter(None, (pair.after for pair in dropped)):
            message = f"The stack {side.target.name} is missing, and the change drops its entry"
            self._notes.append(Problem(kind="input", message=message))
        if not change.paths:
            message = "The commits do not differ. Work that is not committed is not checked"
            self._notes.append(Problem(kind="input", message=message))
        unchecked = (each for each in found if isinstance(each, Problem))
        (self._notes if is_config_alone else self._errors).extend(unchecked)
        affected, proposed = with_own_modules(
            self._split.affected, proposed, pairs, change, pipeline.reader, pipeline.settings
        )
        added = [pair.after for pair in proposed if pair.after]
        self._known = KnownCode([*affected, *proposed], change, finder, pipeline.reader)
        self._affected, notes = by_deployment(affected, [side.target for side in added], pipeline.reader)
        self._notes += notes
        moved = (pair for pair in self._affected if pair.after and not any(pair is each for each in affected))
        secrets = ChangedSecrets([*affected, *moved, *proposed], pipeline.reader, pipeline.settings.limits)
        self._secrets = secrets
        self._proposed = [secrets.hidden_in(side.target) for side in added]
        sides = [pair.after for pair in self._affected if pair.after]
        self._targets = [secrets.hidden_in(side.target) for side in sides]
        unaffected = set(self._split.unaffected)
        self._others = [
            pair.after.target for pair in pairs if pair.after and pair.after.target.name in unaffected
        ]
        self._for_terraform = list(map(secrets.hidden_in, finder.without_new_tofu_files([*sides, *added])))
        self._notes += map(Problem.from_error, overlooked(finder, proposal))
        self._unchecked = unchecked_files(change, finder, pairs)

    def _split_by_effect(self, pairs: list[Pair]) -> Split:
        if any(each.role in ("config", PINS_ROLE) for each in self._gate_changes):
            return Split(pairs, [], [])
        rehearsal = Rehearsal(self._pipeline)
        # The rules come from the base branch, so broken ones must not stop the change that mends them.
        is_gate_alone = self._change.paths == {each.file for each in self._gate_changes}
        return split_by_effect(
            pairs,
            self._change,
            self._pipeline.reader,
            lambda target: rehearsal.finish_reading(target) or is_gate_alone,
        )

    def _proposal(self) -> Settings | None:
        if not any(each.role == "config" for each in self._gate_changes):
            return None
        try:
            return self._setup.proposed_settings()
        except GateError as error:
            message = f"Once merged, this config will stop the gate: {error.message}"
            self._errors.append(Problem.from_error(error).model_copy(update={"message": message}))
            return None

    def outcome(self, merge_errors: Sequence[Problem]) -> ReviewOutcome:
        change = self._change
        base, head, policies = self._check()
        rules = {**policies.selection.rules, **head.rules} if policies else {}
        waivers = NewWaivers(self._change, self._pipeline.settings, base, head, self._known)
        accepted = self._request.accept_new_waivers
        broken = {error.stack for error in base.errors}
        # An error at the base can itself leave a value unknown, so what is undecided there excuses nothing.
        before = [each for each in base.findings if not (each.undecided and each.stack in broken)]
        compared = {stack.name for stack in base.stacks} - broken
        later = [each for each in head.findings if each.stack in compared]
        baseline = self._setup.baseline.bounded_by(before, later, is_complete=not broken)
        before = baseline.apply(before)
        after = baseline.apply(head.findings if accepted else waivers.withheld(before))
        findings, new, existing = sort_findings(before, after, self._request.block_all)
        fixed = fixed_findings(before, after, broken | {error.stack for error in head.errors})
        fixed = [self._secrets.withheld(each, base.rules) for each in fixed]

        anchored = self._anchored(new)
        offers = self._offers([*new, *(each for each in existing if each.blocking)], policies)
        findings, new, existing = (
            with_verified_fixes([at_head(each, change) for each in group], offers)
            for group in (findings, new, existing)
        )
        is_merged = change.after is not change.head
        if is_merged and (new or head.errors):
            message = f"{change.base_name} has moved on, so it is the merge with it that was checked"
            self._notes.append(Problem(kind="usage", message=message))

        errors = [*merge_errors, *self._errors, *head.errors]
        errors += [error for error in base.errors if error.stack is None]
        result = conclude(
            findings=findings,
            errors=errors,
            warnings=[*self._notes, *_base_notes(base, head, self._secrets), *head.warnings],
            stacks=[
                stack.model_copy(update={"verdict": _verdict_for(stack.name, findings, errors)})
                for stack in head.stacks
            ],
            policies=head.policies,
            rules=rules,
            settings=self._pipeline.settings if rules else None,
        )
        report = ChangeReport(
            base=self._change.base_name,
            base_sha=self._change.base_branch.sha,
            merge_base_sha=change.fork.sha,
            head_sha=change.head.sha,
            merged=is_merged,
            new=new,
            existing=existing,
            fixed=fixed,
            gate_changes=self._gate_changes,
            new_waivers=waivers.reports(policies.known_rules if policies else {}),
            new_waivers_accepted=accepted,
            unchecked=self._unchecked,
            unaffected_stacks=self._split.unaffected,
            removed_stacks=[
                pair.before.target.name for pair in self._affected if pair.before and not pair.after
            ],
        )
        described = {**{each.rule: base.rules[each.rule] for each in fixed}, **result.rules}
        result = result.model_copy(update={"rules": dict(sorted(described.items()))})
        review, settings = Review(**dict(result), change=report), self._pipeline.settings
        if policies and policies.assessor:
            is_share = bool(self._split.unaffected or self._unchecked)
            review = policies.assessor.assess(review, is_share=is_share)
        return ReviewOutcome(
            review, report.head_sha, anchored, change.history(), settings.full, settings.lang, offers
        )

    def _check(self) -> tuple[Result, Result, Policies | None]:
        """The results at the merge base and at the head, and the policies that ran."""
        pipeline = self._pipeline
        earlier = [self._as_before(pair) for pair in self._affected if pair.before]
        if not (earlier or self._targets or self._proposed or pipeline.settings.frameworks):
            return conclude(), conclude(), None
        pipeline.engine.start()
        try:
            policies = pipeline.policies_for([*earlier, *self._targets, *self._proposed])
        except GateError as error:  # what the change does to the gate is still worth saying
            return conclude(), conclude(errors=[Problem.from_error(error)]), None

        def run(targets: Sequence[Target | EvaluatedTarget]) -> Result:
            return with_waived_in_view(pipeline.run(targets, policies, Baseline(), partial=True))

        base, head = run(earlier), run(self._targets)
        if followed := self._following_moves(earlier, base, head):
            base = run([followed.get(each.name, each) for each in earlier])
        # What no rule knew at the base leaves its findings as sure as they were.
        base = base.model_copy(update={"errors": [each for each in base.errors if each.kind != "coverage"]})
        if self._proposed:
            head = _joined(head, run(self._proposed))
        if self._for_terraform:
            head = _joined(head, _as_terraforms(run(self._for_terraform)))
        return base, head, policies

    def _as_before(self, pair: Pair) -> Target | EvaluatedTarget:
        """A moved stack takes its new name, so that fingerprints match."""
        assert pair.before
        target = pair.before.target
        if pair.after is None or (name := pair.after.target.name) == target.name:
            return target
        self._notes.append(Problem(kind="usage", message=f"The stack {target.name} has moved to {name}"))
        with suppress(GateError):
            return self._pipeline.reader.evaluate(target).renamed(name)
        return replace(target, name=name)

    def _following_moves(
        self, earlier: Sequence[Target | EvaluatedTarget], base: Result, head: Result
    ) -> dict[str, EvaluatedTarget]:
        """By name, the stacks at the base whose findings may have moved to other addresses."""
        lost, gained = (
            {(each.stack, each.rule) for each in fixed_findings(one.findings, other.findings, ())}
            for one, other in ((base, head), (head, base))
        )
        # An unknown that comes from a moved resource would otherwise count as edited.
        old = Baseline(map(unwaived, base.findings))
        edited = {
            each.stack
            for each in old.apply(list(map(unwaived, head.findings)))
            if each.is_open and each.extent and _names_resources(each.extent)
        }
        names, reader, followed = {name for name, _ in lost & gained} | edited, self._pipeline.reader, {}
        later = {target.name: target for target in self._targets}
        for target in (each for each in earlier if each.name in names):
            with suppress(GateError):
                before = reader.evaluate(target) if isinstance(target, Target) else target
                if moved := moved_addresses(before.stack, reader.evaluate(later[target.name]).stack):
                    followed[target.name] = replace(before, moved=moved)
        return followed

    def _offers(self, findings: Sequence[Finding], policies: Policies | None) -> list[Offer]:
        """The verdict does not rest on them, so whatever goes wrong is only a note."""
        stacks = [*self._targets, *self._proposed, *self._others]
        try:
            return find_offers(findings, self._change, self._pipeline, stacks, policies) if policies else []
        except Exception as error:
            cause = Problem.from_error(error)
            self._notes.append(cause.model_copy(update={"message": f"No fixes are offered: {cause.message}"}))
            return []

    def _anchored(self, new: Sequence[Finding]) -> dict[Anchor, list[Finding]]:
        finder = AnchorFinder(self._change, [*self._proposed, *self._targets], self._pipeline.reader)
        anchored: dict[Anchor, list[Finding]] = {}
        chosen = [] if self._request.is_preview else worst_first(new)[:_MOST_ANCHORED]
        for finding in sorted(chosen, key=lambda each: each.stack):
            if anchor := finder.find(finding):
                anchored.setdefault(anchor, []).append(at_head(finding, self._change))
        return anchored


def _names_resources(extent: Extent) -> bool:
    return bool(extent.attributes or extent.terms or extent.denied or extent.unknowns or extent.limits)


def _joined(head: Result, extra: Result) -> Result:
    """With what a second view of the head adds."""
    names = {stack.name for stack in head.stacks}
    update = {
        "findings": [*head.findings, *beyond(head.findings, extra.findings)],
        "errors": [*head.errors, *(error for error in extra.errors if error not in head.errors)],
        "warnings": [*head.warnings, *(note for note in extra.warnings if note not in head.warnings)],
        "stacks": [*head.stacks, *(stack for stack in extra.stacks if stack.name not in names)],
        "rules": {**head.rules, **extra.rules},
    }
    return head.model_copy(update=update)


def _as_terraforms(result: Result) -> Result:
    """A stack that is invalid without its `.tofu` files is one that only OpenTofu can deploy."""
    invalid = {error.stack for error in result.errors if error.kind == "template"}
    findings = [
        each.model_copy(update={"hint": " ".join(filter(None, [each.hint, _ONLY_IN_TERRAFORM]))})
        for each in result.findings
        if not (each.undecided and each.stack in invalid)
    ]
    errors = [error for error in result.errors if error.kind != "template"]
    return result.model_copy(update={"findings": findings, "errors": errors, "warnings": []})


def _verdict_for(stack: str, findings: Sequence[Finding], errors: Sequence[Problem]) -> str:
    own = [finding for finding in findings if finding.stack == stack]
    return verdict_of(own, [error for error in errors if error.stack == stack])


def _base_notes(base: Result, head: Result, secrets: ChangedSecrets) -> list[Problem]:
    first_errors = {error.stack: error for error in reversed(base.errors)}
    return [
        Problem(
            kind=error.kind,
            message=f"The stack {stack.name} had errors before the change, such as: "
            + secrets.mask(error.message, stack.name),
            hint="A finding that could not be confirmed there counts as new.",
        )
        for stack in head.stacks
        if (error := first_errors.get(stack.name))
    ]
