"""The report for a person at a terminal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from policy_gate.model.fixed import FixResult
from policy_gate.model.result import Finding, Location, Problem, Result, Snippet, TraceStep
from policy_gate.reports import changes, fixes, grouping, summaries
from policy_gate.reports.columns import padded, width
from policy_gate.reports.coverage import Tally, last_line
from policy_gate.reports.language import clauses, labelled, tr, with_aside
from policy_gate.reports.wording import (
    assumptions,
    excuse,
    label,
    place,
    policy_facts,
    region_text,
    rule_of,
    step_text,
    term,
    translated_title,
    visible,
)

_RED, _GREEN, _YELLOW, _MAGENTA, _BLUE, _BOLD, _DIM = "1;31", "1;32", "1;33", "1;35", "34", "1", "2"
_TONES = {"fail": _RED, "error": _RED, "unknown": _MAGENTA, "warning": _YELLOW, "pass": _GREEN}

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_WIDTH = 110  # of a list of names
_MOST_PLACES = 20  # under one entry
_MOST_MINOR = 10  # rules of one state, or half as many causes, that do not block and get a line each


def render(result: Result, colour: bool = False, full: bool = False) -> str:
    report = (_TextReport if full else _ShortReport)(result, colour)
    return "".join(f"{line}\n" for line in report.lines())


def render_problem(word: str, problem: Problem, colour: bool = False) -> str:
    """An error or a note on its own, for commands that make no report."""
    lines = _TextReport(Result(verdict="error"), colour).problem(word, problem)
    return "\n".join(lines).rstrip()


def change_lines(result: Result) -> list[str]:
    """The table of an execution plan on its own, for a log."""
    return list(filter(None, _TextReport(result, colour=False).changes()))


class _TextReport:
    """Every finding in full, stack by stack."""

    _is_full = True

    def __init__(self, result: Result, colour: bool) -> None:
        self._result, self._colour = result, colour

    def lines(self) -> Iterator[str]:
        result = self._result
        yield from self.changes()
        yield from self._body()
        yield from self._controls()
        yield from self._fixes()
        yield from self._provenance()
        yield from self._coverage()
        yield labelled(self._state(result.verdict), last_line(result))

    def changes(self) -> Iterator[str]:
        if (planned := changes.planned(self._result)) is None:
            return
        yield self._paint(changes.totals(planned), _BOLD)
        rows = [tuple(map(visible, row)) for row in (changes.headings(), *map(changes.cells, planned))]
        first, second = (max(width(row[column]) for row in rows) for column in (0, 1))
        tones = [_DIM, *(_RED if changes.destroys(change) else None for change in planned)]
        for (action, address, details), tone in zip(rows, tones, strict=True) if planned else ():
            line = f"  {padded(action, first)}  {padded(address, second)}  {details}".rstrip()
            yield self._paint(line, tone) if tone else line
        yield ""

    def _controls(self) -> Iterator[str]:
        if self._result.controls:
            from policy_gate.reports.controls.text import lines

            yield from lines(
                self._result,
                lambda text, status: self._paint(text, _TONES.get(status, _DIM)),
                full=self._is_full,
            )

    def _fixes(self) -> Iterator[str]:
        result = self._result
        if isinstance(result, FixResult):
            yield from (*map(visible, fixes.account(result.fixed, result.findings, full=self._is_full)), "")
        else:
            yield from (self._paint(line, _GREEN) for line in fixes.on_offer(result.findings))

    def _coverage(self) -> Iterator[str]:
        tally = Tally(self._result.stacks)
        if tally.resources:
            yield self._paint(tally.sentence(), _YELLOW if tally.gaps else _DIM)
            yield from (f"  {visible(line)}" for line in tally.details())

    def _body(self) -> Iterator[str]:
        result = self._result
        for stack, findings in groupby(result.findings, lambda finding: finding.stack):
            if len(result.stacks) > 1:
                yield from (self._paint(f"== {stack}", _BOLD), "")
            for finding in sorted(findings, key=lambda finding: finding.blocking):
                yield from (self._heading(finding), *self._explanation(finding), "")
        for word, problems in (("note", result.warnings), ("error", result.errors)):
            for problem in problems:
                yield from self.problem(word, problem)

    def _state(self, word: str) -> str:
        return self._paint(term(word).upper(), _TONES.get(word, _DIM))

    def _rule(self, finding: Finding) -> str:
        return f"{self._paint(finding.rule, _BOLD)} ({term(finding.severity)})"

    def _heading(self, finding: Finding) -> str:
        heading = f"{self._state(label(finding))} {self._rule(finding)}"
        return f"{heading}  {visible(finding.resource)}" if finding.resource else heading

    def _explanation(self, finding: Finding) -> Iterator[str]:
        yield from _indented(translated_title(finding, self._result))
        yield from _indented(finding.message)
        yield from self._source(finding.location, finding.snippet, _TONES.get(label(finding), _DIM))
        yield from self._trace(finding)
        yield from self._note(tr("hint:"), finding.hint)
        if not finding.is_open:
            yield f"  {visible(excuse(finding))}"
        yield from self._note(tr("fix:"), rule_of(finding, self._result).fix)
        yield from _indented(fixes.offer(finding) or "")

    def _trace(self, finding: Finding) -> Iterator[str]:
        return (f"  {self._step(step)}" for step in finding.trace)

    def _step(self, step: TraceStep) -> str:
        where = f"  {self._paint(place(step), _BLUE)}" if step.file else ""
        return f"{self._paint(tr('from'), _DIM)} {visible(step_text(step))}{where}"

    def problem(self, word: str, problem: Problem) -> Iterator[str]:
        yield from self._message(word, problem)
        yield from self._source(problem.location, problem.snippet, _TONES.get(word, _YELLOW))
        yield from self._note(tr("hint:"), problem.hint)
        yield ""

    def _message(self, word: str, problem: Problem) -> Iterator[str]:
        stack = f"[{visible(problem.stack)}] " if problem.stack and len(self._result.stacks) > 1 else ""
        first, _, rest = problem.message.partition("\n")
        yield f"{self._paint(term(word).upper(), _TONES.get(word, _YELLOW))} {stack}{visible(first)}"
        yield from _indented(rest)

    def _source(self, location: Location | None, snippet: Snippet | None, tone: str) -> Iterator[str]:
        if location is None:
            return
        yield f"  {self._paint('-->', _DIM)} {self._paint(place(location), _BLUE)}"
        if snippet is None:
            return
        text, (start, end) = snippet.text.replace("\t", " "), snippet.underline
        number = f"{location.line:>5}"
        yield f"{self._paint(f'{number} |', _DIM)} {visible(text)}"
        carets = self._paint("^" * max(1, width(visible(text[start:end]))), tone)
        yield f"{self._paint(' ' * len(number) + ' |', _DIM)} {' ' * width(visible(text[:start]))}{carets}"

    def _note(self, word: str, text: str | None) -> Iterator[str]:
        if text:
            first, *rest = text.strip().split("\n")
            yield f"  {self._paint(word, _GREEN)} {visible(first)}"
            yield from (f"  {'|':>{width(word)}} {visible(line)}" for line in rest)

    def _provenance(self) -> Iterator[str]:
        for policy in self._result.policies:
            facts = [*policy_facts(policy), f"sha256 {policy.sha256[:12]}"]
            yield self._paint(
                with_aside(tr("Policies: {source}", source=policy.source), clauses(facts)), _DIM
            )
        for evidence in dict.fromkeys(each for stack in self._result.stacks for each in stack.fetched):
            fetched = tr("Fetched: {address}", address=evidence.address)
            yield self._paint(with_aside(fetched, region_text(evidence)), _DIM)
        for assumption in assumptions(self._result):
            yield visible(tr("Assumed: {value}", value=assumption))

    def _paint(self, text: str, tone: str) -> str:
        return f"\x1b[{tone}m{visible(text)}\x1b[0m" if self._colour else visible(text)


class _ShortReport(_TextReport):
    """What does not block is counted. What blocks comes after it, where the eye lands, and is said once."""

    _is_full = False

    def _body(self) -> Iterator[str]:
        result = self._result
        waits, others = grouping.by_cause(result.findings)
        yield from self._minor(
            [finding for finding in others if not finding.blocking],
            [wait for wait in waits if not wait.blocking],
        )
        yield from self._notes(result.warnings)
        yield from self._standings()
        for wait in waits:
            if wait.blocking:
                yield from self._wait(wait)
        for findings in grouping.alike(finding for finding in others if finding.blocking):
            yield from self._alike(findings)
        yield from self._errors(result.errors)

    def _minor(self, findings: Sequence[Finding], waits: Sequence[grouping.Wait]) -> Iterator[str]:
        rules = grouping.by_rule(findings)
        for state in ("baselined", "waived", "warning", "unknown"):
            chosen = [group for group in rules if label(group[0]) == state]
            room = 0 if state == "baselined" else _MOST_MINOR
            rest = []
            for index, group in enumerate(chosen):
                if index < room or (group[0].is_open and summaries.remarks(group)):
                    yield from self._count(group)
                else:
                    rest.append(group)
            if rest:
                number = summaries.rest_of_rules(rest, are_all=not room)
                yield from _packed(f"{self._state(state)} {number}", map(summaries.rule_count, rest))
        for wait in waits[: _MOST_MINOR // 2]:
            yield from self._missing(wait)
            waiting = summaries.waiting_rules(wait)
            start = summaries.who_warns(len(waiting), self._where(wait.findings[:1]))
            yield from _packed(f"  {start}", map(summaries.rule_count, waiting))
            yield from self._remarks(wait.findings)
        if unlisted := waits[_MOST_MINOR // 2 :]:
            subjects = (wait.causes[0].subject for wait in unlisted)
            yield from _packed(f"{self._state('unknown')} {summaries.more_causes(len(unlisted))}", subjects)
        if findings or waits:
            yield from (self._paint(tr(summaries.SEE_FULL), _DIM), "")

    def _count(self, findings: Sequence[Finding]) -> Iterator[str]:
        first = findings[0]
        subject = self._where([first]) if len(findings) == 1 else summaries.finding_count(findings)
        gist = visible(" ".join(summaries.gist(findings, self._result).splitlines()))
        said = labelled(subject, gist) if subject else gist
        yield f"{self._state(label(first))} {self._rule(first)}  {said}"
        if first.is_open:
            yield from self._remarks(findings)

    def _standings(self) -> Iterator[str]:
        standings = grouping.by_stack(self._result)
        failing = [each for each in standings if each.stack.verdict != "pass"]
        if failing and len(standings) > 1:
            yield self._paint(summaries.stacks_not_passed(len(failing), len(standings)), _BOLD)
            cells = max(width(term(verdict)) for verdict in ("fail", "error"))
            for each in failing:
                verdict = self._paint(padded(term(each.stack.verdict), cells), _RED)
                yield f"  {verdict} {visible(each.stack.name)}  {visible(summaries.why_not_passed(each))}"
            yield ""

    def _missing(self, wait: grouping.Wait) -> Iterator[str]:
        first, *others = map(visible, summaries.what_is_missing(wait))
        yield f"{self._state('unknown')} {first}"
        yield from (f"  {tr('and {cause}', cause=line)}" for line in others)

    def _wait(self, wait: grouping.Wait) -> Iterator[str]:
        first = wait.findings[0]
        yield from self._missing(wait)
        yield from _indented(first.message)
        yield from self._source(first.location, first.snippet, _MAGENTA)
        yield from self._trace(first)
        yield f"  {summaries.who_waits(wait)}"
        for findings in summaries.waiting_rules(wait):
            places = [group[0] for group in grouping.grouped(findings, grouping.subject_of)]
            warns = "" if findings[0].blocking else f"  {self._paint(tr(summaries.ONLY_WARNS), _YELLOW)}"
            yield f"  - {self._rule(findings[0])}  {self._where(places)}{warns}"
            yield from (f"  {line}" for line in _indented(translated_title(findings[0], self._result)))
            yield from (f"  {line}" for line in self._remarks(findings))
        yield ""

    def _alike(self, findings: Sequence[Finding]) -> Iterator[str]:
        first, *others = findings
        yield self._heading(first) + self._in_stack(first)
        yield from self._explanation(first)
        places = grouping.by_place(others)
        for group in places[:_MOST_PLACES]:
            origin = group[0].trace[-1:] if group[0].trace[-1:] != first.trace[-1:] else []
            source = "".join(f"  {self._step(step)}" for step in origin)
            yield f"  {self._paint(tr('also'), _DIM)} {self._where(group)}{source}"
        if unlisted := [finding for group in places[_MOST_PLACES:] for finding in group]:
            yield f"  {summaries.more_alike(unlisted)}"
        yield ""

    def _notes(self, notes: Sequence[Problem]) -> Iterator[str]:
        """A line each, with no source line. Those in a row share a hint."""
        for hint, run in groupby(notes, lambda note: note.hint):
            for note in run:
                first, *rest = self._message("note", note)
                yield first + (f"  {self._paint(place(note.location), _BLUE)}" if note.location else "")
                yield from rest
            yield from self._note(tr("hint:"), hint)
        yield from [""] * bool(notes)

    def _errors(self, errors: Sequence[Problem]) -> Iterator[str]:
        """Each is shown, but one that only repeats the advice before it gives no more than its place."""
        for _, (first, *others) in groupby(errors, lambda error: error.hint or id(error)):
            yield from self.problem("error", first)
            for error in others:
                yield from self._message("error", error)
                yield from self._source(error.location, None, _RED)
            yield from [""] * bool(others)

    def _remarks(self, findings: Sequence[Finding]) -> Iterator[str]:
        for remark in summaries.remarks(findings):
            yield from self._note(tr("hint:"), remark)

    def _where(self, findings: Sequence[Finding]) -> str:
        """The first one's resource and place, and how many others there are."""
        first = findings[0]
        parts = [visible(first.resource)] if first.resource else []
        parts += [self._paint(place(first.location), _BLUE)] if first.location else []
        where = "  ".join(parts) + self._in_stack(first)
        return summaries.and_more(where, len(findings) - 1)

    def _in_stack(self, finding: Finding) -> str:
        """Nothing where the file's path says it. Stacks may share a module, and environments a folder."""
        folder = finding.location and finding.location.file.rpartition("/")[0]
        is_plain = len(self._result.stacks) == 1 or (folder or ".") == finding.stack
        return "" if is_plain else f"  [{visible(finding.stack)}]"


def _packed(start: str, names: Iterable[str]) -> Iterator[str]:
    """Later lines get a bar, as in `_indented`."""
    line, separator = start, " "
    for name in map(visible, names):
        if width(_COLOUR.sub("", line)) + width(name) + 2 > _WIDTH:
            yield line + separator.strip()
            line, separator = "  |", " "
        line, separator = line + separator + name, ", "
    yield line


def _indented(text: str) -> Iterator[str]:
    """Later lines get a bar: a CI runner would obey one that began with `::`, indented or not."""
    for index, line in enumerate(text.strip().split("\n") if text.strip() else ()):
        yield f"  {'| ' if index or line.startswith('::') else ''}{visible(line)}"
