"""Waiting for OPA in another thread, so that this one can go on working."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_background(wait: Callable[[], T]) -> Future[T]:
    """In a daemon thread: a pool would hold up Ctrl-C until OPA has answered."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(wait())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
