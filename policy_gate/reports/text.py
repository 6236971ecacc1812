"""The report for a person at a terminal."""

import unicodedata
from collections.abc import Iterator
from itertools import groupby

from policy_gate.model.result import Finding, Location, Problem, Result, Snippet
from policy_gate.reports.coverage import Tally, last_line
from policy_gate.reports.wording import (
    assumptions,
    excuse,
    label,
    place,
    policy_facts,
    region_text,
    step_text,
    visible,
)

_RED, _GREEN, _YELLOW, _MAGENTA, _BLUE, _BOLD, _DIM = "1;31", "1;32", "1;33", "1;35", "34", "1", "2"
_TONES = {"fail": _RED, "error": _RED, "unknown": _MAGENTA, "warning": _YELLOW, "pass": _GREEN}


def render(result: Result, colour: bool = False) -> str:
    return "".join(f"{line}\n" for line in _TextReport(result, colour).lines())


def render_problem(word: str, problem: Problem, colour: bool = False) -> str:
    """An error or a note on its own, for commands that make no report."""
    lines = _TextReport(Result(verdict="error"), colour).problem(word, problem)
    return "\n".join(lines).rstrip()


class _TextReport:
    def __init__(self, result: Result, colour: bool) -> None:
        self._result, self._colour = result, colour
        self._advised: set[str] = set()  # rules whose fix a brief entry has given

    def lines(self) -> Iterator[str]:
        result = self._result
        for stack, findings in groupby(result.findings, lambda finding: finding.stack):
            if len(result.stacks) > 1:
                yield from (self._paint(f"== {stack}", _BOLD), "")
            yield from self._stack(list(findings))
        for warning in result.warnings:
            yield from self.problem("note", warning)
        for error in result.errors:
            yield from self.problem("error", error)
        yield from self._provenance()
        yield from self._coverage()
        yield f"{self._paint(result.verdict.upper(), _TONES[result.verdict])}: {last_line(result)}"

    def _coverage(self) -> Iterator[str]:
        tally = Tally(self._result.stacks)
        if tally.resources:
            yield self._paint(tally.sentence(), _YELLOW if tally.gaps else _DIM)
            yield from (f"  {visible(line)}" for line in tally.details())

    def _stack(self, findings: list[Finding]) -> Iterator[str]:
        """Minor findings come first, in brief. What blocks comes last, where the eye lands."""
        minor = [finding for finding in findings if _is_minor(finding)]
        for finding in minor:
            yield from self._brief(finding)
        if minor:
            yield ""
        for finding in sorted(findings, key=lambda finding: finding.blocking):
            if not _is_minor(finding):
                yield from self._full(finding)

    def _heading(self, finding: Finding) -> str:
        state = self._paint(label(finding).upper(), _TONES.get(label(finding), _DIM))
        heading = f"{state} {self._paint(finding.rule, _BOLD)} ({finding.severity})"
        return f"{heading}  {visible(finding.resource)}" if finding.resource else heading

    def _brief(self, finding: Finding) -> Iterator[str]:
        where = f"  {self._paint(place(finding.location), _BLUE)}" if finding.location else ""
        yield self._heading(finding) + where
        if finding.waiver:
            yield f"  {visible(excuse(finding))}"
        elif finding.is_open:
            yield from _indented(finding.message)
            yield from self._note("hint", finding.hint)
            if finding.rule not in self._advised:
                self._advised.add(finding.rule)
                yield from self._note("fix", self._result.rules[finding.rule].fix)

    def _full(self, finding: Finding) -> Iterator[str]:
        yield self._heading(finding)
        yield from _indented(finding.message)
        yield from self._source(finding.location, finding.snippet, _TONES[label(finding)])
        for step in finding.trace:
            where = f"  {self._paint(place(step), _BLUE)}" if step.file else ""
            yield f"  {self._paint('from', _DIM)} {visible(step_text(step))}{where}"
        yield from self._note("hint", finding.hint)
        yield from self._note("fix", self._result.rules[finding.rule].fix)
        yield ""

    def problem(self, word: str, problem: Problem) -> Iterator[str]:
        tone = _TONES.get(word, _YELLOW)
        stack = f"[{visible(problem.stack)}] " if problem.stack and len(self._result.stacks) > 1 else ""
        first, _, rest = problem.message.partition("\n")
        yield f"{self._paint(word.upper(), tone)} {stack}{visible(first)}"
        yield from _indented(rest)
        yield from self._source(problem.location, problem.snippet, tone)
        yield from self._note("hint", problem.hint)
        yield ""

    def _source(self, location: Location | None, snippet: Snippet | None, tone: str) -> Iterator[str]:
        if location is None:
            return
        yield f"  {self._paint('-->', _DIM)} {self._paint(place(location), _BLUE)}"
        if snippet is None:
            return
        text, (start, end) = snippet.text.replace("\t", " "), snippet.underline
        number = f"{location.line:>5}"
        yield f"{self._paint(f'{number} |', _DIM)} {visible(text)}"
        carets = self._paint("^" * max(1, _width(text[start:end])), tone)
        yield f"{self._paint(' ' * len(number) + ' |', _DIM)} {' ' * _width(text[:start])}{carets}"

    def _note(self, word: str, text: str | None) -> Iterator[str]:
        if text:
            first, *rest = text.strip().split("\n")
            yield f"  {self._paint(f'{word}:', _GREEN)} {visible(first)}"
            yield from (f"  {'|':>{len(word) + 1}} {visible(line)}" for line in rest)

    def _provenance(self) -> Iterator[str]:
        for policy in self._result.policies:
            facts = [*policy_facts(policy), f"sha256 {policy.sha256[:12]}"]
            yield self._paint(f"Policies: {policy.source} ({', '.join(facts)})", _DIM)
        for evidence in dict.fromkeys(each for stack in self._result.stacks for each in stack.fetched):
            yield self._paint(f"Fetched: {evidence.address} ({region_text(evidence)})", _DIM)
        for assumption in assumptions(self._result):
            yield visible(f"Assumed: {assumption}")

    def _paint(self, text: str, tone: str) -> str:
        return f"\x1b[{tone}m{visible(text)}\x1b[0m" if self._colour else visible(text)


def _is_minor(finding: Finding) -> bool:
    return not finding.is_open or (not finding.blocking and finding.severity in ("low", "medium"))


def _indented(text: str) -> Iterator[str]:
    """Later lines get a bar: a CI runner would obey one that began with `::`, indented or not."""
    for index, line in enumerate(text.strip().split("\n") if text.strip() else ()):
        yield f"  {'| ' if index or line.startswith('::') else ''}{visible(line)}"


def _width(text: str) -> int:
    """Terminal cells, so that the underline stays in place under Chinese text."""
    return sum(
        0 if unicodedata.combining(character) else 2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in visible(text)
    )
