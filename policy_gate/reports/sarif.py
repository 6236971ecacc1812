"""SARIF 2.1.0, for code scanning."""

import re
from typing import Any
from urllib.parse import quote

from policy_gate.model.policy import Rule, Severity
from policy_gate.model.result import Finding, Fix, Location, Problem, Result, TraceStep
from policy_gate.reports.json import to_json
from policy_gate.reports.markup import prose
from policy_gate.reports.wording import (
    annotated_place,
    excuse,
    headline,
    numbered,
    place,
    problem_text,
    step_text,
)

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_SCORES: dict[Severity, str] = {"low": "2.0", "medium": "5.5", "high": "8.0", "critical": "9.5"}


def render(result: Result) -> str:
    indices = {rule_id: index for index, rule_id in enumerate(result.rules)}
    run = {
        "tool": {
            "driver": {
                "name": "policy-gate",
                "version": result.version,
                "rules": [_rule(rule) for rule in result.rules.values()],
            }
        },
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": not result.errors,
                "exitCode": result.exit_status,
                "toolExecutionNotifications": [
                    *(_notification(error, "error", result) for error in result.errors),
                    *(_notification(warning, "warning", result) for warning in result.warnings),
                ],
            }
        ],
        "results": [
            _result(finding, fingerprint, indices[finding.rule], result)
            for finding, fingerprint in numbered(result.findings)
            if finding.is_open
        ],
        "properties": {
            **result.model_dump(include={"verdict", "stacks", "policies"}),
            # GitHub ignores a result's `suppressions`, and would open an alert for each of these.
            "excused": [_excused(finding) for finding in result.findings if not finding.is_open],
        },
    }
    return to_json({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    help_lines = [
        rule.description or rule.title,
        *([f"Fix: {rule.fix}"] if rule.fix else []),
        *rule.references,
    ]
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.description or rule.title},
        "help": {"text": "\n\n".join(help_lines), "markdown": "\n\n".join(map(prose, help_lines))},
        "defaultConfiguration": {"level": "error" if rule.severity in ("high", "critical") else "warning"},
        "properties": {
            "security-severity": _SCORES[rule.severity],
            "tags": sorted({"security", rule.service or "security"}),
        },
    }


def _result(finding: Finding, fingerprint: str, rule_index: int, result: Result) -> dict[str, Any]:
    where = annotated_place(finding.location, finding.stack)
    location = _location(where)
    region = location["physicalLocation"].setdefault("region", {"startLine": 1})  # GitHub needs a line
    is_elsewhere = finding.location and finding.location.called_at
    if finding.snippet and not is_elsewhere and region.get("endLine") == region["startLine"]:
        context = {"startLine": region["startLine"], "snippet": {"text": finding.snippet.text}}
        location["physicalLocation"]["contextRegion"] = context
    if finding.resource:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.resource, "kind": "resource"}]
    archive = finding.location.archive if finding.location else None
    lines = [headline(finding, result)]
    lines += [f"At {place(finding.location)}"] if finding.location and archive else []
    lines += [finding.hint] if finding.hint else []
    steps = list(enumerate(finding.trace, 1))
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": "error" if finding.blocking else "warning",
        "message": {"text": "\n".join([*map(_unlinked, lines), *(_from(*each) for each in steps)])},
        "locations": [location],
        "relatedLocations": [
            {"id": number, **_related(step, step.file, archive, where)} for number, step in steps if step.file
        ],
        **({"fixes": [_fix(finding.fix)]} if finding.fix else {}),
        "partialFingerprints": {"policyGate/v1": fingerprint},
        "properties": finding.model_dump(include={"stack", "severity", "status", "blocking"}),
    }


def _fix(fix: Fix) -> dict[str, Any]:
    """SARIF has no mark for a fix that is unsafe or untried, so its description says so too."""
    caveats = [f"Unsafe: {fix.risk}"] * fix.unsafe + ["Not verified."] * (not fix.verified)
    changes: dict[str, list[dict[str, Any]]] = {}
    for edit in fix.edits:
        deleted = _location(Location(**edit.model_dump(exclude={"text"})))["physicalLocation"]["region"]
        inserted = {"insertedContent": {"text": edit.text}} if edit.text else {}
        changes.setdefault(edit.file, []).append({"deletedRegion": deleted, **inserted})
    return {
        "description": _message(" ".join([f"{fix.description}.", *caveats])),
        "artifactChanges": [
            {"artifactLocation": _artifact(file), "replacements": replacements}
            for file, replacements in changes.items()
        ],
        "properties": fix.model_dump(include={"unsafe", "verified"}),
    }


def _excused(finding: Finding) -> dict[str, Any]:
    fields = finding.model_dump(include={"rule", "stack", "resource", "status", "fingerprint"})
    return {**fields, "justification": excuse(finding)}


def _from(number: int, step: TraceStep) -> str:
    """GitHub shows only related locations that are linked, and rejects the file if one is in no file."""
    if not step.file:
        return _unlinked(f"From {step_text(step)}")
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", step.what)
    return f"From [{text}]({number})"


def _related(step: TraceStep, file: str, archive: str | None, finding_at: Location) -> dict[str, Any]:
    if step.fetched:
        return {"message": _message(f"{step_text(step)} at {place(step)}"), **_location(finding_at)}
    if archive and file.startswith(f"{archive}/"):
        return {
            "message": _message(f"{step_text(step)} at {place(step)}"),
            **_location(Location(file=archive)),
        }
    return {"message": _message(step_text(step)), **_location(Location(file=file, line=step.line))}


def _location(location: Location) -> dict[str, Any]:
    bounds = {
        "startLine": location.line,
        "startColumn": location.column,
        "endLine": location.end_line,
        "endColumn": location.end_column,
    }
    physical: dict[str, Any] = {"artifactLocation": _artifact(location.file)}
    if location.line:
        physical["region"] = {name: value for name, value in bounds.items() if value}
    return {"physicalLocation": physical}


def _artifact(path: str) -> dict[str, str]:
    uri = quote(path, errors="surrogateescape")
    return {"uri": f"file://{uri}"} if path.startswith("/") else {"uri": uri, "uriBaseId": "%SRCROOT%"}


def _notification(problem: Problem, level: str, result: Result) -> dict[str, Any]:
    locations = [_location(annotated_place(problem.location, problem.stack))] if problem.location else []
    return {"level": level, "message": _message(problem_text(problem, result)), "locations": locations}


def _message(text: str) -> dict[str, str]:
    return {"text": _unlinked(text)}


def _unlinked(text: str) -> str:
    """In a SARIF message, `[text](target)` is a link. A backslash would not do: the text may hold one too."""
    return text.replace("](", "] (")
