"""Paths, and the files of the snapshot.

A missing file is a `TemplateError`, which `try` catches as it does in Terraform. A path that leaves the
snapshot is an `InputError`, which nothing catches: we cannot tell what Terraform would find there.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from pathlib import PurePosixPath
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError, InputError, LimitError
from policy_gate.model.snapshot import EntryKind, Snapshot, is_template_name
from policy_gate.terraform.functions.binary.encoding import to_base64
from policy_gate.terraform.functions.binary.hashes import digest
from policy_gate.terraform.functions.host import Host
from policy_gate.values.function import SECRET, TEXT, Function, NoExactAnswerError, Parameter, function
from policy_gate.values.marks import Marks, Pieces
from policy_gate.values.pieces import pieces_of
from policy_gate.values.sets import make_set
from policy_gate.values.text import nfc
from policy_gate.values.types import BOOL, STRING, SetType
from policy_gate.values.value import Unknown, Value, unmark

PATH = Parameter(STRING, lifts="show")
_ROOTED = re.compile(r"[/\\~]|[A-Za-z]:[/\\]")
_GLOB = re.compile(r"[*?\[\]{}\\]")
_WORD = re.compile(r"""[^\s"'`=;|&<>()@]+""")
_LONGEST_NAMING = 1000  # a longer text is a document, and no path or command line


@contextmanager
def discreetly(marks: Marks) -> Iterator[None]:
    """If what is being worked on is sensitive, keep it out of errors."""
    try:
        yield
    except GateError as error:
        if not marks & SECRET:
            raise
        message = "The call failed; the details would show a sensitive value"
        raise type(error)(message) from None


def _clean(path: str) -> str:
    return re.sub("^//", "/", posixpath.normpath(path))


def locate(snapshot: Snapshot, path: str) -> str:
    """The place in the snapshot's tree. The tree itself refuses `..` and links that lead out of it."""
    if _ROOTED.match(path):
        if place := snapshot.place_of(path):
            return place
        raise InputError(
            f'The path "{path}" lies outside the template', 'Write it relative to "${path.module}".'
        )
    return _clean(posixpath.join(snapshot.root, path))


def _exists(snapshot: Snapshot, path: str) -> bool:
    kind = snapshot.tree.kind(locate(snapshot, path))
    if kind == "folder":
        raise TemplateError(f'"{path}" is a folder, not a file')
    return kind is not None


def _read(snapshot: Snapshot, path: Value) -> bytes:
    written, marks = cast(tuple[str, Marks], unmark(path))
    with discreetly(marks):
        if not _exists(snapshot, written):
            raise TemplateError(f'There is no file at "{written}"')
        return snapshot.read(locate(snapshot, written))


def read_text(snapshot: Snapshot, path: Value) -> str:
    try:
        return nfc(_read(snapshot, path).decode())
    except UnicodeDecodeError:
        raise TemplateError("The file is not UTF-8", hint="Use filebase64() for other content.") from None


def _possible_kind(snapshot: Snapshot, path: str) -> EntryKind | None:
    """An edit to a file counts even if Terraform only may find it."""
    try:
        return snapshot.tree.kind(path)
    except NoExactAnswerError:
        return "file"


def files_named(snapshot: Snapshot, texts: Iterable[str], folder: str = "") -> dict[str, bytes]:
    """The files that a program may read if it is given these texts: as paths, or as command lines."""
    found, names = {}, cache(snapshot.tree.names)

    def is_listed(path: str) -> bool:
        """A text may be a secret, and the result cache keeps each path that the tree is asked about."""
        steps = path.split("/")
        return all(step in names("/".join(steps[:at]) or ".") for at, step in enumerate(steps))

    for text in (each for each in texts if 0 < len(each) <= _LONGEST_NAMING):
        for word in dict.fromkeys([text, *_WORD.findall(text)]):
            with suppress(GateError, ValueError):
                path = locate(snapshot, posixpath.join(folder, word))
                if is_listed(path) and _possible_kind(snapshot, path) == "file":
                    found[word] = snapshot.tree.read(path)
    return found


def files_meant(snapshot: Snapshot, path: str | Unknown, texts: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """The name and content of each file that fits what is known of a path.

    An unknown spans no `/`, unless it is one of the `texts` that it may be chosen from.
    """
    pieces = pieces_of(path)
    yield from _files_like(snapshot, pieces)
    for at, piece in enumerate(pieces):
        for text in () if isinstance(piece, str) else texts:
            yield from _files_like(snapshot, (*pieces[:at], text, *pieces[at + 1 :]))


def _files_like(snapshot: Snapshot, pieces: Pieces) -> list[tuple[str, bytes]]:
    from policy_gate.terraform.functions.files.globs import find_files

    parts = (_GLOB.sub(r"\\\g<0>", each) if isinstance(each, str) else "*" for each in pieces)
    pattern = re.sub(r"(?<!\\)\*+", "*", "".join(parts))
    if pattern.startswith("*"):  # it may lie anywhere
        return []
    files = []
    with suppress(InputError, TemplateError, NoExactAnswerError):
        within = posixpath.relpath(f"/{locate(snapshot, pattern)}", f"/{snapshot.root}")
        paths = find_files(snapshot, within, partial(_possible_kind, snapshot))
        names = {found: posixpath.basename(found) for found in sorted(paths)}
        if not any(map(is_template_name, names.values())):  # or every edit to the module would count
            files += [(name, snapshot.tree.read(found)) for found, name in names.items()]
    return files


@function(PATH, returns=STRING, hosted=True)
def file(host: Host, path: Value) -> str:
    return read_text(host.snapshot, path)


@function(PATH, returns=STRING, hosted=True)
def filebase64(host: Host, path: Value) -> str:
    return to_base64(_read(host.snapshot, path))


def _hasher(algorithm: str) -> Function:
    wrap = function(PATH, returns=STRING, hosted=True, name=f"file{algorithm}")
    return wrap(lambda host, path: digest(algorithm, _read(host.snapshot, path)))


filebase64sha256 = _hasher("base64sha256")
filebase64sha512 = _hasher("base64sha512")
filemd5 = _hasher("md5")
filesha1 = _hasher("sha1")
filesha256 = _hasher("sha256")
filesha512 = _hasher("sha512")


@function(PATH, returns=BOOL, hosted=True)
def fileexists(host: Host, path: Value) -> bool:
    written, marks = cast(tuple[str, Marks], unmark(path))
    with discreetly(marks):
        if not _exists(host.snapshot, written):
            parents = PurePosixPath(locate(host.snapshot, written)).parents
            if any(host.snapshot.tree.kind(str(parent)) == "file" for parent in parents):
                raise TemplateError(f'The path "{written}" leads through a file')
            return False
        # Reading refuses a pipe or a dangling link, and puts the file under the stack's digest.
        with suppress(LimitError):
            host.snapshot.read(locate(host.snapshot, written))
    return True


@function(PATH, PATH, returns=SetType(STRING), hosted=True)
def fileset(host: Host, folder: Value, pattern: Value) -> Value:
    from policy_gate.terraform.functions.files.globs import find_files

    written, folder_marks = cast(tuple[str, Marks], unmark(folder))
    glob, glob_marks = cast(tuple[str, Marks], unmark(pattern))
    with discreetly(folder_marks | glob_marks):
        base = "/" + locate(host.snapshot, written)
        start = posixpath.relpath(base, f"/{host.snapshot.root}") if _ROOTED.match(written) else written
        found = find_files(host.snapshot, _clean(f"{start or '.'}/{glob}"))
        return make_set((nfc(posixpath.relpath(f"/{path}", base)) for path in found), STRING)


@function(TEXT, returns=STRING)
def basename(path: str) -> str:
    return posixpath.basename(path.rstrip("/")) or ("/" if path else ".")


@function(TEXT, returns=STRING)
def dirname(path: str) -> str:
    return _clean(posixpath.dirname(path))


@function(TEXT, returns=STRING)
def abspath(path: str) -> str:
    if not path.startswith("/"):  # it depends on where Terraform will run
        raise NoExactAnswerError
    return _clean(path)


@function(TEXT, returns=STRING)
def pathexpand(path: str) -> str:
    if not path.startswith("~"):
        return path
    if path[1:2] not in ("", "/", "\\"):
        raise TemplateError("Another user's home folder cannot be expanded")
    raise NoExactAnswerError
