"""What the base branch has done since the change left it. It is the merge of the two that gets deployed."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from policy_gate.bot.compare.rehearsal import Rehearsal
from policy_gate.bot.compare.stacks import Side, StackFinder
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit
from policy_gate.errors import GateError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.model.result import Finding, Fix, Location, Problem
from policy_gate.model.variables import VariableFile


class Compared(NamedTuple):
    change: Change  # from the base branch's tip to the merge, or else as it was proposed
    errors: Sequence[Problem] = ()  # why the merge could not be checked


def merged_if_possible(
    change: Change, finder: Callable[[Change], StackFinder], pipeline: Pipeline, scratch: Path
) -> Compared:
    """A conflict matters only in the config, or in a file that a stack reads."""
    if change.before in (change.base_branch, change.after) or not change.paths:
        return Compared(change)
    hint = f"Merge {change.base_name} into the change, or rebase it."
    try:
        merged, conflicts = change.merged(scratch)
    except GateError as error:
        message = f"{change.base_name} has since changed what the stack reads. {error.message}"
        errors = [
            Problem(kind="input", message=message, hint=hint, stack=side.target.name)
            for side in _read(finder(change), pipeline)
            if all(_differs(side, change, other) for other in (change.after, change.base_branch))
        ]
        return Compared(change, errors)
    message = f"The change conflicts with {change.base_name} in this file, so its merge cannot be checked"
    errors = [
        Problem(kind="input", message=message, hint=hint, stack=stack, location=Location(file=path))
        for stack, paths in (_needed(finder(merged), pipeline) if conflicts else ())
        for path in sorted(conflicts & paths)
    ]
    return Compared(change if errors else merged, errors)


def at_head(finding: Finding, change: Change) -> Finding:
    """With its lines as the head has them, which is where links lead. A line of the base branch's stays."""
    if change.after is change.head:
        return finding
    location = finding.location
    if location and location.line and (line := change.line_at_head(location.file, location.line)):
        end = location.end_line and location.end_line + line - location.line
        location = location.model_copy(update={"line": line, "end_line": end})
    trace = [
        step.model_copy(update={"line": change.line_at_head(step.file, step.line) or step.line})
        if step.file and step.line
        else step
        for step in finding.trace
    ]
    fix = finding.fix and _fix_at_head(finding.fix, change)
    return finding.model_copy(update={"location": location, "trace": trace, "fix": fix})


def _fix_at_head(fix: Fix, change: Change) -> Fix | None:
    edits = []
    for edit in fix.edits:
        if (lines := change.lines_at_head(edit.file, range(edit.line, edit.end_line + 1))) is None:
            return None
        edits.append(edit.model_copy(update={"line": lines[0], "end_line": lines[-1]}))
    return fix.model_copy(update={"edits": edits})


def _needed(finder: StackFinder, pipeline: Pipeline) -> Iterator[tuple[str | None, set[str]]]:
    """The config, and then what each stack reads."""
    yield None, {each.file for each in finder.setup.changes() if each.role == "config"}
    for side in _read(finder, pipeline):
        yield side.target.name, side.tree.files_read() | _variable_files(side, finder.change)


def _read(finder: StackFinder, pipeline: Pipeline) -> Iterator[Side]:
    """The stacks after the change, each evaluated so that its tree knows what it reads."""
    rehearsal = Rehearsal(pipeline)
    for side in filter(None, (pair.after for pair in finder.pairs())):
        with suppress(Exception):  # checking it will report this
            rehearsal.finish_reading(pipeline.reader.evaluate(side.target))
        yield side


def _variable_files(side: Side, change: Change) -> set[str]:
    given = (each for each in side.target.variables if isinstance(each, VariableFile))
    return {change.after.resolve(each.name) for each in given}


def _differs(side: Side, change: Change, other: Commit) -> bool:
    """Whether what the stack reads differs between the merge base and the other commit."""
    files = _variable_files(side, change)
    return side.tree.would_differ(other) or any(change.before.entry(f) != other.entry(f) for f in files)
