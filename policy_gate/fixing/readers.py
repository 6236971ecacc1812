"""The stacks that may read the files of those being fixed, and the groups in which they share any."""

from collections.abc import Iterable, Sequence, Set
from pathlib import Path

from policy_gate.fixing.overlay import FileKey
from policy_gate.fixing.search import Reader
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, repository_of


def other_stacks(pipeline: Pipeline, targets: Sequence[Target], searched: Set[Path]) -> list[Target]:
    """All in the same repositories, in every environment. `searched` are folders of which none is missing."""
    settings = pipeline.settings
    tops = dict.fromkeys(
        (settings.root or repository_of(folder) or target.root or folder).resolve()
        for target in targets
        if (folder := folder_of(target))
    )
    unsearched = [str(top) for top in tops if not any(map(top.is_relative_to, searched))]
    found = pipeline.find(unsearched, recursive=True) if unsearched else []
    if configured := [stack.path for stack in settings.stacks if not is_remote(stack.path)]:
        found += pipeline.find(configured)
    seen = set(map(_identity, targets))
    return list({key: each for each in found if (key := _identity(each)) not in seen}.values())


def folder_of(target: Target) -> Path | None:
    if not isinstance(target.template, str) or is_remote(target.template):
        return None
    path = Path(native(target.template))
    return path.resolve() if path.is_dir() else path.parent.resolve()


def _identity(target: Target) -> tuple[Path, str]:
    """Outside a repository, a stack's name is however its path was given."""
    return Path(native(str(target.template))).resolve(), target.name.partition(":")[2]


def sharing_files(readers: Iterable[Reader]) -> list[list[Reader]]:
    """No two groups read the same file, so each can be fixed on its own."""
    group_of: dict[FileKey, list[Reader]] = {}
    for reader in readers:
        met = {id(group_of[key]): group_of[key] for key in reader.files if key in group_of}
        group, *smaller = sorted([*met.values(), []], key=len, reverse=True)
        joining = [*(each for other in smaller for each in other), reader]
        group += joining
        group_of.update((key, group) for each in joining for key in each.files)
    return list({id(group): group for group in group_of.values()}.values())
