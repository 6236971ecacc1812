"""Read a repository's objects. Nothing here looks at the work tree, so no hook, filter or textconv runs."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from policy_gate.config.environment import Environment
from policy_gate.errors import InputError, UsageError
from policy_gate.limits import Limits

_GIT = ("git", "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=false")
_ALTERNATES = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)

ObjectKind = Literal["file", "folder", "link", "submodule"]
_KINDS: dict[bytes, ObjectKind] = {b"040000": "folder", b"120000": "link", b"160000": "submodule"}


class TreeEntry(NamedTuple):
    kind: ObjectKind
    object_id: str


class Hunk(NamedTuple):
    """Line numbers. An empty range starts at the line that follows the gap."""

    removed: range
    added: range


class Repository:
    """The repository around the working directory. Close it after use."""

    def __init__(self, environment: Environment) -> None:
        self._variables = {
            **{name: value for name, value in environment.variables.items() if name != "GIT_DIFF_OPTS"},
            "GIT_TERMINAL_PROMPT": "0",
        }
        self._readers: dict[int, subprocess.Popen[bytes]] = {}  # by process: a forked worker needs its own
        self.top = Path(os.fsdecode(self._output("rev-parse", "--show-toplevel").rstrip(b"\n"))).resolve()

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            with reader:
                reader.kill()

    def commit(self, name: str) -> str | None:
        return self._answer("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def merge_base(self, first: str, second: str) -> str | None:
        return self._answer("merge-base", first, second)

    def commits_between(self, old: str, new: str) -> list[str]:
        return self._output("rev-list", f"{old}..{new}", "--").decode().split()

    def is_shallow(self) -> bool:
        return self._answer("rev-parse", "--is-shallow-repository") == "true"

    def entries(self, commit: str) -> Iterator[tuple[str, TreeEntry]]:
        for line in self._output("ls-tree", "-r", "-t", "-z", "--full-tree", commit).split(b"\0")[:-1]:
            facts, _, path = line.partition(b"\t")
            mode, _, object_id = facts.split()
            yield _text(path), TreeEntry(_KINDS.get(mode, "file"), object_id.decode())

    def renames(self, old: str, new: str) -> dict[str, str]:
        """The former path of each renamed file."""
        listing = self._output("diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new)
        fields = listing.split(b"\0")
        return {_text(after): _text(before) for before, after in zip(fields[1::3], fields[2::3], strict=True)}

    def hunks(self, old: TreeEntry, new: TreeEntry) -> list[Hunk]:
        options = ("--no-ext-diff", "--no-textconv", "--no-color", "--text", "--diff-algorithm=myers")
        patch = self._output("diff", *options, "-U0", "--inter-hunk-context=0", old.object_id, new.object_id)
        return [Hunk(_lines(*found[:2]), _lines(*found[2:])) for found in _HUNK.findall(patch)]

    def merge(self, first: str, second: str, scratch: Path) -> tuple[str, frozenset[str]]:
        """The merge's tree, which can be read while `scratch` lasts, and the paths that conflict.

        It is made in an empty repository that borrows our objects. That has no config, attributes or hooks,
        so no merge driver or filter runs, and nothing is written here.
        """
        objects, shallow = (
            Path(os.fsdecode(self._output("rev-parse", "--git-path", name).rstrip(b"\n"))).resolve()
            for name in ("objects", "shallow")
        )
        plain = {name: value for name, value in self._variables.items() if not name.startswith("GIT_")}
        isolated = {
            **plain,
            **dict.fromkeys(("GIT_DIR", "HOME", "XDG_CONFIG_HOME"), str(scratch)),
            **dict.fromkeys(("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM"), "1"),
        }
        hashing = ["--object-format=sha256"] if len(first) > 40 else []
        if not self._run(("init", "--bare", "--template=", *hashing), isolated).returncode:
            (scratch / "objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
            if shallow.exists():
                shutil.copy(shallow, scratch)
        done = self._run(
            ("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", first, second), isolated
        )
        if done.returncode not in (0, 1) or not done.stdout:
            raise InputError(
                "The merge cannot be made here: that needs git 2.38, and a clone without --filter"
            )
        tree, *conflicts = filter(None, done.stdout.split(b"\0"))
        borrowed = filter(None, [str(scratch / "objects"), self._variables.get(_ALTERNATES)])
        self._variables[_ALTERNATES] = os.pathsep.join(borrowed)
        self.close()  # so that the next reader sees the new objects
        return tree.decode(), frozenset(map(_text, conflicts))

    def blob(self, entry: TreeEntry, path: str, limits: Limits) -> bytes:
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                [*_GIT, "cat-file", "--batch"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=self._variables,
            )
        reader = self._readers[os.getpid()]
        assert reader.stdin and reader.stdout
        reader.stdin.write(f"{entry.object_id}\n".encode())
        reader.stdin.flush()
        header = reader.stdout.readline().split()
        if len(header) == 3 and (size := int(header[2])) <= limits.file_bytes:
            content = reader.stdout.read(size + 1)
            if len(content) > size:
                return content[:-1]
        self.close()
        limits.check("file_bytes", int(header[2]) if len(header) == 3 else 0, "The file's size", path)
        raise InputError("The clone lacks this file's content", "Clone without --filter.", path)

    def _answer(self, *arguments: str) -> str | None:
        done = self._run(arguments)
        return None if done.returncode else done.stdout.decode().strip()

    def _output(self, *arguments: str) -> bytes:
        done = self._run(arguments)
        if done.returncode:
            said = re.sub(r"://[^/\s]*@", "://", " ".join(done.stderr.decode("utf-8", "replace").split()))
            raise InputError(f"git cannot read the repository: {said}", "Run `policy-gate pr` in a clone.")
        return done.stdout

    def _run(
        self, arguments: tuple[str, ...], variables: dict[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*_GIT, *arguments],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                env=variables or self._variables,
                check=False,
            )
        except OSError as error:
            raise UsageError(
                f"Cannot run git: {error.strerror}", "Install git, and put it on PATH."
            ) from None


def _text(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def _lines(start: bytes, count: bytes) -> range:
    first = int(start) + (count == b"0")
    return range(first, first + int(count or 1))
