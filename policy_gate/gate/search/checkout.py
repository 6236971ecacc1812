"""What git's index says of a work tree."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError

# Listing the index refreshes nothing, so no hook or filter runs. It could only start the monitor.
_LIST_INDEX = ("git", "-c", "core.fsmonitor=false", "ls-files", "-z")
# A git hook sets these for its own repository, which need not be the one asked about.
_ELSEWHERE = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


def list_index(repository: Path, environment: Environment, *options: str) -> list[bytes]:
    """Raises `InputError`, whose message is git's reason."""
    variables = {name: value for name, value in environment.variables.items() if name not in _ELSEWHERE}
    try:
        done = subprocess.run(
            [*_LIST_INDEX, *options],
            cwd=repository,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env={**variables, "GIT_NO_LAZY_FETCH": "1"},
            check=False,
        )
    except OSError as error:
        raise InputError(f"Cannot run git: {error.strerror}") from None
    if done.returncode:
        raise InputError(done.stderr.decode("utf-8", "replace").strip().partition("\n")[0])
    return done.stdout.split(b"\0")


def sparse_files(repository: Path, environment: Environment) -> list[Path]:
    """The tracked files that a sparse checkout leaves out. Raises `InputError` if git cannot say."""
    if not os.path.lexists(_git_folder(repository) / "info/sparse-checkout"):
        return []
    skipped = (each[2:] for each in list_index(repository, environment, "-t") if each.startswith(b"S "))
    return [path for each in skipped if not os.path.lexists(path := repository / os.fsdecode(each))]


def _git_folder(repository: Path) -> Path:
    """In a linked work tree or a submodule, `.git` is a file that names it."""
    own = repository / ".git"
    with suppress(OSError):
        if own.is_file():
            return repository / os.fsdecode(own.read_bytes().removeprefix(b"gitdir:").strip())
    return own
