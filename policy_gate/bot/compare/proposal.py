"""What the config that a change proposes would add to the check, drop from it, or pass over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy_gate.bot.compare.stacks import Pair, StackFinder, holds_stack
from policy_gate.bot.git.commits import folder_of
from policy_gate.config.load import CONFIG_NAME
from policy_gate.config.settings import Settings, StackSettings
from policy_gate.errors import GateError, InputError, UsageError
from policy_gate.gate.search import omissions
from policy_gate.gate.search.targets import Target, environments_of
from policy_gate.model.result import Problem
from policy_gate.storage.address import is_remote


def missing_but_dropped(finder: StackFinder, pairs: Sequence[Pair], proposal: Settings) -> list[Pair]:
    """The configured stacks that do not exist, and that the change's own config no longer names."""
    kept = {stack.path for stack in proposal.stacks}
    gone = [side for named, sides in finder.missing.items() if named not in kept for side in sides]
    return [pair for pair in pairs if any(pair.after is side for side in gone)]


def proposed_stacks(finder: StackFinder, proposal: Settings | None) -> Iterator[Pair | Problem]:
    """What the config would check besides the pairs, once merged. It cannot name the job's files.

    The earlier side is not checked, and excuses no finding. It only shows what the code had before.
    """
    change, settings = finder.change, finder.settings
    if proposal is None and finder.declared.keys().isdisjoint(finder.moved.values()):
        return
    proposal = proposal or settings
    allowed = {name for target in finder.planned for name in target.variables}
    workspace = proposal.workspace if proposal.workspace != settings.workspace else None
    is_elsewhere = proposal.region != settings.region
    for path, stack in proposed_entries(finder, proposal, anew=bool(workspace or is_elsewhere)):
        if path is None or not holds_stack(change.after, path):
            if stack not in settings.stacks:
                name = "an address" if path is None else path
                yield _unchecked(f"The new entry for {name} was not checked: its template")
            continue
        for each in environments_of(stack, Target(path, path)):
            target = replace(each, workspace=each.workspace or workspace)
            if is_elsewhere and not each.region:
                target = replace(target, region=proposal.region, ignores_region=not proposal.region)
            if target in finder.planned:
                continue
            readable = tuple(
                name
                for name in map(str, target.variables)
                if name in allowed or (not is_remote(name) and change.committed(name))
            )
            if readable != target.variables:
                yield _unchecked(f"The new entry {target.name} was not checked in full: a variable file")
            target = replace(target, variables=readable)
            before = finder.side(target, path, change.before) if holds_stack(change.before, path) else None
            yield Pair(before, finder.side(target, path, change.after))


def overlooked(finder: StackFinder, proposal: Settings | None) -> list[GateError]:
    """Notes on what looks as if it counted, but was not read. Ask once the stacks are known."""
    change = finder.change
    configs = (path for path in change.after.entries if path.rpartition("/")[2] == CONFIG_NAME)
    unread = (
        path
        for path in configs
        if finder.is_wanted(path)
        and not finder.is_left_out(folder_of(path))
        and finder.setup.is_passed_over(path)
    )
    excluded = {path for path in finder.paths_in(finder.settings) if not finder.is_wanted(path)}
    removed = [
        InputError(f"The config still names {path}, which the change removes", "Drop its entry too.")
        for path in sorted(finder.paths_in(proposal or finder.settings) & finder.declared.keys())
        if holds_stack(change.before, path) and not holds_stack(change.after, path)
    ]
    submodules = {path for path, entry in change.after.entries.items() if entry.kind == "submodule"}
    return [
        *omissions.CONFIGS.notes(unread),
        *omissions.EXCLUDED.notes(excluded - finder.checked),
        *omissions.COMMITTED_SUBMODULES.notes(
            filter(finder.is_wanted, submodules - change.paths)
        ),  # a changed one is listed
        *removed,
        *(
            UsageError(f"The job's {copy} equals {originals[0]}, so it stands for that file at both commits")
            for copy, originals in sorted(change.copies.items())
            if len(originals) == 1
        ),
    ]


def proposed_entries(
    finder: StackFinder, proposal: Settings, *, anew: bool
) -> Iterator[tuple[str | None, StackSettings]]:
    """Its entries, and the stacks that it no longer excludes or names. With `anew`, all others too."""
    known, named = set(finder.checked), finder.paths_in(proposal)
    plain = set(known) if anew else set()
    unnamed = {path for path in known - named if finder.moved.get(path, path) in finder.declared}
    is_wider = finder.settings.exclude != proposal.exclude
    if unnamed or is_wider:
        kept = {path: entries for path, entries in finder.declared.items() if path in named}
        found = finder.roots(finder.change.after, exclude=proposal.exclude, declared=kept)
        plain |= (found & unnamed) | (found - known if is_wider else set())
    for path in sorted(plain - named):
        yield path, StackSettings(path=path)
    for stack in proposal.stacks:
        if is_remote(stack.path):
            yield None, stack
        elif (place := finder.change.inside(stack.path)) and finder.is_wanted(place, proposal.exclude):
            yield place, stack


def _unchecked(subject: str) -> Problem:
    hint = "A change cannot name the job's own files. First merge one that edits nothing but the config."
    return Problem(kind="input", message=f"{subject} is not committed", hint=hint)
