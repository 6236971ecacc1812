"""Telling a git submodule that is not checked out from a folder that has nothing in it."""

import os
import posixpath
import re
from contextlib import suppress
from pathlib import Path

_PATH = re.compile(rb'(?im)(?:^|\])[ \t]*path[ \t]*=((?:"(?:[^"\\\n]|\\.)*"|\\.|[^"\\#;\n])*)')
_MOST_BYTES = 1 << 20


def is_absent_submodule(folder: Path) -> bool:
    """Whether a `.gitmodules` above it lists the folder, and it holds hidden files at most."""
    try:
        with os.scandir(folder) as entries:
            if not all(entry.name.startswith(".") for entry in entries):
                return False
    except OSError:
        return False
    for top in folder.parents:
        if folder.relative_to(top).as_posix() in _listed(top / ".gitmodules"):
            return True
        if os.path.lexists(top / ".git"):
            break
    return False


def _listed(file: Path) -> set[str]:
    text = b""
    with suppress(OSError):
        if file.is_file():  # a pipe would block
            with file.open("rb") as stream:
                text = stream.read(_MOST_BYTES)
    unquoted = (re.sub(rb'\\(.)|"', rb"\1", each.strip()) for each in _PATH.findall(text))
    return {posixpath.normpath(os.fsdecode(each)) for each in unquoted}
