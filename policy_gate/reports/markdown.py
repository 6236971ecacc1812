"""Markdown, for a job's summary or a comment."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from policy_gate.model.result import Finding, Location, Problem, Result, TraceStep
from policy_gate.reports import changes, grouping, summaries
from policy_gate.reports.coverage import Tally, last_line
from policy_gate.reports.language import Noun, clauses, labelled, listed, tr, with_aside
from policy_gate.reports.markup import code, code_block, html_code, plain, prose
from policy_gate.reports.wording import (
    assumptions,
    counted,
    excuse,
    label,
    place,
    policy_facts,
    problem_text,
    rule_of,
    step_text,
    term,
    translated_title,
    worst_first,
)

ShowPlace = Callable[[Location | TraceStep], str]

ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_MOST_NAMED = 5  # of the resources of one rule and control, where room is limited


def render(result: Result, limit: int | None = None) -> str:
    """With a limit in bytes, the least important parts go first, and the report says what it left out."""
    waits, findings = grouping.by_cause(worst_first(result.findings))
    blocking = [finding for finding in findings if finding.blocking]
    report = Document(limit)
    report.add(f"{heading('policy-gate', result.verdict)}\n\n{sentence(result)}")
    add_coverage(report, result)
    errors = (problem_item(each, result) for each in result.errors)
    report.add_list(f"### {tr('Not checked')}\n", errors, Noun("error"))
    add_notes(report, result)
    rows = (row(each, result) for each in blocking)
    report.add_list(f"### {tr('Blocking')}\n\n{table_head()}", rows, Noun("blocking finding"))
    add_waits(report, f"### {tr('Undecided')}", waits, result)
    _add_changes(report, result)
    explanations = (explanation(each[0], result) for each in grouping.alike(blocking))
    report.add_list("", explanations, Noun("explanation"))
    for title, noun, is_open in (
        (tr("Warnings"), Noun("warning"), True),
        (tr("Excused"), Noun("excused finding"), False),
    ):
        chosen = [each for each in findings if not each.blocking and each.is_open == is_open]
        rows = (row(each, result) for each in chosen)
        report.add_folded(with_aside(title, f"{len(chosen):,}"), table_head(), rows, noun)
    add_controls(report, result, None if limit is None else _MOST_NAMED)
    report.add_folded(tr("What was checked"), "", provenance(result), Noun("digest"))
    return report.text()


def _add_changes(report: "Document", result: Result) -> None:
    if (planned := changes.planned(result)) is None:
        return
    report.add(f"### {changes.totals(planned)}")
    rows = (
        f"| {action} | {code(address)} | {plain(details)} |"
        for action, address, details in map(changes.cells, planned)
    )
    report.add_list(f"| {' | '.join(changes.headings())} |\n|---|---|---|", rows, Noun("change"), share=0.5)


def heading(name: str, verdict: str) -> str:
    return f"## {ICONS[verdict]} {labelled(name, term(verdict).upper())}"


def table_head() -> str:
    return f"| {tr('Severity')} | {tr('Finding')} | {tr('Where')} |\n|---|---|---|"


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

    def add_list(self, head: str, items: Iterable[str], noun: Noun, foot: str = "", share: float = 1) -> None:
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

    def add_folded(self, title: str, head: str, items: Iterable[str], noun: Noun) -> None:
        opening = f"<details><summary>{title}</summary>\n" + (f"\n{head}" if head else "")
        self.add_list(opening, items, noun, "\n</details>")

    def text(self) -> str:
        left_out = tr("Left out for lack of room: {parts}.", parts=listed(self._left_out))
        note = [f"_{left_out}_"] if self._left_out else []
        return "\n\n".join([*self._blocks, *self._ending, *note]) + "\n"


def add_coverage(page: Document, result: Result) -> None:
    tally = Tally(result.stacks)
    if tally.resources:
        page.add(tally.sentence())
        page.add_list("", (f"- {line}" for line in tally.details(code)), Noun("coverage line"), share=0.15)


def add_notes(page: Document, result: Result) -> None:
    """What the verdict rests on, and what else deserves attention. Neither is ever folded."""
    assumed = (_assumed(assumption) for assumption in assumptions(result))
    page.add_list("", assumed, Noun("assumption"), share=0.15)
    with page.at_end():
        page.add_list(
            f"### {tr('Notes')}\n",
            (problem_item(each, result) for each in result.warnings),
            Noun("note"),
            share=0.15,
        )


def _assumed(assumption: str) -> str:
    return f"- {tr('Assumed {value}', value=code(assumption))}"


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
    text = with_aside(
        summaries.message_of(finding, result, plain), "" if finding.blocking else plain(aside or "")
    )
    return _row(finding, text, _subject(finding, result, show_place))


def _row(finding: Finding, text: str, where: str) -> str:
    state = term(finding.severity) + (f" {term(label(finding))}" if finding.status != "fail" else "")
    return f"| {state} | {labelled(code(finding.rule), text)} | {where} |"


def _subject(finding: Finding, result: Result, show_place: ShowPlace) -> str:
    parts = [code(finding.resource)] if finding.resource else []
    parts += [tr("in {stack}", stack=code(finding.stack))] if len(result.stacks) > 1 else []
    parts += [tr("at {place}", place=show_place(finding.location))] if finding.location else []
    return " ".join(parts)


def count_row(findings: Sequence[Finding], result: Result, show_place: ShowPlace = _as_code) -> str:
    """One row for the findings of a rule."""
    first = findings[0]
    if len(findings) == 1:
        return row(first, result, show_place)
    hints = summaries.remarks(findings) if first.is_open else []
    said = with_aside(summaries.gist(findings, result), " ".join(hints))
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
    page.add_list(f"{title}\n", entries, Noun("missing value"), share=0.7)


def wait_entry(wait: grouping.Wait, result: Result, show_place: ShowPlace = _as_code) -> str:
    """What is missing and how to give it, and under that the rules that wait."""
    lines = [f"- {' '.join(map(plain, summaries.what_is_missing(wait)))} {summaries.who_waits(wait)}"]
    for findings in summaries.waiting_rules(wait):
        first, others = findings[0], len(grouping.grouped(findings, grouping.subject_of)) - 1
        state = clauses([term(first.severity), *([] if first.blocking else [tr(summaries.ONLY_WARNS)])])
        where = summaries.and_more(_subject(first, result, show_place), others)
        said = " ".join(map(plain, summaries.remarks(findings)))
        rule = " ".join(filter(None, [code(first.rule), plain(translated_title(first, result))]))
        lines.append(f"  - {with_aside(rule, state)} {where}{'. ' * bool(said)}{said}")
    return "\n".join(lines)


def explanation(finding: Finding, result: Result, show_place: ShowPlace = _as_code) -> str:
    """A folded section with the source line, the trace and the fix."""
    title = html_code(finding.rule)
    if finding.resource:
        title = tr("{rule} on {resource}", rule=title, resource=html_code(finding.resource))
    body = "\n\n".join(advice(finding, result, show_place))
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>\n"


def advice(finding: Finding, result: Result, show_place: ShowPlace = _as_code) -> list[str]:
    rule = rule_of(finding, result)
    steps = [
        f"{number}. {code(step_text(step))}"
        + (f" {tr('at {place}', place=show_place(step))}" if step.file else "")
        for number, step in enumerate(finding.trace, 1)
    ]
    paragraphs = [
        prose(rule.description or rule.title),
        code_block([finding.snippet.text.strip()], "hcl") if finding.snippet else "",
        "\n".join([tr("The value comes from:"), "", *steps]) if steps else "",
        plain(finding.hint or ""),
        f"**{tr('Fix:')}** {prose(rule.fix)}" if rule.fix else "",
    ]
    return [paragraph for paragraph in paragraphs if paragraph]


def problem_item(problem: Problem, result: Result | None = None) -> str:
    return f"- {plain(problem_text(problem, result))}"


def provenance(result: Result) -> Iterator[str]:
    for policy in result.policies:
        facts = clauses([*map(plain, policy_facts(policy)), f"SHA-256 {code(policy.sha256)}"])
        yield f"- {tr('Policies {source}: {facts}', source=code(policy.source), facts=facts)}"
    yield from map(_assumed, assumptions(result))
    for stack in result.stacks:
        parts = [term(stack.verdict)]
        parts += [tr("{share} covered", share=Tally([stack]).share())] if stack.coverage else []
        parts += [f"SHA-256 {code(stack.sha256)}"] if stack.sha256 else []
        yield f"- {tr('Stack {name}: {facts}', name=code(stack.name), facts=clauses(parts))}"
