"""The changed line that caused a finding."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from policy_gate.bot.git.change import Change
from policy_gate.errors import GateError
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.limits import enforcing
from policy_gate.model.result import Finding
from policy_gate.model.stack import Stack

_Lines = tuple[str, int, int]  # a file, and a first and last line


class Anchor(NamedTuple):
    path: str
    former_path: str
    line: int
    is_removed: bool = False  # then the line is one of the former file
    former_line: int | None = None  # if the change leaves the line as it was
    first_line: int | None = None  # if the comment is on the lines from that one to this


class AnchorFinder:
    def __init__(self, change: Change, targets: Sequence[Target], reader: TemplateReader) -> None:
        self._change, self._reader = change, reader
        self._targets = {target.name: target for target in targets}
        self._evaluated: tuple[str, Stack] | None = None

    def find(self, finding: Finding) -> Anchor | None:
        """In the lines of the pull request's own diff, even if it is the merge that was checked."""
        anchor, change = self._cause(finding), self._change
        if anchor is None:
            return None
        if anchor.is_removed:
            line = change.line_at_fork(anchor.former_path, anchor.line)
        else:
            line = change.line_at_head(anchor.path, anchor.line)
        return anchor._replace(line=line) if line else None

    def _cause(self, finding: Finding) -> Anchor | None:
        """Tries the trace from its origin on, and then the blocks and module calls around the finding."""
        traced = [
            (step.file, step.line, step.line) for step in finding.trace[::-1] if step.file and step.line
        ]
        if (at := finding.location) and at.line:
            traced.append((at.file, at.line, at.end_line or at.line))
        with suppress(GateError):
            if anchor := next(filter(None, map(self._added_within, traced)), None):
                return anchor
            for lines in self._enclosing(finding):
                if anchor := self._removed_within(lines) or self._added_within(lines):
                    return anchor
        return None

    def _added_within(self, lines: _Lines) -> Anchor | None:
        path, first, last = self._change.after.resolve(lines[0]), *lines[1:]
        for hunk in self._change.hunks(path):
            if hunk.added and hunk.added.start <= last and hunk.added.stop > first:
                return Anchor(path, self._change.former(path), max(first, hunk.added.start))
        return None

    def _removed_within(self, lines: _Lines) -> Anchor | None:
        path, first, last = self._change.after.resolve(lines[0]), *lines[1:]
        for hunk in self._change.hunks(path):
            if not hunk.added and first < hunk.added.start <= last:
                return Anchor(path, self._change.former(path), hunk.removed.start, is_removed=True)
        return None

    def _enclosing(self, finding: Finding) -> Iterator[_Lines]:
        """The result keeps no blocks, so the stack is evaluated again. Findings come stack by stack."""
        if finding.resource is None or finding.stack not in self._targets:
            return
        if self._evaluated is None or self._evaluated[0] != finding.stack:
            self._evaluated = finding.stack, self._reader.evaluate(self._targets[finding.stack]).stack
        stack = self._evaluated[1]
        if finding.resource in stack.entities:
            with enforcing(self._change.after.limits):
                spans = stack.explainer.enclosing(finding.resource, tuple(finding.path))
            yield from ((span.file.path, span.line, span.file.position(span.end)[0]) for span in spans)
