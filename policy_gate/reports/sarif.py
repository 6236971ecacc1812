"""SARIF 2.1.0, for code scanning."""

from typing import Any
from urllib.parse import quote

from policy_gate.model.policy import Rule, Severity
from policy_gate.model.result import Finding, Location, Problem, Result
from policy_gate.reports.json import to_json
from policy_gate.reports.markup import prose
from policy_gate.reports.wording import annotated_place, excuse, headline, numbered, problem_text, step_text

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
                    *(_notification(error, "error") for error in result.errors),
                    *(_notification(warning, "warning") for warning in result.warnings),
                ],
            }
        ],
        "results": [
            _result(finding, fingerprint, indices[finding.rule])
            for finding, fingerprint in numbered(result.findings)
        ],
        "properties": result.model_dump(mode="json", include={"verdict", "stacks", "policies"}),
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


def _result(finding: Finding, fingerprint: str, rule_index: int) -> dict[str, Any]:
    location = _location(annotated_place(finding.location, finding.stack))
    region = location["physicalLocation"].get("region")
    if region and finding.snippet:
        context = {"startLine": region["startLine"], "snippet": {"text": finding.snippet.text}}
        if region.get("endLine") == region["startLine"]:
            location["physicalLocation"]["contextRegion"] = context
    if finding.resource:
        location["logicalLocations"] = [{"fullyQualifiedName": finding.resource, "kind": "resource"}]
    zipped = finding.location and finding.location.archive
    steps = [step for step in finding.trace if not (zipped and (step.file or "").startswith(f"{zipped}/"))]
    entry = {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": "error" if finding.blocking else "warning" if finding.is_open else "note",
        "message": _message("\n".join(filter(None, [headline(finding), finding.hint]))),
        "locations": [location],
        "relatedLocations": [
            {"id": number, "message": _message(step_text(step))}
            | (_location(Location(file=step.file, line=step.line)) if step.file else {})
            for number, step in enumerate(steps, 1)
        ],
        # GitHub reads only the second key.
        "partialFingerprints": {"policyGate/v1": fingerprint, "primaryLocationLineHash": fingerprint},
        "properties": finding.model_dump(include={"stack", "severity", "status", "blocking"}),
    }
    if not finding.is_open:
        kind = "inSource" if finding.waiver and finding.waiver.inline else "external"
        entry["suppressions"] = [{"kind": kind, "status": "accepted", "justification": excuse(finding)}]
    return entry


def _location(location: Location) -> dict[str, Any]:
    bounds = {
        "startLine": location.line,
        "startColumn": location.column,
        "endLine": location.end_line,
        "endColumn": location.end_column,
    }
    physical: dict[str, Any] = {"artifactLocation": {"uri": quote(location.file), "uriBaseId": "%SRCROOT%"}}
    if location.line:
        physical["region"] = {name: value for name, value in bounds.items() if value}
    return {"physicalLocation": physical}


def _notification(problem: Problem, level: str) -> dict[str, Any]:
    locations = [_location(annotated_place(problem.location, problem.stack))] if problem.location else []
    return {"level": level, "message": _message(problem_text(problem)), "locations": locations}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, `[text](target)` is a link."""
    return {"text": text.replace("](", "\\](")}
