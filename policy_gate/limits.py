"""Bounds on what one input may cost. They sit well above real use, and the config can move them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from policy_gate.errors import LimitError

MIB = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    file_bytes: int = 64 * MIB
    unpacked_bytes: int = 256 * MIB
    files: int = 20_000
    nesting: int = 200
    module_depth: int = 32
    instances: int = 100_000
    string_length: int = 16 * MIB
    collection_items: int = 1_000_000
    variants: int = 256
    variant_instances: int = 100_000
    evaluation_seconds: float = 60
    policy_seconds: float = 60
    opa_bytes: int = 4096 * MIB
    fetch_seconds: float = 120
    proposals: int = 500

    def check(self, name: str, amount: float, what: str, file: str | None = None) -> None:
        """Refuse an amount over the limit called `name`. Call it before doing the work."""
        if amount > getattr(self, name):
            raise self.exceeded(name, what, file)

    def exceeded(self, name: str, what: str, file: str | None = None) -> LimitError:
        return LimitError(
            f"{what} is over the limit ({name} = {getattr(self, name):,})",
            f"If that is intended, raise {name} under [limits] in policy-gate.toml.",
            file,
        )


_active: ContextVar[tuple[Limits, float]] = ContextVar("limits", default=(Limits(), float("inf")))


@contextmanager
def enforcing(limits: Limits) -> Iterator[None]:
    """Apply limits to the parsing and evaluation inside the block, and start their clock."""
    token = _active.set((limits, time.monotonic() + limits.evaluation_seconds))
    try:
        yield
    finally:
        _active.reset(token)


@contextmanager
def clock_stopped() -> Iterator[None]:
    """The time inside the block does not count as evaluation. It needs a limit of its own."""
    (limits, deadline), started = _active.get(), time.monotonic()
    try:
        yield
    finally:
        _active.set((limits, deadline + time.monotonic() - started))


def active_limits() -> Limits:
    return _active.get()[0]


def check_deadline() -> None:
    """Call this in every loop whose length the template decides."""
    limits, deadline = _active.get()
    if time.monotonic() > deadline:
        raise limits.exceeded("evaluation_seconds", "The time spent evaluating the template")
