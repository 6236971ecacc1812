"""What the text report says of fixes: those made, those on offer, and those that could not be made."""

import re
from collections.abc import Callable, Iterator, Sequence

from policy_gate.model.result import Finding, Fix, Location
from policy_gate.reports.grouping import grouped
from policy_gate.reports.language import clauses, listed, look_up, plural, sentences, tr
from policy_gate.reports.wording import place

_MOST_LISTED = 20
# A rule's own words, and then what the planner knows of replacement.
_RISK = re.compile(
    r"(?s)(?P<own>.*?) ?(?:(?:Changing (?P<names>[^ ]+(?: or [^ ]+)*)|It is not known whether this) "
    r"replaces an existing (?P<type>[^ ]+)\.)?"
)


def risk_text(fix: Fix) -> str:
    """In the reader's language."""
    parts = _RISK.fullmatch(fix.risk or "")
    assert parts
    said = [look_up("rules", parts["own"])]
    if parts["names"]:
        names = parts["names"].replace(" or ", tr("{name} or {other}", name="", other=""))
        said.append(tr("Changing {names} replaces an existing {type}.", names=names, type=parts["type"]))
    elif parts["type"]:
        said.append(tr("It is not known whether this replaces an existing {type}.", type=parts["type"]))
    return sentences(said)


def places_of(fix: Fix) -> str:
    """The first line in each file. Other edits may only keep the columns aligned."""
    edits = sorted(fix.edits, key=lambda edit: bool(edit.text) and edit.text.isspace())
    lines = {edit.file: edit.line for edit in reversed(edits)}
    return listed(place(Location(file=file, line=line)) for file, line in lines.items())


def offer(finding: Finding) -> str | None:
    """Under one finding."""
    fix = finding.fix
    if fix is None:
        return finding.unfixable and tr("No automatic fix. {reason}", reason=finding.unfixable)
    command = "policy-gate fix --unsafe" if fix.unsafe else "policy-gate fix"
    said = tr("`{command}` will try this at {place}.", command=command, place=places_of(fix))
    return sentences([said, risk_text(fix)])


def on_offer(findings: Sequence[Finding]) -> Iterator[str]:
    """After a check."""
    fixes = [finding.fix for finding in findings if finding.fix]
    if unsafe := sum(fix.unsafe for fix in fixes):
        yield plural(
            len(fixes),
            "`policy-gate fix` has a fix to try for {n} finding ({unsafe} only with --unsafe).",
            "`policy-gate fix` has fixes to try for {n} findings ({unsafe} only with --unsafe).",
            unsafe=f"{unsafe:,}",
        )
    elif fixes:
        yield plural(
            len(fixes),
            "`policy-gate fix` has a fix to try for {n} finding.",
            "`policy-gate fix` has fixes to try for {n} findings.",
        )


def account(
    fixed: Sequence[Finding], left: Sequence[Finding], *, full: bool, is_patch: bool = False
) -> Iterator[str]:
    """After `fix`. `left` are the findings of its report."""
    files = {edit.file for finding in fixed if finding.fix for edit in finding.fix.edits}
    where = plural(len(files), "{n} file", "{n} files")
    if not fixed:
        yield tr("Nothing was fixed.")
    elif is_patch:
        yield plural(
            len(fixed),
            "The patch fixes {n} finding in {files}:",
            "The patch fixes {n} findings in {files}:",
            files=where,
        )
    else:
        yield plural(
            len(fixed), "Fixed {n} finding in {files}:", "Fixed {n} findings in {files}:", files=where
        )
    yield from _listing(fixed, _made if full or len(fixed) <= _MOST_LISTED else _description, full)
    if held := [each for each in left if each.fix and each.fix.unsafe and not each.fix.verified]:
        yield plural(
            len(held), "Held back {n} fix, which needs --unsafe:", "Held back {n} fixes, which need --unsafe:"
        )
        yield from _listing(held, lambda each: risk_text(each.fix) if each.fix else "", full)
    if refused := [each for each in left if each.unfixable]:
        yield plural(len(refused), "Could not fix {n} finding:", "Could not fix {n} findings:")
        yield from _listing(refused, lambda each: str(each.unfixable), full)


def _description(finding: Finding) -> str:
    return finding.fix.description if finding.fix else ""


def _made(finding: Finding) -> str:
    return f"{_description(finding)}  {places_of(finding.fix)}" if finding.fix else ""


def _listing(findings: Sequence[Finding], said: Callable[[Finding], str], full: bool) -> Iterator[str]:
    groups = sorted(grouped(findings, lambda each: (each.rule, said(each))), key=len, reverse=True)
    for group in groups if full else groups[:_MOST_LISTED]:
        first = group[0]
        subject = first.resource if len(group) == 1 else plural(len(group), "{n} finding", "{n} findings")
        yield f"  {first.rule}  {subject}  {said(first)}"
    if rest := [] if full else groups[_MOST_LISTED:]:
        more = plural(sum(map(len, rest)), "and {n} more", "and {n} more")
        yield f"  {clauses([more, tr('which --full lists')])}"
