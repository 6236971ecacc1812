"""Whether git tracks a variable file."""

import os
from functools import cache, partial
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError
from policy_gate.gate.search.checkout import list_index
from policy_gate.gate.search.targets import Target
from policy_gate.model.variables import GivenVariables, VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, reporting_root, repository_of


class TrackedFiles:
    """Asks git once about each repository, however many stacks it holds."""

    def __init__(self, environment: Environment) -> None:
        self._listing = cache(partial(_list_tracked, environment=environment))

    def includes(self, target: Target, given: GivenVariables, source: str) -> bool:
        """`source` is a variable file, as reports show it. Raises `InputError` if git cannot say."""
        if target.is_committed(source):
            return True
        path = _local_path(source, target, given)
        top = path and repository_of((path := path.resolve()).parent)
        return bool(path and top and os.fsencode(path.relative_to(top).as_posix()) in self._listing(top))

    def forget(self) -> None:
        self._listing.cache_clear()


def _local_path(source: str, target: Target, given: GivenVariables) -> Path | None:
    """Of the variable file that reports show under this name, if it was read from the disk."""
    for named, loaded in zip(target.variables, given.options, strict=False):
        if isinstance(loaded, VariableFile) and loaded.name == source:
            return Path(native(named)) if isinstance(named, str) and not is_remote(named) else None
    if isinstance(target.template, str) and not is_remote(target.template):
        top = reporting_root(Path(native(target.template)).resolve())
        return top / native(source) if top and (top / native(source)).is_file() else None
    return None


def _list_tracked(repository: Path, environment: Environment) -> set[bytes]:
    try:
        return set(list_index(repository, environment))
    except InputError as error:
        message = "The file holds a secret, and git cannot say whether it tracks the file"
        raise InputError(message, error.message) from None
