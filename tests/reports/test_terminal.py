"""Colour and progress, on a real pseudo-terminal and in a pipe."""

import os
import pty
import re
import select
import subprocess
import sys
import termios
from contextlib import contextmanager

import pytest

from tests.support.cli import bucket, write

COLUMNS = 20


@contextmanager
def checking(folder, *arguments, terminal, variables=None):
    """Yields a function that reads what the command has shown, up to some text or to its end."""
    reader, writer = pty.openpty() if terminal else os.pipe()
    if terminal:
        termios.tcsetwinsize(writer, (24, COLUMNS))
    process = subprocess.Popen(
        [sys.executable, "-m", "policy_gate", "check", "-p", "rules", *arguments],
        cwd=folder,
        env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **(variables or {})},
        stdin=subprocess.PIPE,
        stdout=writer,
        stderr=writer,
    )
    os.close(writer)

    def read(until=None):
        shown = b""
        while until is None or until.encode() not in shown:
            assert select.select([reader], [], [], 60)[0], shown
            try:
                chunk = os.read(reader, 65536)
            except OSError:  # how a terminal ends
                break
            if not chunk:
                break
            shown += chunk
        return shown.decode()

    with process:
        try:
            yield process, read
        finally:
            process.terminate()
            os.close(reader)


@pytest.mark.parametrize(
    ("terminal", "variables", "coloured"),
    [(True, {}, True), (True, {"NO_COLOR": "1"}, False), (False, {}, False)],
)
def test_only_a_terminal_gets_colour_and_never_a_file(project, terminal, variables, coloured):
    write(project.folder, {"main.tf": bucket("b")})
    with checking(project.folder, "-o", "text=r.txt", terminal=terminal, variables=variables) as (_, read):
        shown = read()
    assert "1 blocking finding" in shown
    assert ("\x1b[1;31mFAIL\x1b[0m" in shown, "\x1b" in shown) == (coloured, coloured)
    assert "\x1b" not in (project.folder / "r.txt").read_text()


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_progress(project, terminal):
    """The run lasts until it has shown some, since it waits for its baseline."""
    write(project.folder, {"a/main.tf": bucket("a"), "b/main.tf": bucket("b")})
    with checking(project.folder, "-r", "--baseline", "/dev/stdin", terminal=terminal) as (process, read):
        shown = read("Finding the stacks")
        process.stdin.write(b'{"schema": 1, "findings": []}')
        process.stdin.close()
        shown += read()
    progress, _, report = shown.partition("2 of 2 stacks")
    assert "2 blocking findings" in report
    if terminal:
        *lines, rest = progress.split("\r\x1b[K")
        assert all(len(line) < COLUMNS and "\n" not in line for line in lines)
        assert rest == "\x1b[1m"  # the line is wiped before the report starts
    else:
        assert re.fullmatch(r"(policy-gate: [\w ]+ \(\d+ s\)\n)+", progress)
