"""GitLab's Code Quality report. It has no notion of a suppression, so excused findings are `info`."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from policy_gate.model.result import Location, Problem, Result
from policy_gate.reports.json import to_json
from policy_gate.reports.wording import annotated_place, excuse, headline, numbered, problem_text

_SEVERITIES = {"low": "minor", "medium": "major", "high": "critical", "critical": "blocker"}


def render(result: Result) -> str:
    issues = [*_problems(result.errors, "error", result)]
    for finding, fingerprint in numbered(result.findings):
        text = headline(finding, result) + ("" if finding.is_open else f" ({excuse(finding)})")
        severity = _SEVERITIES[finding.severity] if finding.is_open else "info"
        where = annotated_place(finding.location, finding.stack)
        issues.append(_issue(finding.rule, text, severity, fingerprint, where))
    return to_json([*issues, *_problems(result.warnings, "note", result)])


def _problems(problems: list[Problem], word: str, result: Result) -> Iterator[dict[str, Any]]:
    opening, severity = ("Not checked: ", "blocker") if word == "error" else ("", "info")
    seen: Counter[str] = Counter()
    for problem in problems:
        where = annotated_place(problem.location, problem.stack)
        identity = ascii((word, problem.stack, where.file, problem.message))
        seen[identity] += 1
        fingerprint = hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:32]
        text = opening + problem_text(problem, result)
        yield _issue(f"policy-gate-{word}", text, severity, fingerprint, where)


def _issue(name: str, text: str, severity: str, fingerprint: str, where: Location) -> dict[str, Any]:
    return {
        "description": text,
        "check_name": name,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": where.file, "lines": {"begin": where.line or 1}},
    }
