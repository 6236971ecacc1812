"""A compact baseline to commit: one sorted line for each finding, so that its diffs can be reviewed."""

import json

from policy_gate.model.result import Finding, Result


def render(result: Result) -> str:
    lines = sorted(_line(finding) for finding in result.findings if finding.status != "waived")
    errors = [json.dumps(error.message) for error in result.errors]
    return f'{{"schema": 1,\n "errors": {_array(errors)},\n "findings": {_array(lines)}}}\n'


def _line(finding: Finding) -> str:
    fields = {"stack", "resource", "rule", "fingerprint", "undecided"}
    entry = finding.model_dump(include=fields, exclude_defaults=True)
    return json.dumps({"stack": finding.stack, **entry})


def _array(items: list[str]) -> str:
    return "[\n  " + ",\n  ".join(items) + "\n ]" if items else "[]"
