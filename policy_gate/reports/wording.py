"""Phrases that the formats share."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from policy_gate.model.origin import RegionEvidence
from policy_gate.model.policy import SEVERITIES
from policy_gate.model.result import Finding, Location, PolicyReport, Problem, Result, TraceStep

# Control characters, those that break lines or reorder text unseen, and the second `#` of `##[error]`,
# `##vso[...]` or `##teamcity[...]`, which CI runners obey anywhere in a line of their log.
INVISIBLE = (
    r"[\x00-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
    r"|#(?<=##)(?=[A-Za-z]*\[)"
)
_INVISIBLE = re.compile(INVISIBLE)
_COMMAND_START = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)


def visible(text: str) -> str:
    """One line of text, with the characters that a terminal or a parser would obey spelt out."""
    return _INVISIBLE.sub(_spelt_out, text)


def _spelt_out(found: re.Match[str]) -> str:
    return r"\x23" if found[0] == "#" else found[0].encode("unicode_escape").decode()


def without_commands(markup: str) -> str:
    """HTML or XML in which no line starts with `::`, as a command to GitHub's runner does."""
    return _COMMAND_START.sub(r"\1&#58;", markup)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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
        return "In the baseline"
    until = f" until {finding.waiver.until}" if finding.waiver.until else ""
    return f"Waived{until}: {finding.waiver.reason}"


def problem_text(problem: Problem, result: Result | None = None) -> str:
    where = place(problem.location) if problem.location else problem.stack
    if result and len(result.stacks) > 1 and problem.stack not in (None, where):
        where = f"{where} (in {problem.stack})"
    return (f"{where}: " if where else "") + problem.message + (f" ({problem.hint})" if problem.hint else "")


def region_text(evidence: RegionEvidence) -> str:
    how = {"bucket": "confirmed by the bucket", "address": "established by the address"}
    return f"region {evidence.region or 'unknown'}, {how.get(evidence.established_by, 'not verified')}"


def policy_facts(policy: PolicyReport) -> list[str]:
    facts = [counted(policy.rules, "rule")]
    facts += ["signature verified"] if policy.signature_verified else []
    facts += ["warns only"] if policy.failure_mode == "WARN" else []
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
    parts = [f"the check is incomplete, {counted(summary.errors, 'error')}"] if summary.errors else []
    parts += [] if blocking or summary.errors else ["nothing blocks"]
    for findings, noun in ((blocking, "blocking finding"), (warnings, "warning")):
        undecided = sum(finding.undecided for finding in findings)
        if findings:
            parts.append(counted(len(findings), noun) + (f" ({undecided:,} undecided)" if undecided else ""))
    parts += [f"{summary.waived:,} waived"] if summary.waived else []
    parts += [f"{summary.baselined:,} in the baseline"] if summary.baselined else []
    line = ", ".join(parts) + "."
    if not summary.stacks:
        return line
    scope = f"{counted(summary.resources, 'resource')} in {counted(summary.stacks, 'stack')}"
    return f"{line} {scope}, {counted(summary.rules, 'rule')}."


def gravity(finding: Finding) -> tuple[bool, bool, int]:
    """The worst sorts first."""
    return not finding.blocking, not finding.is_open, -SEVERITIES.index(finding.severity)


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=gravity)
