"""Phrases that the formats share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from policy_gate.model.origin import RegionEvidence
from policy_gate.model.policy import BUILTIN, SEVERITIES, Rule
from policy_gate.model.result import Finding, Location, PolicyReport, Problem, Result, TraceStep
from policy_gate.reports.language import (
    Noun,
    clauses,
    forms_of,
    labelled,
    later,
    look_up,
    plural,
    sentences,
    tr,
    with_aside,
)

# Control characters, those that break lines or reorder text unseen, and the second `#` of `##[error]`,
# `##vso[...]` or `##teamcity[...]`, which CI runners obey anywhere in a line of their log.
INVISIBLE = (
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
    r"|#(?<=##)(?=[A-Za-z]*\[)"
)
_INVISIBLE = re.compile(INVISIBLE)
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)
_FIX_FOR_TYPES = re.compile(r"(?:^| )For (\w+(?:, \w+)*): ")

# The values of a result that `term` shows to people.
_TERMS = (
    *(later("low"), later("medium"), later("high"), later("critical")),
    *(later("pass"), later("fail"), later("error"), later("note"), later("unknown"), later("warning")),
    *(later("waived"), later("baselined"), later("blocking"), later("undecided"), later("failed")),
)


def visible(text: str) -> str:
    """One line of text, with the characters that a terminal or a parser would obey spelt out."""
    return _INVISIBLE.sub(_spelt_out, text)


def _spelt_out(found: re.Match[str]) -> str:
    return r"\x23" if found[0] == "#" else found[0].encode("unicode_escape").decode()


def without_commands(markup: str) -> str:
    """HTML or XML in which no line starts with `::`, as a command to GitHub's runner does."""
    return _COMMAND_START.sub(r"\1&#58;", markup)


def counted(number: int, noun: str) -> str:
    return plural(number, *forms_of(noun))


def term(value: str) -> str:
    """A severity, a state or a verdict."""
    return tr(value) if value in _TERMS else value


def rule_of(finding: Finding, result: Result) -> Rule:
    """Its rule, in the reader's language."""
    rule = result.rules[finding.rule]
    title, description = look_up("rules", rule.title), look_up("rules", rule.description)
    return replace(rule, title=title, description=description, fix=_translated_fix(rule))


def _translated_fix(rule: Rule) -> str:
    """Where sister clouds need different fixes, each follows the types that it is for."""
    start, *parts = _FIX_FOR_TYPES.split(rule.fix)
    if start or rule.source != BUILTIN:
        return look_up("rules", rule.fix)
    fixes = zip(parts[::2], parts[1::2], strict=True)
    return sentences(tr("For {types}: {fix}", types=types, fix=look_up("rules", fix)) for types, fix in fixes)


def translated_title(finding: Finding, result: Result) -> str:
    """A message is always in English, so other readers get the rule's title with it. Empty if it is too."""
    title = result.rules[finding.rule].title
    return "" if (translated := look_up("rules", title)) == title else translated


def place(where: Location | TraceStep) -> str:
    """`file:line`, or nothing for a step that has no file."""
    if where.file is None:
        return ""
    return f"{where.file}:{where.line}" if where.line else where.file


def label(finding: Finding) -> str:
    """The finding's state in one word."""
    return "warning" if finding.status == "fail" and not finding.blocking else finding.status


def step_text(step: TraceStep) -> str:
    return step.what if step.value is None else f"{step.what} = {step.value}"


def headline(finding: Finding, result: Result | None = None) -> str:
    """The finding in one sentence. Among several stacks it names its own, since they may share a line."""
    undecided = "Undecided: " if finding.undecided and "be decided" not in finding.message else ""
    stack = f" (in {finding.stack})" if result and len(result.stacks) > 1 else ""
    inside = f" (at {place(at)})" if (at := finding.location) and at.called_at else ""
    return (
        undecided + (f"{finding.resource}: " if finding.resource else "") + finding.message + inside + stack
    )


def details(finding: Finding, result: Result) -> list[str]:
    """The lines that follow the headline in plain text."""
    lines = [f"From {step_text(step)}" + (f" ({place(step)})" if step.file else "") for step in finding.trace]
    fix = result.rules[finding.rule].fix
    return [*lines, *filter(None, [finding.hint, fix and f"Fix: {fix}"])]


def assumptions(result: Result) -> list[str]:
    """What the user said of the cloud, on which the verdict rests."""
    given = (item for stack in result.stacks for item in stack.assumptions.items())
    return [f"{address} = {value}" for address, value in dict.fromkeys(given)]


def excuse(finding: Finding) -> str:
    """Why a waived or baselined finding does not block."""
    if finding.waiver is None:
        return tr("In the baseline")
    if finding.waiver.until:
        return tr("Waived until {date}: {reason}", date=finding.waiver.until, reason=finding.waiver.reason)
    return tr("Waived: {reason}", reason=finding.waiver.reason)


def problem_text(problem: Problem, result: Result | None = None) -> str:
    where = place(problem.location) if problem.location else problem.stack
    if result and len(result.stacks) > 1 and problem.stack not in (None, where):
        where = tr("{place} (in {stack})", place=where, stack=problem.stack)
    return with_aside(labelled(where, problem.message) if where else problem.message, problem.hint)


def region_text(evidence: RegionEvidence) -> str:
    how = {"bucket": tr("confirmed by the bucket"), "address": tr("established by the address")}
    region = tr("region {region}", region=evidence.region) if evidence.region else tr("region unknown")
    return clauses([region, how.get(evidence.established_by, tr("not verified"))])


def policy_facts(policy: PolicyReport) -> list[str]:
    facts = [counted(policy.rules, "rule")]
    facts += [tr("signature verified")] if policy.signature_verified else []
    facts += [tr("warns only")] if policy.failure_mode == "WARN" else []
    return facts + ([region_text(policy.fetched)] if policy.fetched else [])


def annotated_place(location: Location | None, stack: str | None) -> Location:
    """Where a forge can pin a finding: on the zip for its member, and on the call for a fetched module."""
    if location is None:
        return Location(file=stack or ".")
    location = location.called_at or location
    return Location(file=location.archive) if location.archive else location


def numbered(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with a fingerprint that is unique in the report: forges merge those that repeat."""
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding.fingerprint] += 1
        repeat = seen[finding.fingerprint]
        yield finding, finding.fingerprint if repeat == 1 else f"{finding.fingerprint}-{repeat}"


def verdict_line(result: Result) -> str:
    """What was found, and among how much."""
    summary = result.summary
    blocking = [finding for finding in result.findings if finding.blocking]
    warnings = [finding for finding in result.findings if finding.is_open and not finding.blocking]
    incomplete = plural(
        summary.errors, "the check is incomplete, {n} error", "the check is incomplete, {n} errors"
    )
    parts = [incomplete] if summary.errors else [] if blocking else [tr("nothing blocks")]
    for findings, noun in ((blocking, Noun("blocking finding")), (warnings, Noun("warning"))):
        undecided = sum(finding.undecided for finding in findings)
        if findings:
            aside = tr("{count:,} undecided", count=undecided) if undecided else None
            parts.append(with_aside(counted(len(findings), noun), aside))
    parts += [tr("{count:,} waived", count=summary.waived)] if summary.waived else []
    parts += [tr("{count:,} in the baseline", count=summary.baselined)] if summary.baselined else []
    scope = tr(
        "{resources} in {stacks}, {rules}.",
        resources=counted(summary.resources, "resource"),
        stacks=counted(summary.stacks, "stack"),
        rules=counted(summary.rules, "rule"),
    )
    return sentences([tr("{clauses}.", clauses=clauses(parts)), scope if summary.stacks else ""])


def gravity(finding: Finding) -> tuple[bool, bool, int]:
    """The worst sorts first."""
    return not finding.blocking, not finding.is_open, -SEVERITIES.index(finding.severity)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=gravity)
