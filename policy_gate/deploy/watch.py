"""Ask RFS again and again, until there is an answer or no more time."""

import itertools
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from policy_gate.errors import RfsError
from policy_gate.rfs.errors import RfsRefusedError

POLL_PAUSES: Sequence[float] = (0.5, 1, 2, 3, 5)  # the last one repeats
PATIENCE_SECONDS: float = 300  # for RFS to answer again
LAG_SECONDS: float = 120  # for the rest of RFS to show an end that one part of it has reported
HEARTBEAT_SECONDS: float = 30

_MOST_REFUSALS = 3

Found = TypeVar("Found")


class GaveUpError(RfsError):
    """What was being waited for may still happen."""


class Watch:
    def __init__(self, say: Callable[[str], None], seconds: float) -> None:
        self._say, self._seconds = say, seconds
        self._last_said = time.monotonic()
        self._ended: float | None = None

    def until(self, poll: Callable[[], Found | None], awaited: Callable[[], str]) -> Found:
        """`awaited` says in a sentence what is still missing."""
        began = heard = time.monotonic()
        pauses = itertools.chain(POLL_PAUSES, itertools.repeat(POLL_PAUSES[-1]))
        refusals, self._ended = 0, None
        while True:
            try:
                if (found := poll()) is not None:
                    return found
                heard, refusals = time.monotonic(), 0
            except RfsError as error:
                refusals += isinstance(error, RfsRefusedError) and not error.is_temporary
                if refusals >= _MOST_REFUSALS or time.monotonic() - heard >= PATIENCE_SECONDS:
                    raise GaveUpError(f"Contact with RFS was lost. {error.message}", error.hint) from None
                self.tell(f"{error.message}; still trying")
            waited = time.monotonic() - began
            if waited >= self._seconds:
                raise GaveUpError(f"It did not end within {self._seconds:g} seconds. {awaited()}")
            if time.monotonic() - self._last_said >= HEARTBEAT_SECONDS:
                self.tell(f"{awaited()} ({waited:.0f} s)")
            time.sleep(min(next(pauses), self._seconds - waited))

    def has_lagged(self, has_ended: bool) -> bool:
        """Whether an end has been reported for so long that nothing more will show."""
        if not has_ended:
            self._ended = None
        elif self._ended is None:
            self._ended = time.monotonic()
        return self._ended is not None and time.monotonic() - self._ended >= LAG_SECONDS

    def tell(self, line: str) -> None:
        self._last_said = time.monotonic()
        self._say(line)
