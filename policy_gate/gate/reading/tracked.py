"""Whether git tracks a variable file."""

import os
import subprocess
from functools import cache, partial
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError
from policy_gate.gate.search.targets import Target
from policy_gate.model.variables import GivenVariables, VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, reporting_root, repository_of

# Listing the index refreshes nothing, so no hook or filter runs. It could only start the monitor.
_LIST_TRACKED = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z")


class TrackedFiles:
    """Asks git once about each repository, however many stacks it holds."""

    def __init__(self, environment: Environment) -> None:
        # A git hook sets these for its own repository, which need not be the file's.
        elsewhere = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
        variables = {name: value for name, value in environment.variables.items() if name not in elsewhere}
        self._listing = cache(partial(_list_tracked, variables=variables))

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


def _list_tracked(repository: Path, variables: dict[str, str]) -> set[bytes]:
    try:
        done = subprocess.run(
            _LIST_TRACKED,
            cwd=repository,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=variables,
            check=False,
        )
    except OSError as error:
        reason = f"Cannot run git: {error.strerror}"
    else:
        if done.returncode == 0:
            return set(done.stdout.split(b"\0"))
        reason = done.stderr.decode("utf-8", "replace").strip().partition("\n")[0]
    raise InputError("The file holds a secret, and git cannot say whether it tracks the file", reason)
