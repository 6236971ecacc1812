"""GitHub Actions annotations. GitHub shows ten of each level, so the worst come first."""

from policy_gate.model.result import Location, Result
from policy_gate.reports.coverage import Tally, last_line
from policy_gate.reports.wording import (
    annotated_place,
    details,
    excuse,
    headline,
    problem_text,
    visible,
    worst_first,
)


def render(result: Result) -> str:
    commands = [
        _command("error", "policy-gate: not checked", [problem_text(error, result)], error.location)
        for error in result.errors
    ]
    tally = Tally(result.stacks)
    if tally.gaps:  # without any, the count is in the step summary
        level = "warning" if tally.caution() else "notice"
        commands.append(_command(level, "policy-gate: coverage", [tally.sentence(), *tally.details()], None))
    commands += [
        _command("notice", "policy-gate", [problem_text(each, result)], each.location)
        for each in result.warnings
    ]
    for finding in worst_first(result.findings):
        level = "error" if finding.blocking else "warning" if finding.is_open else "notice"
        lines = [headline(finding, result)]
        lines += details(finding, result) if finding.is_open else [excuse(finding)]
        commands.append(_command(level, f"{finding.rule} ({finding.severity})", lines, finding.location))
    return "".join(commands) + f"{result.verdict.upper()}: {last_line(result)}\n"


def _command(level: str, title: str, lines: list[str], location: Location | None) -> str:
    properties: dict[str, str | int | None] = {}
    if location is not None:
        where = annotated_place(location, None)
        properties = {"file": where.file, "line": where.line, "endLine": where.end_line}
        if where.line == where.end_line:  # GitHub refuses columns across lines
            properties |= {"col": where.column, "endColumn": where.end_column}
    properties["title"] = title
    listed = ",".join(
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {listed}::{_escaped(chr(10).join(lines))}\n"


def _escaped(text: str) -> str:
    return "%0A".join(visible(line).replace("%", "%25") for line in text.split("\n"))
