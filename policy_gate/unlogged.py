"""Keeping keys and signed addresses out of the HTTP libraries' logs."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LIBRARIES = ("boto3", "botocore", "urllib3")

_is_unlogged: ContextVar[bool] = ContextVar("unlogged", default=False)


@contextmanager
def unlogged() -> Iterator[None]:
    """Drop what the HTTP libraries log inside the block, since it holds keys and signatures.

    A program that embeds the gate keeps those logs for its own requests.
    """
    for name, logger in list(logging.root.manager.loggerDict.items()):
        if name.startswith(_LIBRARIES) and isinstance(logger, logging.Logger):
            logger.addFilter(_may_log)
    token = _is_unlogged.set(True)
    try:
        yield
    finally:
        _is_unlogged.reset(token)


def _may_log(record: logging.LogRecord) -> bool:
    return not _is_unlogged.get()
