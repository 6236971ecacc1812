"""Which of a change's new stacks are removed ones in another folder."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

from policy_gate.bot.compare.states import IN_ITS_FOLDER
from policy_gate.bot.git.change import Change
from policy_gate.bot.git.commits import Commit, folder_of
from policy_gate.gate.search.discovery import holds_templates
from policy_gate.model.stack import Json

_StateAt: TypeAlias = Callable[[str, Commit], Json]


def former_folders(change: Change, gone: set[str], added: set[str], state_at: _StateAt) -> dict[str, str]:
    """Of each new stack that is made mostly of a removed one's templates."""
    renamed = change.renames.items() if gone and added else ()
    votes = Counter((folder_of(new), folder_of(old)) for new, old in renamed if holds_templates([new]))
    alike = [
        (new, old)
        for (new, old), count in votes.most_common()
        if new in added
        and old in gone
        and ("modules" not in old.split("/") or "modules" in new.split("/"))  # that one was never deployed
        and 2 * count >= sum(holds_templates([name]) for name in change.after.folders[new])
    ]
    moves: dict[str, str] = {}
    for new, old in [*_by_state(alike, change, state_at), *alike]:
        if new not in moves and old not in moves.values():
            moves[new] = old
    return moves


def _by_state(
    alike: Sequence[tuple[str, str]], change: Change, state_at: _StateAt
) -> Iterator[tuple[str, str]]:
    """git may pair the files of similar stacks crosswise."""
    if len(alike) < 2:
        return
    later = {path: state_at(path, change.after) for path in sorted({new for new, _ in alike})}
    earlier = {path: state_at(path, change.before) for path in sorted({old for _, old in alike})}
    for new, state in later.items():
        if state not in (None, IN_ITS_FOLDER):
            yield from ((new, old) for old in earlier if earlier[old] == state)
