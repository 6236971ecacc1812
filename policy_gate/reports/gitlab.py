"""GitLab's Code Quality report. It has no notion of a suppression, so excused findings are `info`."""

import hashlib
from typing import Any

from policy_gate.model.result import Location, Result
from policy_gate.reports.json import to_json
from policy_gate.reports.wording import annotated_place, excuse, headline, numbered, problem_text

_SEVERITIES = {"low": "minor", "medium": "major", "high": "critical", "critical": "blocker"}


def render(result: Result) -> str:
    issues = []
    for number, error in enumerate(result.errors):
        text = problem_text(error)
        fingerprint = hashlib.sha256(ascii((number, error.stack, text)).encode()).hexdigest()[:32]
        where = annotated_place(error.location, error.stack)
        issues.append(_issue("policy-gate-error", f"Not checked: {text}", "blocker", fingerprint, where))
    for finding, fingerprint in numbered(result.findings):
        text = headline(finding) if finding.is_open else f"{headline(finding)} ({excuse(finding)})"
        severity = _SEVERITIES[finding.severity] if finding.is_open else "info"
        where = annotated_place(finding.location, finding.stack)
        issues.append(_issue(finding.rule, text, severity, fingerprint, where))
    return to_json(issues)


def _issue(name: str, text: str, severity: str, fingerprint: str, where: Location) -> dict[str, Any]:
    return {
        "description": text,
        "check_name": name,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": where.file, "lines": {"begin": where.line or 1}},
    }
