"""A compact baseline to commit: one sorted line for each finding, so that its diffs can be reviewed."""

import json

from policy_gate.model.result import Finding, Result
from policy_gate.reports.json import printable
from policy_gate.reports.wording import problem_text


def render(result: Result) -> str:
    findings = (each for finding in result.findings for each in (finding, *finding.conceals))
    lines = sorted(_line(finding) for finding in findings if finding.status != "waived")
    errors = [json.dumps(problem_text(error), ensure_ascii=False) for error in result.errors]
    return printable(f'{{"schema": 1,\n "errors": {_array(errors)},\n "findings": {_array(lines)}}}')


def _line(finding: Finding) -> str:
    fields = ("stack", "resource", "rule", "fingerprint", "undecided")
    entry = {name: value for name in fields if (value := getattr(finding, name))}
    if finding.extent:
        entry["extent"] = {
            "version": finding.extent.version,
            **finding.extent.model_dump(exclude_defaults=True),
        }
    return json.dumps(entry, ensure_ascii=False)


def _array(items: list[str]) -> str:
    return "[\n  " + ",\n  ".join(items) + "\n ]" if items else "[]"
