"""Standard output holds the report alone. Progress, logs and errors go to standard error."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import accumulate
from typing import TextIO

from policy_gate.config.environment import Environment
from policy_gate.errors import UsageError
from policy_gate.model.result import Problem
from policy_gate.reports.text import render_problem
from policy_gate.reports.wording import visible

_QUIET_SECONDS = 2  # a shorter run shows no progress
_TERMINAL_INTERVAL, _LOG_INTERVAL = 0.2, 10
_CLEAR_LINE = "\r\x1b[K"


def wants_colour(stream: TextIO) -> bool:
    environment = Environment.of_process()
    return stream.isatty() and not environment.get("NO_COLOR") and environment.get("TERM") != "dumb"


def write_out(text: str) -> None:
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader has seen enough, as `head` has
        raise
    except OSError as error:
        raise UsageError(f"Cannot write to standard output: {error.strerror}") from None


def print_line(text: str) -> None:
    write_out(f"{text}\n")


def show_problem(problem: Problem, word: str = "error") -> None:
    with suppress(OSError):  # with nowhere to say it, the exit status still does
        sys.stderr.write(render_problem(word, problem, wants_colour(sys.stderr)) + "\n")


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        lines = "\n".join(f"policy-gate: {visible(line)}" for line in record.getMessage().split("\n"))
        return _CLEAR_LINE + lines if wants_colour(sys.stderr) else lines  # over the line of progress


def show_logs() -> None:
    """Ours only: those of the HTTP libraries hold signatures."""
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    logger = logging.getLogger("policy_gate")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)


def _fitted(line: str) -> str:
    """A line that wrapped could not be overwritten. Any character but ASCII may take two cells."""
    try:
        columns = os.get_terminal_size(2).columns or 80
    except OSError:
        columns = 80
    cells = accumulate(1 if character.isascii() else 2 for character in line)
    return line[: sum(used < columns for used in cells)]


@contextmanager
def showing_progress() -> Iterator[Callable[[str], None]]:
    """Yields a function that says what is being done. A terminal gets one live line, a log a few."""
    started, finished, doing = time.monotonic(), threading.Event(), ["Starting"]
    live = wants_colour(sys.stderr)

    def write(text: str) -> None:
        # Past Python's buffer, whose lock a forked worker could otherwise inherit while it is held.
        with suppress(OSError):
            os.write(2, text.encode("utf-8", "backslashreplace"))

    def report() -> None:
        wait: float = _QUIET_SECONDS
        while not finished.wait(wait):
            line = f"{visible(doing[0])} ({time.monotonic() - started:.0f} s)"
            write(_CLEAR_LINE + _fitted(line) if live else f"policy-gate: {line}\n")
            wait = _TERMINAL_INTERVAL if live else _LOG_INTERVAL
        if live and wait != _QUIET_SECONDS:
            write(_CLEAR_LINE)

    def say(message: str) -> None:
        doing[0] = message

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield say
    finally:
        finished.set()
        reporter.join()
