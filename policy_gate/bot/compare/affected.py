"""Which stacks a change can affect.

We evaluate each stack after the change, and record which files it or its check reads or looks for. If none
of those differs before the change, the stack had the same findings then, and need not be compared.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from policy_gate.bot.compare.stacks import Pair
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import folder_of, is_under
from policy_gate.errors import GateError
from policy_gate.gate.reading.templates import EvaluatedTarget, TemplateReader
from policy_gate.gate.search.discovery import holds_templates
from policy_gate.model.result import Problem
from policy_gate.model.snapshot import UNIT_FILES, Snapshot, is_template_name

_REPEATABLE = ("template", "module")  # any other error may have stopped the reading early


class Split(NamedTuple):
    affected: list[Pair]
    unaffected: list[str]
    notes: list[Problem]


def split_by_effect(
    pairs: Sequence[Pair],
    change: Change,
    reader: TemplateReader,
    finish_reading: Callable[[EvaluatedTarget], bool],
) -> Split:
    edited = {folder_of(path) for path in change.paths if holds_templates([path.rpartition("/")[2]])}
    split = Split([], [], [])
    folders = {side.path for pair in pairs for side in (pair.before, pair.after) if side and side.path}
    for pair in pairs:
        errors = (
            _errors_if_unaffected(pair, change, edited, reader, finish_reading)
            if change.paths or not pair.before
            else []
        )
        if errors is None or (errors and _might_be_read(pair, change, folders, errors)):
            split.affected.append(pair)
        elif pair.after:
            name = pair.after.target.name
            split.unaffected.append(name)
            if errors:
                message = f"The stack {name} has errors, but the change touches nothing that it reads"
                split.notes.append(Problem(kind=errors[0].kind, message=message))
    return split


def _errors_if_unaffected(
    pair: Pair,
    change: Change,
    edited: set[str],
    reader: TemplateReader,
    finish_reading: Callable[[EvaluatedTarget], bool],
) -> list[GateError] | None:
    if pair.before is None or pair.after is None:
        return None
    before, after = pair.before.target, pair.after.target
    if (before.name, before.variables) != (after.name, after.variables) or before.error:
        return None
    if isinstance(after.template, Snapshot) and after.template.file is None and after.template.root in edited:
        return None
    try:
        evaluated = reader.evaluate(after)
    except Exception:  # checking it will report this
        return None
    errors, tree = evaluated.stack.errors, pair.after.tree
    if tree.would_differ(change.after) or any(error.kind not in _REPEATABLE for error in errors):
        return None
    return errors if finish_reading(evaluated) and not tree.would_differ(change.after) else None


def _might_be_read(pair: Pair, change: Change, stacks: set[str], errors: list[GateError]) -> bool:
    """Code that was not evaluated may read any file in the stack's folders, short of another stack's."""
    assert pair.after
    names = {path: path.rpartition("/")[2] for path in pair.after.tree.files_read()}
    lacks_only_module = all(error.kind == "module" for error in errors)
    if _is_unit(pair.after.path, change) and not (
        lacks_only_module or any(map(is_template_name, names.values()))
    ):
        # It stopped before its module, which may be any folder that is no other unit's.
        others = [each for each in stacks - {pair.after.path} if _is_unit(each, change)]
        code = (path for path in change.paths if not (path.startswith(".") or path.endswith(".md")))
        if any(not any(is_under(path, each) for each in others) for path in code):
            return True
    read = (path for path, name in names.items() if holds_templates([name]))
    own = {*map(folder_of, read), *filter(None, [pair.after.path])}
    for path in change.paths:
        holders = (folder for folder in own | stacks if is_under(path, folder))
        if max(holders, key=lambda folder: len(folder.removeprefix(".")), default=None) in own:
            return True
    return False


def _is_unit(folder: str | None, change: Change) -> bool:
    return not set(UNIT_FILES).isdisjoint(change.after.folders.get(folder or "", ()))
