"""Inline waivers that a change adds, alters or moves."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from policy_gate.bot.compare.known import KnownCode
from policy_gate.bot.compare.sorting import unwaived
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, folder_of, is_under
from policy_gate.bot.report import NewWaiver
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError
from policy_gate.hcl.annotations import Holder, holders_of
from policy_gate.hcl.native import parse_body
from policy_gate.limits import enforcing
from policy_gate.model.policy import Rule
from policy_gate.model.result import Finding, Location, Result
from policy_gate.model.snapshot import UNIT_FILES, is_template_name
from policy_gate.reports.wording import annotated_place
from policy_gate.source import SourceFile, decode_text
from policy_gate.verdict.baseline import Baseline
from policy_gate.verdict.decide import blocks
from policy_gate.verdict.inline import InlineWaiver, read_inline_waivers
from policy_gate.verdict.selection import names_any

_NOT_YET = "Its inline waiver is new in this change, and takes effect only once it is on the base branch."
_NOT_SHOWN = "(not shown)"


class NewWaivers:
    def __init__(
        self, change: Change, settings: Settings, base: Result, head: Result, known: KnownCode
    ) -> None:
        self._known = known
        self._settings, self._head, self._commit = settings, head, change.after
        self._reasons = {
            (waiver.file, waiver.line): waiver.reason
            for waiver in (finding.waiver for finding in head.findings)
            if waiver and waiver.inline
        }
        # Files that apply a waiver are read even if unchanged: one may be a link to a file that did change.
        paths = {path for path in change.paths if path.endswith((".tf", ".tofu", ".tfvars"))}
        paths.update(file for file, _ in self._reasons if file)
        paths.update(file for each in head.findings if each.waiver for file, _ in each.waiver.joint)
        with enforcing(settings.limits):
            self._new = {(each.file, each.line): each for path in paths for each in _new_in(change, path)}
        # In a file that has moved, a waiver goes on only for the stacks that it served.
        self._former = {path: change.former(path) for path in paths if change.former(path) != path}
        self._served = {(each.stack, each.waiver.file) for each in _by_waiver(base.findings) if each.waiver}
        # A zip has no lines to compare, so all the waivers of a changed one are new.
        self._archives = {each.location.archive for each in head.findings if each.location} & change.paths
        # Nor has a fetched module that the stack did not have before.
        had = {(stack.name, module) for stack in base.stacks for module in stack.modules}
        self._fetched = {
            stack.name: [module for module in stack.modules if (stack.name, module) not in had]
            for stack in head.stacks
        }

    def reports(self, known: Mapping[str, Rule]) -> list[NewWaiver]:
        """A comment may quote a secret. So only a known rule is shown, and a reason that a finding masked."""
        rules = {
            place: waiver.rule if names_any(waiver.rule, known) else _NOT_SHOWN
            for place, waiver in self._new.items()
        }
        calls = {}
        for finding in filter(self._is_newly_waived, _by_waiver(self._head.findings)):
            assert finding.waiver
            if self._came_with_module(finding):
                calls[finding.waiver.file] = annotated_place(finding.location, finding.stack)
            rules.setdefault((finding.waiver.file or "", finding.waiver.line or 0), finding.rule)
        return [
            NewWaiver(
                rule=rule,
                location=Location(file=at[0], line=at[1], called_at=calls.get(at[0])),
                reason=self._reasons.get(at),
            )
            for at, rule in sorted(rules.items())
        ]

    def withheld(self, before: Sequence[Finding]) -> list[Finding]:
        """The head's findings, with those reopened that only a new waiver excuses.

        What was waived at the base stays waived, as far as it went there.
        """
        findings = list(self._head.findings)
        is_new = {
            at: any(map(self._is_newly_waived, _by_waiver([each])))
            for at, each in enumerate(findings)
            if each.waiver
        }
        waived = sorted(is_new, key=is_new.__getitem__)  # those of old waivers take their own entries first
        earlier = Baseline(unwaived(each) for each in before if each.waiver)
        for at, judged in zip(waived, earlier.judge([unwaived(findings[at]) for at in waived]), strict=True):
            if is_new[at] and judged.is_open:
                findings[at] = self._reopened(judged)
        return findings

    def _is_newly_waived(self, finding: Finding) -> bool:
        waiver, location = finding.waiver, finding.location
        if waiver is None or not waiver.inline:
            return False
        if self._came_with_module(finding):
            return True
        file = waiver.file or ""
        is_beside = location and folder_of(location.file) == folder_of(file)
        if not is_beside and self._known.reaches_other_code(finding.stack, file, finding.resource or ""):
            return True
        if (finding.stack, waiver.file) not in self._served and (
            self._is_another_units(finding) or not self._known.includes(finding.stack, file)
        ):
            return True
        if (former := self._former.get(file)) and (finding.stack, former) not in self._served:
            return True
        return (waiver.file, waiver.line) in self._new or bool(
            location and location.archive in self._archives
        )

    def _is_another_units(self, finding: Finding) -> bool:
        """A waiver among a unit's values was given for that unit, and not for others that read them."""
        file = (finding.waiver and finding.waiver.file) or ""
        folder = folder_of(file)
        if is_template_name(file.rpartition("/")[2]) or is_under(finding.stack.partition(":")[0], folder):
            return False
        try:
            return any(self._commit.kind(f"{folder}/{name}") for name in UNIT_FILES)
        except GateError:  # it is no file of the repository
            return False

    def _came_with_module(self, finding: Finding) -> bool:
        file = finding.waiver.file if finding.waiver else None
        return any(module.holds(file) for module in self._fetched.get(finding.stack, ()))

    def _reopened(self, finding: Finding) -> Finding:
        blocking = blocks(self._head.rules[finding.rule], finding.severity, finding.status, self._settings)
        hint = " ".join(filter(None, [finding.hint, _NOT_YET]))
        return finding.model_copy(update={"blocking": blocking, "hint": hint})


def with_waived_in_view(result: Result) -> Result:
    """A waived unknown stands apart from the failure that concealed it, since its waiver may be new."""
    findings = []
    for finding in result.findings:
        waived = [each for each in finding.conceals if each.waiver]
        rest = [each for each in finding.conceals if not each.waiver]
        findings += [finding.model_copy(update={"conceals": rest}), *waived] if waived else [finding]
    return result.model_copy(update={"findings": findings})


def _by_waiver(findings: Sequence[Finding]) -> Iterator[Finding]:
    """Each waived finding, once for each waiver that it needs."""
    for finding in findings:
        if waiver := finding.waiver:
            yield finding
            for file, line in waiver.joint:
                yield finding.model_copy(
                    update={"waiver": waiver.model_copy(update={"file": file, "line": line})}
                )


def _new_in(change: Change, path: str) -> Iterator[InlineWaiver]:
    """Those on a changed line, and those that now stand above other code."""
    present = list(_waivers(change.after, path))
    old = defaultdict(list)
    for _, meaning, holders in _waivers(change.before, change.former(path)) if present else ():
        old[meaning].append(holders)
    for waiver, meaning, holders in present:
        is_in_place = any(all(map(_is_same, earlier, holders)) for earlier in old[meaning])
        if not is_in_place or any(waiver.line in hunk.added for hunk in change.hunks(path)):
            yield waiver


def _is_same(old: Holder, new: Holder) -> bool:
    """An edited block or item could be one of its namesakes, or a new one, unless they are just as before."""
    return old.text == new.text or old.namesakes == new.namesakes


def _waivers(commit: Commit, path: str) -> Iterator[tuple[InlineWaiver, tuple[object, ...], list[Holder]]]:
    try:
        file = SourceFile(path, decode_text(commit.read(path), path))
    except GateError:
        return  # it is not there, or checking its stack says what is wrong
    waivers = [each for each in read_inline_waivers(file) if isinstance(each, InlineWaiver)]
    if not waivers:
        return
    body = parse_body(file)
    for waiver in waivers:
        line = file.line_span(waiver.subject_line)
        holders = list(holders_of(body, line))
        terms = (waiver.rule, waiver.until, waiver.reason, waiver.cut_off, bool(waiver.item))
        yield waiver, (*terms, tuple(line.text.split()), *(each.name for each in holders)), holders
