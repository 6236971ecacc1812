"""Where results are kept, sealed with a key that lies outside the cache's folder.

CI systems upload that folder, and a repository's config may point it at committed files. Without the key,
nobody can plant a pass there, or test a guess at a password against a digest.
"""

import hashlib
import hmac
import json
import os
import pickle
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Self

from policy_gate.disk import Cache, write_atomically
from policy_gate.errors import GateError
from policy_gate.limits import MIB

MOST_BYTES = 128 * MIB

_KIND = "results-1"
_KEY_NAME = "cache-key"
_KEY_BYTES = 32
_SEAL_BYTES = 32


class SealedStore:
    def __init__(self, cache: Cache, key: bytes) -> None:
        self._cache, self._key = cache, key

    @classmethod
    def open(cls, cache: Cache, state_dir: Path) -> Self | None:
        """None if the user has no place for a key."""
        path = state_dir / _KEY_NAME
        try:
            if not path.is_file() or path.stat().st_size != _KEY_BYTES:
                state_dir.mkdir(parents=True, exist_ok=True)
                state_dir.chmod(0o700)
                write_atomically(path, os.urandom(_KEY_BYTES))
            return cls(cache, path.read_bytes())
        except OSError:
            return None

    def digest(self, value: object) -> bytes:
        """Of bytes, or of any plain data: the same in every process of this user."""
        if isinstance(value, bytes):
            return self._seal(b"bytes", value)
        return self._seal(b"data", json.dumps(value, default=_plain).encode())

    def get(self, name: bytes) -> Any:
        stored = self._cache.get(_KIND, name.hex()) or b""
        seal, data = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        # Only what this very code wrote is unpickled: the name covers the gate's version.
        return pickle.loads(data) if hmac.compare_digest(seal, self._seal(b"entry", name + data)) else None

    def put(self, name: bytes, entry: object) -> None:
        data = pickle.dumps(entry)
        self._cache.put(_KIND, name.hex(), self._seal(b"entry", name + data) + data)

    def trim(self) -> None:
        self._cache.trim(_KIND, MOST_BYTES)

    def _seal(self, purpose: bytes, data: bytes) -> bytes:
        return hashlib.blake2b(data, key=self._key, person=purpose, digest_size=_SEAL_BYTES).digest()


def _plain(value: Any) -> object:
    """Every field counts, even one that `repr` hides because it may be a secret."""
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    if is_dataclass(value):
        return [type(value).__name__, *(getattr(value, field.name) for field in fields(value))]
    if isinstance(value, GateError):
        return [value.kind, value.message, value.hint, value.file, value.line]
    if isinstance(value, Mapping):
        return dict(value)
    return sorted(map(repr, value)) if isinstance(value, Set) else repr(value)
