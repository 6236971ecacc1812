"""JUnit XML: a suite for each stack. Only what blocks or breaks counts as a failure or an error."""

from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from policy_gate.model.result import Finding, Problem, Result
from policy_gate.reports.coverage import Tally
from policy_gate.reports.wording import (
    details,
    excuse,
    headline,
    numbered,
    place,
    problem_text,
    visible,
    without_commands,
)

_WHOLE_RUN = "policy-gate"


def render(result: Result) -> str:
    cases: dict[str, list[Element]] = defaultdict(list, {stack.name: [] for stack in result.stacks})
    for finding, fingerprint in numbered(result.findings):
        cases[finding.stack].append(_finding_case(finding, fingerprint, result))
    for number, error in enumerate(result.errors, 1):
        cases[error.stack or _WHOLE_RUN].append(_error_case(error, number))
    tallies = {stack.name: Tally([stack]) for stack in result.stacks}
    passed = [stack.name for stack in result.stacks if stack.verdict == "pass"]
    for name in passed if cases else [_WHOLE_RUN]:  # Jenkins fails a report with no case: an empty shard's
        case = Element("testcase", classname=visible(name), name="nothing blocks")
        if name in tallies and (caution := tallies[name].caution()):
            SubElement(case, "skipped", message=caution)
        cases[name].append(case)

    root = Element("testsuites", name=_WHOLE_RUN)
    for name, stack_cases in cases.items():
        suite = SubElement(root, "testsuite", name=visible(name))
        suite.extend(stack_cases)
        if (tally := tallies.get(name)) and tally.resources:
            SubElement(suite, "system-out").text = _lines([tally.sentence(), *tally.details()])
        _count(suite)
    if result.warnings:
        notes = SubElement(root, "testsuite", name="notes")
        SubElement(notes, "system-out").text = _lines(list(map(problem_text, result.warnings)))
        _count(notes)
    _count(root)
    ElementTree.indent(root)
    document = without_commands(ElementTree.tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _finding_case(finding: Finding, fingerprint: str, result: Result) -> Element:
    subject = " ".join(filter(None, [finding.rule, finding.resource]))
    name = f"{subject} #{fingerprint[:6]}{fingerprint[32:]}"  # CI systems drop cases whose names repeat
    case = Element("testcase", classname=visible(finding.stack), name=visible(name))
    where = [place(finding.location)] if finding.location else []
    if finding.location:
        case.set("file", visible(finding.location.file))
    if finding.blocking:
        outcome = SubElement(case, "failure", type=finding.severity, message=visible(headline(finding)))
    else:
        why = f"Warning ({finding.severity}): {headline(finding)}" if finding.is_open else excuse(finding)
        outcome = SubElement(case, "skipped", message=visible(why))
    outcome.text = _lines([headline(finding), *where, *details(finding, result)])
    return case


def _error_case(error: Problem, number: int) -> Element:
    case = Element("testcase", classname=visible(error.stack or _WHOLE_RUN), name=f"error {number}")
    outcome = SubElement(case, "error", type=error.kind, message=visible(error.message))
    outcome.text = _lines([problem_text(error)])
    return case


def _count(element: Element) -> None:
    for name, tag in (
        ("tests", "testcase"),
        ("failures", "failure"),
        ("errors", "error"),
        ("skipped", "skipped"),
    ):
        element.set(name, str(sum(1 for _ in element.iter(tag))))


def _lines(lines: list[str]) -> str:
    """XML 1.0 cannot hold control characters, even escaped."""
    return "\n".join(visible(part) for line in lines for part in line.split("\n"))
