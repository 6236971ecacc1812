"""Excuses go by a stack's name, so no two stacks of a comparison may share one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy_gate.bot.compare.proposal import proposed_entries
from policy_gate.bot.compare.stacks import Pair, Side, StackFinder
from policy_gate.config.settings import Settings
from policy_gate.errors import UsageError
from policy_gate.gate.search.targets import Target, environments_of, require_own_names


def require_names(
    pairs: Sequence[Pair], finder: StackFinder, proposal: Settings | None, *, is_config_alone: bool
) -> None:
    """As `check -r` does. The base's config must not stop the change that only mends it."""
    if not (proposal and is_config_alone):
        require_own_names(_distinct([pair.after.planned for pair in pairs if pair.after]))
    if proposal:
        try:
            require_own_names(_distinct(list(_once_merged(finder, proposal))))
        except UsageError as error:
            raise error.replaced(
                message=f"Once merged, this config will stop the gate: {error.message}"
            ) from None


def told_apart(pairs: Sequence[Pair], proposed: Sequence[Pair]) -> tuple[list[Pair], list[Pair]]:
    """Both lists, with a name of its own for a stack that gives its name up, or takes another's."""
    holders = {pair.after.target.name: pair.after.path for pair in pairs if pair.after}
    taken = {*holders, *(pair.after.target.name for pair in proposed if pair.after)}
    return [
        Pair(_with_path(one.before), None)
        if one.before and not one.after and one.before.target.name in taken
        else one
        for one in pairs
    ], [
        Pair(one.before, _with_path(one.after))
        if one.after and holders.get(one.after.target.name, one.after.path) != one.after.path
        else one
        for one in proposed
    ]


def _with_path(side: Side) -> Side:
    return replace(side, target=replace(side.target, name=f"{side.target.name} ({side.path})"))


def _once_merged(finder: StackFinder, proposal: Settings) -> Iterator[Target]:
    for path, stack in proposed_entries(finder, proposal, anew=True):
        if path and finder.is_wanted(path, proposal.exclude):
            yield from environments_of(stack, Target(path, path))


def _distinct(targets: Sequence[Target]) -> list[Target]:
    """An entry that is merely repeated is one stack."""
    by_identity = {
        (str(each.template), each.name, each.variables, each.region, each.workspace): each for each in targets
    }
    return list(by_identity.values())
