"""Markdown, for a job's summary or a comment."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from policy_gate.model.result import Finding, Location, Problem, Result, TraceStep
from policy_gate.reports import grouping, summaries
from policy_gate.reports.coverage import Tally, last_line
from policy_gate.reports.markup import code, code_block, html_code, plain, prose
from policy_gate.reports.wording import (
    assumptions,
    counted,
    excuse,
    label,
    place,
    policy_facts,
    problem_text,
    step_text,
    worst_first,
)

ShowPlace = Callable[[Location | TraceStep], str]

ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_MOST_NAMED = 5  # of the resources of one rule and control, where room is limited
TABLE_HEAD = "| Severity | Finding | Where |\n|---|---|---|"


def render(result: Result, limit: int | None = None) -> str:
    """With a limit in bytes, the least important parts go first, and the report says what it left out."""
    waits, findings = grouping.by_cause(worst_first(result.findings))
    blocking = [finding for finding in findings if finding.blocking]
    report = Document(limit)
    report.add(f"## {ICONS[result.verdict]} policy-gate: {result.verdict.upper()}\n\n{sentence(result)}")
    add_coverage(report, result)
    report.add_list("### Not checked\n", (problem_item(each, result) for each in result.errors), "error")
    add_notes(report, result)
    report.add_list(
        f"### Blocking\n\n{TABLE_HEAD}", (row(each, result) for each in blocking), "blocking finding"
    )
    add_waits(report, "### Undecided", waits, result)
    report.add_list("", (explanation(each[0], result) for each in grouping.alike(blocking)), "explanation")
    for title, noun, is_open in (("Warnings", "warning", True), ("Excused", "excused finding", False)):
        chosen = [each for each in findings if not each.blocking and each.is_open == is_open]
        report.add_folded(
            f"{title} ({len(chosen):,})", TABLE_HEAD, (row(each, result) for each in chosen), noun
        )
    add_controls(report, result, None if limit is None else _MOST_NAMED)
    report.add_folded("What was checked", "", provenance(result), "digest")
    return report.text()


class Document:
    """Blocks of Markdown, added in order of importance until a size is reached."""

    _RESERVE = 600  # for closing tags, and for saying what was left out

    def __init__(self, limit: int | None) -> None:
        self._room = float("inf") if limit is None else limit - self._RESERVE
        self._blocks: list[str] = []
        self._ending: list[str] = []
        self._left_out: list[str] = []

    def add(self, block: str) -> None:
        self._room -= len(block.encode()) + 2
        self._blocks.append(block)

    def add_list(self, head: str, items: Iterable[str], noun: str, foot: str = "", share: float = 1) -> None:
        """The list takes at most `share` of the room that is left."""
        room, kept, dropped = self._room * share - len(f"{head}{foot}".encode()) - 4, [], 0
        for item in items:
            size = len(item.encode()) + 1
            if size <= room:
                kept.append(item)
                room -= size
            else:
                dropped += 1
        if kept:
            self.add("\n".join(filter(None, [head, *kept, foot])))
        if dropped:
            self._left_out.append(counted(dropped, noun))

    @contextmanager
    def at_end(self) -> Iterator[None]:
        """What is added meanwhile takes its room now, but is shown last."""
        start = len(self._blocks)
        yield
        self._ending += self._blocks[start:]
        del self._blocks[start:]

    def add_folded(self, title: str, head: str, items: Iterable[str], noun: str) -> None:
        opening = f"<details><summary>{title}</summary>\n" + (f"\n{head}" if head else "")
        self.add_list(opening, items, noun, "\n</details>")

    def text(self) -> str:
        note = [f"_Left out for lack of room: {', '.join(self._left_out)}._"] if self._left_out else []
        return "\n\n".join([*self._blocks, *self._ending, *note]) + "\n"


def add_coverage(page: Document, result: Result) -> None:
    tally = Tally(result.stacks)
    if tally.resources:
        page.add(tally.sentence())
        page.add_list("", (f"- {line}" for line in tally.details(code)), "coverage line", share=0.15)


def add_notes(page: Document, result: Result) -> None:
    """What the verdict rests on, and what else deserves attention. Neither is ever folded."""
    assumed = (f"- Assumed {code(assumption)}" for assumption in assumptions(result))
    page.add_list("", assumed, "assumption", share=0.15)
    with page.at_end():
        page.add_list(
            "### Notes\n", (problem_item(each, result) for each in result.warnings), "note", share=0.15
        )


def add_controls(page: Document, result: Result, most: int | None = _MOST_NAMED) -> None:
    if result.controls:
        from policy_gate.reports.controls.markdown import listings

        for listing in listings(result, most):
            page.add_list(*listing, share=0.8)


def sentence(result: Result) -> str:
    line = last_line(result)
    return line[0].upper() + line[1:]


def _as_code(where: Location | TraceStep) -> str:
    return code(place(where))


def row(finding: Finding, result: Result, show_place: ShowPlace = _as_code) -> str:
    """Three cells: with more, long addresses push the message out of a comment's width."""
    aside = finding.hint if finding.is_open else excuse(finding)
    text = plain(finding.message) + (f" ({plain(aside)})" if aside and not finding.blocking else "")
    return _row(finding, text, _subject(finding, result, show_place))


def _row(finding: Finding, text: str, where: str) -> str:
    state = f"{finding.severity} {label(finding)}" if finding.status != "fail" else finding.severity
    return f"| {state} | {code(finding.rule)}: {text} | {where} |"


def _subject(finding: Finding, result: Result, show_place: ShowPlace) -> str:
    parts = [code(finding.resource)] if finding.resource else []
    parts += [f"in {code(finding.stack)}"] if len(result.stacks) > 1 else []
    parts += [f"at {show_place(finding.location)}"] if finding.location else []
    return " ".join(parts)


def count_row(findings: Sequence[Finding], result: Result, show_place: ShowPlace = _as_code) -> str:
    """One row for the findings of a rule."""
    first = findings[0]
    if len(findings) == 1:
        return row(first, result, show_place)
    hints = summaries.remarks(findings) if first.is_open else []
    said = summaries.gist(findings, result) + (f" ({' '.join(hints)})" if hints else "")
    return _row(
        first, plain(said), summaries.and_more(_subject(first, result, show_place), len(findings) - 1)
    )


def add_waits(
    page: Document,
    title: str,
    waits: Sequence[grouping.Wait],
    result: Result,
    show_place: ShowPlace = _as_code,
) -> None:
    entries = (wait_entry(wait, result, show_place) for wait in waits)
    page.add_list(f"{title}\n", entries, "missing value", share=0.7)


def wait_entry(wait: grouping.Wait, result: Result, show_place: ShowPlace = _as_code) -> str:
    """What is missing and how to give it, and under that the rules that wait."""
    lines = [f"- {' '.join(map(plain, summaries.what_is_missing(wait)))} {summaries.who_waits(wait)}"]
    for findings in summaries.waiting_rules(wait):
        first, others = findings[0], len(grouping.grouped(findings, grouping.subject_of)) - 1
        state = first.severity if first.blocking else f"{first.severity}, {summaries.ONLY_WARNS}"
        where = summaries.and_more(_subject(first, result, show_place), others)
        said = " ".join(map(plain, summaries.remarks(findings)))
        lines.append(f"  - {code(first.rule)} ({state}) {where}{'. ' * bool(said)}{said}")
    return "\n".join(lines)


def explanation(finding: Finding, result: Result, show_place: ShowPlace = _as_code) -> str:
    """A folded section with the source line, the trace and the fix."""
    title = " on ".join(html_code(part) for part in (finding.rule, finding.resource) if part)
    body = "\n\n".join(advice(finding, result, show_place))
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>\n"


def advice(finding: Finding, result: Result, show_place: ShowPlace = _as_code) -> list[str]:
    rule = result.rules[finding.rule]
    steps = [
        f"{number}. {code(step_text(step))}" + (f" at {show_place(step)}" if step.file else "")
        for number, step in enumerate(finding.trace, 1)
    ]
    paragraphs = [
        prose(rule.description or rule.title),
        code_block([finding.snippet.text.strip()], "hcl") if finding.snippet else "",
        "\n".join(["The value comes from:", "", *steps]) if steps else "",
        plain(finding.hint or ""),
        f"**Fix:** {prose(rule.fix)}" if rule.fix else "",
    ]
    return [paragraph for paragraph in paragraphs if paragraph]


def problem_item(problem: Problem, result: Result | None = None) -> str:
    return f"- {plain(problem_text(problem, result))}"


def provenance(result: Result) -> Sequence[str]:
    policies = [
        f"- Policies {code(policy.source)}: {plain(', '.join(policy_facts(policy)))}, "
        f"SHA-256 {code(policy.sha256)}"
        for policy in result.policies
    ]
    policies += [f"- Assumed {code(assumption)}" for assumption in assumptions(result)]
    return policies + [
        f"- Stack {code(stack.name)}: {stack.verdict}"
        + (f", {Tally([stack]).share()} covered" if stack.coverage else "")
        + (f", SHA-256 {code(stack.sha256)}" if stack.sha256 else "")
        for stack in result.stacks
    ]
