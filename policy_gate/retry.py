"""Repeating a request to OBS, RFS or a forge after trouble that may pass."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

log = logging.getLogger(__name__)

T = TypeVar("T")


def with_retries(
    attempt: Callable[[], T], pauses: Iterable[float], may_repeat: Callable[[Exception], bool]
) -> T:
    """Try once, and once more after each pause. The failures that may be repeated must be safe to log."""
    remaining = iter(pauses)
    while True:
        try:
            return attempt()
        except Exception as failure:
            if not may_repeat(failure) or (pause := next(remaining, None)) is None:
                raise
            log.info("Trying again in %g s, after: %s", pause, failure)
        time.sleep(pause)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks us to wait, if it says so in a form that HTTP allows."""
    try:
        return Retry().parse_retry_after(headers.get("Retry-After", ""))
    except (InvalidHeader, ValueError, OverflowError):
        return None
