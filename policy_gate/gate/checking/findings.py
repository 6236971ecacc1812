"""Turn the rules' hits on one stack into findings: located, traced, masked and judged."""

import json
import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from policy_gate.config.settings import Settings
from policy_gate.gate.checking.excerpts import Excerpts
from policy_gate.gate.checking.extents import Extents
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.assumptions import WORKING_FOLDER
from policy_gate.model.policy import SEVERITIES, Hit
from policy_gate.model.result import Finding, Location, MissingValue, Status, TraceStep
from policy_gate.model.stack import Step
from policy_gate.model.variables import VariableAssignment
from policy_gate.source import Span
from policy_gate.values.marks import Cause
from policy_gate.verdict.decide import blocks
from policy_gate.verdict.fingerprint import fingerprint
from policy_gate.verdict.selection import Selection
from policy_gate.verdict.waivers import StackWaivers

_INDEX = re.compile(r"\[(\d+)\]")
_MOST_CAUSES = 3
_ADVICE = {
    "variable": "{subject} has no value: give it with --var {name}=... or --var-file.",
    "encrypted": "{subject} is encrypted, and only RFS can read it.",
    "computed": "{subject} is known only after apply.",
    "data": "{subject} comes from a data source: give it with --value '{subject}=...', or check a plan.",
    "function": "{subject} cannot be evaluated before deployment.",
    "cwd": "{subject} differs from machine to machine: give it with --value '{subject}=...'.",
    "module": "{subject} comes from a module that was not read.",
    "instance": "{subject} depends on an unknown count or for_each.",
    "environment": "{subject} is not set, or its value is not read.",
    "feature": "Terragrunt may turn {subject} into a string. Make its default a string or a bool.",
    "dependency": "{subject} is known only once that unit is deployed.",
    "error": "{subject} could not be evaluated: see the errors.",
}


def build_findings(
    hits: Iterable[Hit],
    target: EvaluatedTarget,
    selection: Selection,
    waivers: StackWaivers,
    excerpts: Excerpts,
    extents: Extents,
    settings: Settings,
) -> list[Finding]:
    explainer, mask = target.stack.explainer, target.stack.masker.mask
    assignments = (each for each in target.given.options if isinstance(each, VariableAssignment))
    encrypted = {f"var.{each.name}" for each in assignments if each.encrypted}
    # The instances of one block share these. Report models are frozen, so they can be shared too.
    snippet, plain_location = cache(excerpts.snippet), cache(excerpts.location)
    shown_step = cache(lambda step: _shown_step(step, excerpts, mask))
    what_is_missing = cache(lambda causes: _what_is_missing(causes, excerpts, encrypted))

    def location(span: Span, hit: Hit) -> Location:
        is_fetched = excerpts.is_fetched(span)
        return excerpts.location(span, _enclosing(hit, target)) if is_fetched else plain_location(span)

    shown: list[Finding] = []
    concealed: list[Finding] = []
    for hit in hits:
        rule = selection.rules[hit.rule]
        severity = rule.severity if rule.id in selection.overridden else hit.severity or rule.severity
        grade = SEVERITIES.index(severity) - SEVERITIES.index(rule.severity)
        waiver = waivers.decide(hit, rule)
        status: Status = "waived" if waiver.applied else hit.status
        span = _span_of(hit, target)
        steps = explainer.trace(hit.address, hit.path) if hit.address in target.stack.entities else []
        causes, more = what_is_missing(hit.causes if hit.status == "unknown" else frozenset())
        remark = excerpts.address(" ".join(filter(None, [more, _example(hit), hit.remark, waiver.refusal])))
        (concealed if hit.is_concealed else shown).append(
            Finding(
                rule=rule.id,
                severity=severity,
                status=status,
                blocking=blocks(rule, severity, status, settings),
                stack=target.name,
                resource=hit.address and excerpts.address(hit.address),
                path=[*hit.path[:1], *(mask(s) if isinstance(s, str) else s for s in hit.path[1:])],
                message=mask(hit.message),
                fingerprint=fingerprint(hit, target.stack, target.name, target.moved),
                extent=extents.of(hit, None if rule.id in selection.overridden else grade),
                location=location(span, hit) if span else _plan_location(target),
                snippet=snippet(span) if span else None,
                trace=[*map(shown_step, steps)],
                related=[mask(address) for address in hit.related],
                undecided=hit.status == "unknown",
                hint=" ".join(filter(None, [*(cause.hint for cause in causes), remark])) or None,
                causes=causes,
                remark=remark or None,
                when=hit.when and dict(hit.when),
                waiver=waiver.applied,
                conceals=[],  # pydantic would make a deep copy of the default
            )
        )
    shown.sort(key=_reading_order)
    revealed = _conceal(shown, concealed)
    return sorted(shown + revealed, key=_reading_order) if revealed else shown


def _shown_step(step: Step, excerpts: Excerpts, mask: Callable[[str], str]) -> TraceStep:
    return TraceStep(
        what=excerpts.address(step.what),
        file=step.span and step.span.file.path,
        line=step.span and step.span.line,
        value=step.value and mask(step.value),
        fetched=excerpts.is_fetched(step.span),
    )


def _conceal(shown: list[Finding], unknowns: list[Finding]) -> list[Finding]:
    """Fold each unknown into a failure of the same rule and resource, so that the report stays short.

    An unknown that blocks is never folded into a failure that does not. Returns those left to show.
    A waived one is kept too, since `pr` may withhold its waiver.
    """
    failures: dict[tuple[str, str | None], list[Finding]] = defaultdict(list)
    for finding in shown:
        if not finding.undecided:
            failures[finding.rule, finding.resource].append(finding)
    revealed = []
    for unknown in sorted(unknowns, key=_reading_order):
        alike = failures[unknown.rule, unknown.resource]
        candidates = (each for each in alike if each.is_open or not unknown.is_open)
        if cover := next((each for each in candidates if each.blocking >= unknown.blocking), None):
            cover.conceals.append(unknown)
        else:
            revealed.append(unknown)
    return revealed


def _span_of(hit: Hit, target: EvaluatedTarget) -> Span | None:
    if hit.span or hit.address not in target.stack.entities:
        return hit.span
    place = target.stack.explainer.place(hit.address, hit.path)
    return place and (place.value or place.attribute or place.block)


def _enclosing(hit: Hit, target: EvaluatedTarget) -> Iterator[Span]:
    if hit.address in target.stack.entities:
        yield from target.stack.explainer.enclosing(hit.address, hit.path)


def _plan_location(target: EvaluatedTarget) -> Location | None:
    snapshot = target.snapshot
    return Location(file=snapshot.shown(snapshot.file)) if snapshot.kind == "plan" and snapshot.file else None


def _example(hit: Hit) -> str:
    if not hit.when:
        return ""
    values = {name.removeprefix("var."): value for name, value in hit.when.items()}
    if None in values.values():  # --var cannot say null
        lines = ", ".join(
            f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items()
        )
        return f"It fails with {lines} in a variable file."
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    return (
        f"It fails with {' '.join('--var ' + shlex.quote(f'{name}={text}') for name, text in texts.items())}."
    )


def _what_is_missing(
    causes: frozenset[Cause], excerpts: Excerpts, encrypted: set[str]
) -> tuple[list[MissingValue], str]:
    """The first few, and a sentence on the rest. Variables come first: those the user can give."""
    ordered = sorted(causes, key=lambda cause: (cause.kind != "variable", cause))
    missing = []
    for kind, subject in ordered[:_MOST_CAUSES]:
        shown = excerpts.address(subject)
        advice = _ADVICE[
            "cwd" if subject == WORKING_FOLDER else "encrypted" if subject in encrypted else kind
        ]
        hint = advice.format(subject=shown, name=shown.removeprefix("var."))
        missing.append(MissingValue(kind=kind, subject=shown, hint=hint))
    rest = len(ordered) - _MOST_CAUSES
    return missing, f"It rests on {rest} more." if rest > 0 else ""


def _reading_order(finding: Finding) -> tuple[object, ...]:
    location = finding.location
    address = _INDEX.sub(lambda index: index[1].zfill(9), finding.resource or "")
    place = (location.file, location.line or 0) if location else ("", 0)
    return (*place, address, finding.rule, str(finding.path), finding.message, finding.fingerprint)
