"""Which stacks a change can affect.

We evaluate each stack after the change, and record which files it reads or looks for. If none of those
differs before the change, the stack had the same values then, and need not be checked.
"""

from collections.abc import Sequence
from typing import NamedTuple

from policy_gate.bot.compare.stacks import Pair
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import folder_of
from policy_gate.errors import GateError
from policy_gate.gate.discovery import holds_templates
from policy_gate.gate.templates import TemplateReader
from policy_gate.model.result import Problem
from policy_gate.model.snapshot import Snapshot

_REPEATABLE = ("template", "module")  # any other error may have stopped the reading early


class Split(NamedTuple):
    affected: list[Pair]
    unaffected: list[str]
    notes: list[Problem]


def split_by_effect(pairs: Sequence[Pair], change: Change, reader: TemplateReader) -> Split:
    edited = {folder_of(path) for path in change.paths if holds_templates([path.rpartition("/")[2]])}
    split = Split([], [], [])
    for pair in pairs:
        errors = (
            _errors_if_unaffected(pair, change, edited, reader) if change.paths or not pair.before else []
        )
        if errors is None:
            split.affected.append(pair)
        elif pair.after:
            name = pair.after.target.name
            split.unaffected.append(name)
            if errors:
                message = f"The stack {name} has errors, but the change touches nothing that it reads"
                split.notes.append(Problem(kind=errors[0].kind, message=message))
    return split


def _errors_if_unaffected(
    pair: Pair, change: Change, edited: set[str], reader: TemplateReader
) -> list[GateError] | None:
    if pair.before is None or pair.after is None:
        return None
    before, after = pair.before.target, pair.after.target
    if (before.name, before.variables) != (after.name, after.variables) or before.error:
        return None
    if isinstance(after.template, Snapshot) and after.template.file is None and after.template.root in edited:
        return None
    try:
        errors = reader.evaluate(after).stack.errors
    except Exception:  # checking it will report this
        return None
    if pair.after.tree.would_differ(change.after) or any(error.kind not in _REPEATABLE for error in errors):
        return None
    return errors
