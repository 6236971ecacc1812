"""The bot's comments, as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from policy_gate.bot.forge import Forge
from policy_gate.bot.report import ChangeReport
from policy_gate.bot.review import ReviewOutcome
from policy_gate.model.result import Finding, Location, TraceStep
from policy_gate.reports import grouping
from policy_gate.reports.coverage import Tally
from policy_gate.reports.markdown import (
    ICONS,
    TABLE_HEAD,
    Document,
    ShowPlace,
    add_controls,
    add_coverage,
    add_notes,
    add_waits,
    advice,
    count_row,
    explanation,
    problem_item,
    provenance,
    row,
    wait_entry,
)
from policy_gate.reports.markup import code, plain
from policy_gate.reports.summaries import rule_count
from policy_gate.reports.wording import counted, place, worst_first

_FINDINGS_MARKER = re.compile(r"<!-- policy-gate findings: ([0-9a-f ]+) -->")
_COMMIT_MARKER = re.compile(r"(?:.*\n){5}<!-- policy-gate commit: ([0-9a-f]+) -->")
_LONGEST_MESSAGE = 1000
_NOT_FROM_BASE = ("module pins", "workflow", "installed module")
_MOST_LISTED = 10  # findings that do not block, in one section


def fingerprints_in(body: str) -> set[str]:
    """Those that an inline comment is about. Only its start counts, since the rest quotes templates."""
    marker = _FINDINGS_MARKER.match(body)
    return set(marker[1].split()) if marker else set()


def commit_in(body: str) -> str | None:
    """The one that a summary is about."""
    marker = _COMMIT_MARKER.match(body)
    return marker[1] if marker else None


class Comments:
    def __init__(self, outcome: ReviewOutcome, forge: Forge | None, label: str | None) -> None:
        self._review, self._head, self._forge = outcome.review, outcome.head_sha, forge
        self._limit = (forge or Forge).comment_bytes
        self.name = f"policy-gate/{label}" if label else "policy-gate"
        self.marker = f"<!-- {self.name} -->"

    def verdict(self) -> str:
        """In one line, which holds counts and nothing from a template."""
        tally = Tally(self._review.stacks)
        share = f"Rules cover {tally.share()}." if tally.covered else ""
        return " ".join(filter(None, [self._findings_line(), share, tally.caution()]))

    def _findings_line(self) -> str:
        review, change = self._review, self._review.change
        parts = [f"the check is incomplete ({counted(len(review.errors), 'error')})"] if review.errors else []
        if change is not None:
            blocking = sum(finding.blocking for finding in change.new)
            old_blocking = sum(finding.blocking for finding in change.existing)
            parts += [counted(blocking, "new blocking finding")] if blocking else []
            parts += [counted(len(change.new) - blocking, "new warning")] if change.new[blocking:] else []
            parts = parts or ["no new findings" if review.stacks or change.fixed else "no stack is affected"]
            parts += [f"{len(change.fixed):,} fixed"] if change.fixed else []
            parts += [f"{len(change.unchecked):,} outside the gate"] if change.unchecked else []
            if change.existing:
                of_which = f" ({old_blocking:,} blocking)" if old_blocking else ""
                parts.append(f"{len(change.existing):,} already there{of_which}")
        line = ", ".join(parts)
        return f"{line[0].upper()}{line[1:]}."

    def summary(self) -> str:
        review, change = self._review, self._review.change
        page = Document(self._limit)
        title = f"## {ICONS[review.verdict]} {plain(self.name)}: {review.verdict.upper()}"
        page.add(
            f"{self.marker}\n{title}\n\n{self._findings_line()} {Tally(review.stacks).caution()}".rstrip()
        )
        if self._head is not None:
            page.add(f"<!-- policy-gate commit: {self._head} -->")
        if change is not None:
            self._add_cautions(page, change)
        add_coverage(page, review)
        errors = (each.model_copy(update={"message": _short(each.message)}) for each in review.errors)
        items = (problem_item(each, review) for each in errors)
        page.add_list("### Could not be checked\n", items, "error", share=0.5)
        add_notes(page, review)
        if change is not None:
            self._add_findings(page, change)
            add_controls(page, review)
            page.add_folded("What was checked", "", self._scope(change), "digest")
        return page.text()

    def inline(self, findings: Sequence[Finding]) -> str:
        """For the findings that one line causes. Instances that break one rule share a paragraph."""
        assert self._review.change
        show = self._linking(self._review.change.head_sha)
        waits, decided = grouping.by_cause(worst_first(findings))
        paragraphs = []
        for first, *others in grouping.grouped(decided, lambda finding: finding.rule):
            state = ("undecided, " if first.undecided else "") + ("blocks" if first.blocking else "warning")
            subject = f" on {code(first.resource)}" if first.resource else ""
            subject += f" in {code(first.stack)}" if len(self._review.stacks) > 1 else ""
            subject += f" and {len(others):,} more" if others else ""
            heading = (
                f"{code(first.rule)} ({first.severity}, {state}){subject}: {plain(_short(first.message))}"
            )
            detail = "\n\n".join(advice(first, self._review, show))
            icon = ICONS["fail" if first.blocking else "error"]
            paragraphs.append(
                f"{icon} {heading}\n\n<details><summary>Why</summary>\n\n{detail}\n\n</details>\n"
            )
        page = Document(self._limit)
        page.add(
            f"<!-- policy-gate findings: {' '.join(sorted({each.fingerprint for each in findings}))} -->"
        )
        page.add_list("", paragraphs, "rule", share=0.7 if waits else 1)
        page.add_list(
            "Undecided:\n", (wait_entry(each, self._review, show) for each in waits), "missing value"
        )
        return page.text()

    def _add_cautions(self, page: Document, change: ChangeReport) -> None:
        """The headings come first and always fit, so that no flood of findings can hide them."""
        if change.gate_changes:
            page.add(
                "### ⚠️ This change alters the gate\n\n"
                f"Policies, config, its waivers and the baseline were taken from {code(change.base[:200])}. "
                "Once merged, these files apply:"
            )
            items = (
                f"- {code(each.file)}: {each.role} {each.action}"
                + (" (**in effect in this run**)" if each.role in _NOT_FROM_BASE else "")
                for each in sorted(change.gate_changes, key=lambda each: each.role != "config")
            )
            page.add_list("", items, "gate file", share=0.15)
        if change.new_waivers:
            effect = (
                "They are **in effect**, so what they excuse does not block."
                if change.new_waivers_accepted
                else "They are **not in effect** until they are on the base branch."
            )
            page.add(f"### ⚠️ This change adds inline waivers\n\n{effect}")
            show = self._linking(change.head_sha)
            items = (
                f"- {code(each.rule)} at {show(each.location)}"
                + (f": {plain(_short(each.reason))}" if each.reason else ", which excuses nothing here")
                for each in change.new_waivers
            )
            page.add_list("", items, "new waiver", share=0.15)
        if change.unchecked:
            page.add("### ⚠️ Outside the gate")
            items = (f"- {code(each.file)}: {plain(each.reason)}" for each in change.unchecked)
            page.add_list("", items, "unchecked file", share=0.15)

    def _add_findings(self, page: Document, change: ChangeReport) -> None:
        review, show = self._review, self._linking(change.head_sha)

        def counts(findings: Iterable[Finding], show: ShowPlace = show) -> Iterator[str]:
            """A few are listed, and more are counted by rule."""
            listed = _as_shown(findings)
            groups = grouping.by_rule(listed) if listed[_MOST_LISTED:] else [[each] for each in listed]
            return (count_row(group, review, show) for group in groups)

        def add_blocking(title: str, noun: str, findings: Iterable[Finding]) -> None:
            waits, decided = grouping.by_cause(_as_shown(each for each in findings if each.blocking))
            rows = (row(each, review, show) for each in decided)
            page.add_list(f"### {title}\n\n{TABLE_HEAD}", rows, noun, share=0.7)
            add_waits(page, f"### {title}: undecided", waits, review, show)
            sections = (explanation(each[0], review, show) for each in grouping.alike(decided))
            page.add_list("", sections, "explanation", share=0.5)

        add_blocking("New findings that block", "new blocking finding", change.new)
        add_blocking("Already there, and blocking", "earlier blocking finding", change.existing)
        waits, warnings = grouping.by_cause(_as_shown(each for each in change.new if not each.blocking))
        page.add_list(f"### New warnings\n\n{TABLE_HEAD}", counts(warnings), "new warning", share=0.7)
        add_waits(page, "### New warnings: undecided", waits, review, show)
        if not warnings[_MOST_LISTED:]:
            sections = (explanation(each[0], review, show) for each in grouping.by_rule(warnings))
            page.add_list("", sections, "explanation", share=0.5)
        fixed = counts(
            change.fixed, self._linking(change.base_sha if change.merged else change.merge_base_sha)
        )
        page.add_list(f"### Fixed\n\n{TABLE_HEAD}", fixed, "fixed finding", share=0.5)
        for title, noun, findings in (
            ("Already there", "earlier finding", [each for each in change.existing if not each.blocking]),
            ("Waived", "waived finding", [each for each in review.findings if each.status == "waived"]),
        ):
            title = f"{title} ({len(findings):,})"
            if findings[_MOST_LISTED:]:
                tallies = (rule_count(group, code) for group in grouping.grouped(findings, lambda f: f.rule))
                page.add_folded(title, "", ["\n" + ", ".join(tallies)], "list of rules")
            else:
                page.add_folded(title, TABLE_HEAD, counts(findings), noun)

    def _scope(self, change: ChangeReport) -> Iterator[str]:
        head, fork, tip = (
            code(sha[:10]) for sha in (change.head_sha, change.merge_base_sha, change.base_sha)
        )
        if change.merged:
            yield (
                f"- Commit {head} merged into {code(change.base)} at {tip}, "
                f"against that commit and with its gate"
            )
        else:
            yield (
                f"- Commit {head} against its merge base {fork}, with the "
                f"gate of {code(change.base)} at {tip}"
            )
        yield from provenance(self._review)
        yield from (f"- Stack {code(name)}: removed" for name in change.removed_stacks)
        if change.unaffected_stacks:
            yield f"- Not affected: {counted(len(change.unaffected_stacks), 'stack')}"

    def _linking(self, commit: str) -> ShowPlace:
        def show(where: Location | TraceStep) -> str:
            text, archive = code(place(where)), getattr(where, "archive", None)
            path = archive or where.file
            is_fetched = where.fetched if isinstance(where, TraceStep) else where.called_at
            if self._forge is None or path is None or is_fetched or ".terraform" in path.split("/"):
                return text
            line = f"#L{where.line}" if where.line and not archive else ""
            page = f"{self._forge.web_url}/{self._forge.file_route}/{commit}"
            return f"[{text}]({page}/{quote(path, errors='surrogateescape')}{line})"

        return show


def _as_shown(findings: Iterable[Finding]) -> list[Finding]:
    """Each with the status that it has apart from the baseline: its section says whether it is old."""
    shown = []
    for finding in worst_first(findings):
        status = "waived" if finding.status == "waived" else "unknown" if finding.undecided else "fail"
        shown.append(finding.model_copy(update={"message": _short(finding.message), "status": status}))
    return shown


def _short(message: str) -> str:
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:_LONGEST_MESSAGE]}..."
