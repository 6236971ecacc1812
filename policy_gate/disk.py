"""Local files: clear errors on reading, and nothing half-written after an interrupted run."""

import contextlib
import hashlib
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from policy_gate.errors import InputError

_BLOCK_BYTES = 4096  # what the smallest file takes on a disk
_ENTRY_NAME = re.compile(r"^\.?[0-9a-f]{64}")  # or a draft's. `cache_dir` may name a folder with other files


def read_named_file(path: Path, role: str, hint: str | None = None) -> bytes:
    """A file that a setting names, such as the baseline."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the {role}: {error.strerror}", hint, str(path)) from None


def write_atomically(path: Path, data: bytes) -> None:
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe must not be replaced
        path.write_bytes(data)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def exclusively(folder: Path) -> Iterator[None]:
    """Take turns with other processes and threads, where the system can lock a folder."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                stack.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)  # a fork may share the descriptor
        yield


class Cache:
    """Bytes by key. Without a folder, or with one that cannot be written, every look-up misses."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def get(self, kind: str, key: str) -> bytes | None:
        if self._folder is None:
            return None
        try:
            stored = (self._folder / _entry_name(kind, key)).read_bytes()
        except OSError:
            return None
        checksum, data = stored[:32], stored[32:]
        return data if hashlib.sha256(data).digest() == checksum else None

    def put(self, kind: str, key: str, data: bytes) -> None:
        if self._folder is None:
            return
        with contextlib.suppress(OSError):
            for folder in (self._folder, self._folder / kind):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._folder / _entry_name(kind, key), hashlib.sha256(data).digest() + data)

    def trim(self, kind: str, most_bytes: int) -> None:
        """Delete the entries that were written longest ago, until the others fit."""
        if self._folder is None:
            return
        with contextlib.suppress(OSError):
            entries = [(path.lstat(), path) for path in (self._folder / kind).iterdir()]
            for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
                most_bytes -= max(status.st_size, _BLOCK_BYTES)
                if most_bytes < 0 and _ENTRY_NAME.search(path.name):
                    path.unlink()

    def filling(self, kind: str, key: str) -> contextlib.AbstractContextManager[None]:
        """Hold this while making a costly entry, so that other processes wait for it and make none."""
        if self._folder is None:
            return contextlib.nullcontext()
        turn = self._folder / "turns" / _entry_name(kind, key)[: len(kind) + 3]  # shared, so they stay few
        with contextlib.suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            turn.mkdir(parents=True, exist_ok=True)
        return exclusively(turn)


def _entry_name(kind: str, key: str) -> str:
    return f"{kind}/{hashlib.sha256(key.encode()).hexdigest()}"
