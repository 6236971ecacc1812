"""Local files: clear errors on reading, and nothing half-written after an interrupted run."""

import contextlib
import hashlib
import os
from pathlib import Path

from policy_gate.errors import InputError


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
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self._folder / _entry_name(kind, key), hashlib.sha256(data).digest() + data)


def _entry_name(kind: str, key: str) -> str:
    return f"{kind}/{hashlib.sha256(key.encode()).hexdigest()}"
