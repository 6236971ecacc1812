"""Running `git` in an empty bare repository, with the user's own configuration and our bounds."""

import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from policy_gate.errors import UsageError
from policy_gate.modules.access import Access

_SETTINGS = (
    "http.followRedirects=false",  # git would follow one to any host
    "http.lowSpeedLimit=1",
    "http.lowSpeedTime=20",
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "credential.interactive=false",
    "fetch.unpackLimit=1",  # keep the pack, whose size can be watched
    "fetch.uriProtocols=",
    "gc.auto=0",
    "maintenance.auto=false",
)
# No source can name `file` or `git`, but the user's `insteadOf` may lead to such a mirror.
_PROTOCOLS = ("https", "http", "ssh", "file", "git")
# In a hook, git sets these for the repository that is being checked.
_UNWANTED = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH"
    r"|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES)|DEFAULT_HASH|CURL_VERBOSE|TRACE.*)"
)
_WATCH_SECONDS = 0.1


class GitAnswer(NamedTuple):
    succeeded: bool
    output: bytes
    said: str  # on standard error. It may hold credentials


class Git:
    def __init__(self, folder: Path, access: Access) -> None:
        self._folder, self._access = folder, access
        given = access.environment
        allowed = (given.get("GIT_ALLOW_PROTOCOL") or ":".join(_PROTOCOLS)).split(":")
        self._variables = {
            **{name: value for name, value in given.variables.items() if not _UNWANTED.fullmatch(name)},
            "GIT_DIR": str(folder / "repository"),
            "GIT_ALLOW_PROTOCOL": ":".join(each for each in _PROTOCOLS if each in allowed),
            "GIT_TERMINAL_PROMPT": "0",
            "GIT_NO_REPLACE_OBJECTS": "1",
            "LC_ALL": "C",
        }

    def run(self, *arguments: str, given: bytes = b"", **variables: str) -> GitAnswer:
        """The streams are files, so that one watch on the folder bounds them and the download."""
        source, output, errors = (self._folder / name for name in ("input", "output", "errors"))
        source.write_bytes(given)
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        with source.open("rb") as stdin, output.open("wb") as stdout, errors.open("wb") as stderr:
            try:
                process = subprocess.Popen(
                    ["git", *settings, *arguments],
                    stdin=stdin,
                    stdout=stdout,
                    stderr=stderr,
                    cwd=self._folder,
                    env={**self._variables, **variables},
                    start_new_session=True,  # with no terminal, ssh cannot ask questions
                )
            except OSError as error:
                raise UsageError(
                    f"Cannot run git: {error.strerror}", "Install git, and put it on PATH."
                ) from None
        try:
            self._watch(process)
        finally:
            _end(process)
        return GitAnswer(process.returncode == 0, output.read_bytes(), errors.read_text("utf-8", "replace"))

    def _watch(self, process: subprocess.Popen[bytes]) -> None:
        while process.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(_WATCH_SECONDS, self._access.seconds_left()))
            self._access.limits.check(
                "unpacked_bytes", _size_of(self._folder), "The size of a module's repository"
            )


@contextmanager
def scratch_git(access: Access) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(prefix="policy-gate-", ignore_cleanup_errors=True) as folder:
        yield Git(Path(folder), access)


def _end(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # git renames what it has finished
                total += Path(parent, name).stat().st_size
    return total
