"""`policy-gate.lock`: the commit or digest that each remote module had when it was accepted."""

import json
import tomllib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from pydantic import ValidationError

from policy_gate.disk import exclusively, read_named_file, write_atomically
from policy_gate.errors import InputError, UsageError
from policy_gate.model.pin import Pin, PinKey, Standing
from policy_gate.source import decode_text

FORMAT = 1

_HEADER = (
    "# The remote modules that policy-gate has checked. Commit this file.\n"
    "# To accept a module that has changed, run `policy-gate check --update-modules`.\n"
    f"version = {FORMAT}\n"
)
_REPAIR = "Restore it, or delete it and check with --fetch-modules to pin every module afresh."


class LockFile:
    """The file on disk. Workers and shards add to it at once, so each addition reads it again."""

    def __init__(self, path: Path, *, updates: bool = False) -> None:
        self._path, self._updates = path, updates
        self._seen: tuple[bytes | None, dict[PinKey, Pin]] = (None, {})

    def find(self, key: PinKey) -> tuple[Pin | None, Standing]:
        return self._pins().get(key), "stale" if self._updates else "accepted"

    def record(self, pin: Pin) -> Pin:
        with exclusively(self._path.parent):
            pins = self._pins()
            if pin.key in pins and (pins[pin.key] == pin or not self._updates):
                return pins[pin.key]
            if self._path.is_symlink():  # a repository must not choose which file is written
                raise PermissionError(0, "it is a symbolic link")
            write_atomically(self._path, lock_text({**pins, pin.key: pin}.values()).encode())
        return pin

    def _pins(self) -> dict[PinKey, Pin]:
        content = read_lock(self._path)
        if content != self._seen[0]:
            self._seen = content, parse_lock(content, str(self._path))
        return self._seen[1]


class FixedLock:
    """A lock that is only read. With `accepted`, the pins that are not in that too are proposals."""

    def __init__(
        self,
        name: str,
        read: Callable[[], bytes | None],
        standing: Standing = "accepted",
        accepted: "FixedLock | None" = None,
    ) -> None:
        self._name, self._read, self._standing, self._accepted = name, read, standing, accepted

    def find(self, key: PinKey) -> tuple[Pin | None, Standing]:
        pin = self._pins.get(key)
        is_new = self._accepted is not None and self._accepted.find(key)[0] != pin
        return pin, "proposed" if is_new else self._standing

    def record(self, pin: Pin) -> None:
        return None

    @cached_property
    def _pins(self) -> dict[PinKey, Pin]:
        return parse_lock(self._read(), self._name)


def read_lock(path: Path) -> bytes | None:
    return read_named_file(path, "lock file") if path.exists() else None


def parse_lock(content: bytes | None, name: str) -> dict[PinKey, Pin]:
    if content is None:
        return {}
    try:
        document = tomllib.loads(decode_text(content, name))
    except (tomllib.TOMLDecodeError, RecursionError, InputError) as error:
        cause = error.message if isinstance(error, InputError) else error
        raise UsageError(f"The lock file is not valid TOML: {cause}", _REPAIR, name) from None
    version, entries = document.pop("version", None), document.pop("module", [])
    if type(version) is int and version > FORMAT:
        raise UsageError(f"The lock file has version {version} of the format", "Upgrade policy-gate.", name)
    if version != FORMAT or document or not isinstance(entries, list):
        raise UsageError(f"A lock file holds `version = {FORMAT}` and [[module]] tables", _REPAIR, name)
    pins: dict[PinKey, Pin] = {}
    for number, entry in enumerate(entries, 1):
        try:
            pin = Pin.model_validate(entry)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
            raise UsageError(
                f"Module {number} of the lock file is malformed: {cause}", _REPAIR, name
            ) from None
        if pins.setdefault(pin.key, pin) != pin:
            raise UsageError(f"The lock file has two pins for {pin.source}", "Delete the wrong one.", name)
    return pins


def lock_text(pins: Iterable[Pin]) -> str:
    """The same pins give the same text, in whatever order they were found."""
    tables = (
        "".join(
            f"{name} = {json.dumps(value, ensure_ascii=False)}\n"
            for name, value in pin.model_dump(exclude_defaults=True).items()
        )
        for pin in sorted(pins, key=lambda pin: (pin.source, pin.constraint or ""))
    )
    return "\n[[module]]\n".join([_HEADER, *tables])
