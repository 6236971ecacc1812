"""A stack that keeps its name but has another state is another deployment, with no findings of old."""

from collections.abc import Sequence
from dataclasses import replace

from policy_gate.bot.compare.stacks import Pair, Side
from policy_gate.bot.compare.states import IN_ITS_FOLDER, is_elsewhere, state_of
from policy_gate.gate.reading.templates import TemplateReader
from policy_gate.gate.search.targets import Target
from policy_gate.model.result import Problem
from policy_gate.model.snapshot import UNIT_FILES
from policy_gate.model.stack import Json

_HINT = "If the state was migrated, first merge a baseline or waivers for the stack's findings."


def by_deployment(
    pairs: Sequence[Pair], proposed: Sequence[Target], reader: TemplateReader
) -> tuple[list[Pair], list[Problem]]:
    """The pairs, with those parted whose ends have other states, and a note on each.

    `proposed` are the stacks as the change's own config has them.
    """
    kept: list[Pair] = []
    parted: list[Pair] = []
    for pair in pairs:
        is_other = False
        if pair.before and pair.after and pair.before.path:
            own = pair.after.target
            later = [each for each in proposed if each.name == own.name]
            later += [own] if pair.before.path == pair.after.path else []  # a move has been judged
            is_other = is_elsewhere(pair.before.target, later, reader) or _becomes_unit(
                pair.before, pair.after
            )
        (parted if is_other else kept).append(pair)
    if not parted:
        return kept, []

    def state(side: Side) -> Json:
        found = state_of(side.target, side.path or ".", reader)
        return None if found in (None, IN_ITS_FOLDER) else [found, side.target.name.partition(":")[2]]

    # Folders may have swapped or taken over names, so each state is sought among those that are left.
    loose = [*parted, *(pair for pair in kept if not (pair.before and pair.after))]
    result = [pair for pair in kept if pair.before and pair.after]
    left = [(pair.before, state(pair.before)) for pair in loose if pair.before]
    notes = []
    for pair in loose:
        if (after := pair.after) is None:
            continue
        wanted = state(after)
        match = (
            at for at, (side, had) in enumerate(left) if wanted and had == wanted and side is not pair.before
        )
        at = next(match, None)
        result.append(Pair(None if at is None else left.pop(at)[0], after))
        if at is None and pair.before:
            message = f"The stack {after.target.name} has another state than before, so its findings are new"
            notes.append(Problem(kind="usage", message=message, hint=_HINT))
    names = {pair.after.target.name for pair in result if pair.after}
    for side, _ in left:
        name = side.target.name  # they must not share fingerprints
        target = replace(side.target, name=f"{name} (former state)" if name in names else name)
        result.append(Pair(replace(side, target=target), None))
    return result, notes


def _becomes_unit(before: Side, after: Side) -> bool:
    """A folder under `modules` was checked only for lack of a caller, and is now deployed."""

    def is_unit(side: Side) -> bool:
        return any(side.tree.kind(f"{side.path}/{name}") for name in UNIT_FILES)

    return "modules" in (before.path or "").split("/") and is_unit(after) and not is_unit(before)
