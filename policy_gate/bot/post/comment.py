"""The bot's comments, as Markdown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from policy_gate.bot.compare.offers import Offer
from policy_gate.bot.forge import Forge
from policy_gate.bot.post.cautions import add_cautions, shortened
from policy_gate.bot.post.offers import OneClick, add_offers, offered
from policy_gate.bot.report import ChangeReport
from policy_gate.bot.review import ReviewOutcome
from policy_gate.model.result import Finding, Location, TraceStep
from policy_gate.reports import grouping
from policy_gate.reports.coverage import Tally
from policy_gate.reports.language import (
    ENGLISH,
    Noun,
    clauses,
    labelled,
    listed,
    sentences,
    speaking,
    tr,
    with_aside,
)
from policy_gate.reports.markdown import (
    ICONS,
    Document,
    ShowPlace,
    add_controls,
    add_coverage,
    add_notes,
    add_waits,
    advice,
    count_row,
    explanation,
    heading,
    problem_item,
    provenance,
    row,
    table_head,
    wait_entry,
)
from policy_gate.reports.markup import code, plain
from policy_gate.reports.summaries import and_more, message_of, rule_count
from policy_gate.reports.wording import counted, place, term, worst_first

_FINDINGS_MARKER = re.compile(r"<!-- policy-gate findings: ([0-9a-f ]+) -->")
_COMMIT_MARKER = re.compile(r"(?:.*\n){5}<!-- policy-gate commit: ([0-9a-f]+) -->")
_MOST_LISTED = 10  # findings that do not block, in one section


def fingerprints_in(body: str) -> set[str]:
    """With the digest of a suggestion. Only the comment's start counts, as the rest quotes templates."""
    marker = _FINDINGS_MARKER.match(body)
    return set(marker[1].split()) if marker else set()


def commit_in(body: str) -> str | None:
    """The one that a summary is about."""
    marker = _COMMIT_MARKER.match(body)
    return marker[1] if marker else None


class Comments:
    def __init__(
        self, outcome: ReviewOutcome, forge: Forge | None, label: str | None, lang: str = ENGLISH
    ) -> None:
        self._lang, self._offers = lang, outcome.offers
        self._review, self._head, self._forge = outcome.review, outcome.head_sha, forge
        self._limit = (forge or Forge).comment_bytes
        self.name = f"policy-gate/{label}" if label else "policy-gate"
        self.marker = f"<!-- {self.name} -->"

    def verdict(self) -> str:
        """In one line, which holds counts and nothing from a template."""
        tally = Tally(self._review.stacks)
        with speaking(self._lang):
            share = tr("Rules cover {share}.", share=tally.share()) if tally.covered else ""
            return sentences([self._findings_line(), share, tally.caution()])

    def summary(self) -> str:
        with speaking(self._lang):
            return self._summary()

    def inline(self, findings: Sequence[Finding], offers: Sequence[Offer], click: OneClick | None) -> str:
        """For the findings that one line causes. Instances that break one rule share a paragraph."""
        with speaking(self._lang):
            return self._inline(findings, offers, click)

    def _findings_line(self) -> str:
        review, change = self._review, self._review.change
        errors = counted(len(review.errors), "error")
        parts = [tr("the check is incomplete ({errors})", errors=errors)] if review.errors else []
        if change is not None:
            blocking = sum(finding.blocking for finding in change.new)
            old_blocking = sum(finding.blocking for finding in change.existing)
            parts += [counted(blocking, "new blocking finding")] if blocking else []
            parts += [counted(len(change.new) - blocking, "new warning")] if change.new[blocking:] else []
            parts = parts or [
                tr("no new findings") if review.stacks or change.fixed else tr("no stack is affected")
            ]
            parts += [tr("{count:,} fixed", count=len(change.fixed))] if change.fixed else []
            parts += (
                [tr("{count:,} outside the gate", count=len(change.unchecked))] if change.unchecked else []
            )
            if change.existing:
                of_which = tr("{count:,} blocking", count=old_blocking) if old_blocking else None
                parts.append(with_aside(tr("{count:,} already there", count=len(change.existing)), of_which))
        line = tr("{clauses}.", clauses=clauses(parts))
        return line[0].upper() + line[1:]

    def _summary(self) -> str:
        review, change = self._review, self._review.change
        page = Document(self._limit)
        found = sentences([self._findings_line(), Tally(review.stacks).caution()])
        page.add(f"{self.marker}\n{heading(plain(self.name), review.verdict)}\n\n{found}")
        if self._head is not None:
            page.add(f"<!-- policy-gate commit: {self._head} -->")
        if change is not None:
            add_cautions(page, change, self._linking(change.head_sha))
        add_coverage(page, review)
        errors = (each.model_copy(update={"message": shortened(each.message)}) for each in review.errors)
        items = (problem_item(each, review) for each in errors)
        page.add_list(f"### {tr('Could not be checked')}\n", items, Noun("error"), share=0.5)
        add_notes(page, review)
        if change is not None:
            self._add_findings(page, change)
            add_controls(page, review)
            page.add_folded(tr("What was checked"), "", self._scope(change), Noun("digest"))
        return page.text()

    def _inline(self, findings: Sequence[Finding], offers: Sequence[Offer], click: OneClick | None) -> str:
        assert self._review.change
        show = self._linking(self._review.change.head_sha)
        waits, decided = grouping.by_cause(worst_first(findings))
        paragraphs = []
        for first, *others in grouping.grouped(decided, lambda finding: finding.rule):
            state = [term(first.severity), *([term("undecided")] if first.undecided else [])]
            state.append(tr("blocks") if first.blocking else term("warning"))
            subject = with_aside(code(first.rule), clauses(state))
            if first.resource:
                subject = tr("{rule} on {resource}", rule=subject, resource=code(first.resource))
            if len(self._review.stacks) > 1:
                subject += " " + tr("in {stack}", stack=code(first.stack))
            message = message_of(first, self._review, lambda text: plain(shortened(text)))
            detail = "\n\n".join(advice(first, self._review, show))
            paragraphs.append(
                f"{ICONS['fail' if first.blocking else 'error']} "
                f"{labelled(and_more(subject, len(others)), message)}\n\n"
                f"<details><summary>{tr('Why')}</summary>\n\n{detail}\n\n</details>\n"
            )
        page = Document(self._limit)
        said = {each.fingerprint for each in findings} | ({click.digest} if click else set())
        page.add(f"<!-- policy-gate findings: {' '.join(sorted(said))} -->")
        with page.at_end():
            page.add_list("", (offered(each, click) for each in offers), Noun("verified edit"), share=0.6)
        page.add_list("", paragraphs, Noun("rule"), share=0.7 if waits else 1)
        page.add_list(
            f"{tr('Undecided:')}\n",
            (wait_entry(each, self._review, show) for each in waits),
            Noun("missing value"),
        )
        return page.text()

    def _add_findings(self, page: Document, change: ChangeReport) -> None:
        review, show = self._review, self._linking(change.head_sha)

        def counts(findings: Iterable[Finding], show: ShowPlace = show) -> Iterator[str]:
            """A few are listed, and more are counted by rule."""
            shown = _as_shown(findings)
            groups = grouping.by_rule(shown) if shown[_MOST_LISTED:] else [[each] for each in shown]
            return (count_row(group, review, show) for group in groups)

        def add_blocking(title: str, noun: Noun, findings: Iterable[Finding]) -> None:
            waits, decided = grouping.by_cause(_as_shown(each for each in findings if each.blocking))
            rows = (row(each, review, show) for each in decided)
            page.add_list(f"### {title}\n\n{table_head()}", rows, noun, share=0.7)
            add_waits(page, _undecided(title), waits, review, show)
            sections = (explanation(each[0], review, show) for each in grouping.alike(decided))
            page.add_list("", sections, Noun("explanation"), share=0.5)

        add_blocking(tr("New findings that block"), Noun("new blocking finding"), change.new)
        add_blocking(tr("Already there, and blocking"), Noun("earlier blocking finding"), change.existing)
        waits, warnings = grouping.by_cause(_as_shown(each for each in change.new if not each.blocking))
        page.add_list(
            f"### {tr('New warnings')}\n\n{table_head()}", counts(warnings), Noun("new warning"), share=0.7
        )
        add_waits(page, _undecided(tr("New warnings")), waits, review, show)
        if not warnings[_MOST_LISTED:]:
            sections = (explanation(each[0], review, show) for each in grouping.by_rule(warnings))
            page.add_list("", sections, Noun("explanation"), share=0.5)
        add_offers(page, self._offers)
        fixed = counts(
            change.fixed, self._linking(change.base_sha if change.merged else change.merge_base_sha)
        )
        page.add_list(f"### {tr('Fixed')}\n\n{table_head()}", fixed, Noun("fixed finding"), share=0.5)
        for title, noun, findings in (
            (
                tr("Already there"),
                Noun("earlier finding"),
                [each for each in change.existing if not each.blocking],
            ),
            (
                tr("Waived"),
                Noun("waived finding"),
                [each for each in review.findings if each.status == "waived"],
            ),
        ):
            title = with_aside(title, f"{len(findings):,}")
            if findings[_MOST_LISTED:]:
                tallies = (rule_count(group, code) for group in grouping.grouped(findings, lambda f: f.rule))
                page.add_folded(title, "", ["\n" + listed(tallies)], Noun("list of rules"))
            else:
                page.add_folded(title, table_head(), counts(findings), noun)

    def _scope(self, change: ChangeReport) -> Iterator[str]:
        head, fork, tip = (
            code(sha[:10]) for sha in (change.head_sha, change.merge_base_sha, change.base_sha)
        )
        names = {"head": head, "branch": code(change.base), "tip": tip}
        if change.merged:
            yield "- " + tr(
                "Commit {head} merged into {branch} at {tip}, against that commit and with its gate", **names
            )
        else:
            yield "- " + tr(
                "Commit {head} against its merge base {fork}, with the gate of {branch} at {tip}",
                fork=fork,
                **names,
            )
        yield from provenance(self._review)
        yield from ("- " + tr("Stack {name}: removed", name=code(name)) for name in change.removed_stacks)
        if change.unaffected_stacks:
            yield "- " + tr("Not affected: {stacks}", stacks=counted(len(change.unaffected_stacks), "stack"))

    def _linking(self, commit: str) -> ShowPlace:
        def show(where: Location | TraceStep) -> str:
            text, archive = code(place(where)), getattr(where, "archive", None)
            path = archive or where.file
            is_fetched = where.fetched if isinstance(where, TraceStep) else where.called_at
            if self._forge is None or self._forge.file_route is None:
                return text
            if path is None or is_fetched or ".terraform" in path.split("/"):
                return text
            line = f"#L{where.line}" if where.line and not archive else ""
            page = f"{self._forge.web_url}/{self._forge.file_route}/{commit}"
            return f"[{text}]({page}/{quote(path, errors='surrogateescape')}{line})"

        return show


def _undecided(title: str) -> str:
    return f"### {labelled(title, term('undecided'))}"


def _as_shown(findings: Iterable[Finding]) -> list[Finding]:
    """Each with the status that it has apart from the baseline: its section says whether it is old."""
    shown = []
    for finding in worst_first(findings):
        status = "waived" if finding.status == "waived" else "unknown" if finding.undecided else "fail"
        shown.append(finding.model_copy(update={"message": shortened(finding.message), "status": status}))
    return shown
