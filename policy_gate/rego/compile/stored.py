"""One policy set after compiling, in a form that is cached, or shipped for the built-in set."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from policy_gate import rego
from policy_gate.model.policy import BUILTIN, PolicySet
from policy_gate.model.stack import Json
from policy_gate.rego.compile.datafiles import is_data_file
from policy_gate.rego.program.model import Entry, Found, RegoTest, RulePart, SavedReads, Unit
from policy_gate.rego.tree import DataPath


class Notice(NamedTuple):
    message: str
    hint: str | None
    file: str | None
    line: int | None


@dataclass
class CompiledSet:
    """Its file names are relative to the set, since the same content may be shown under another name."""

    rules: list[Found]
    reads: list[SavedReads]  # one for each rule
    given: dict[str, Json]  # by a rule's position: its read set with the member's parameters as constants
    tests: list[RegoTest]
    units: list[Unit]
    data: dict[str, Json]
    rule_paths: list[DataPath]
    data_paths: list[DataPath]
    uses: list[DataPath]  # the namespaces of the sets that it refers to
    warnings: list[Notice]

    def to_bytes(self) -> bytes:
        """A line of JSON, then one for each read set."""
        needs = [None if types is None else sorted(types) for types, _ in self.reads]
        first = json.dumps({**vars(self), "reads": needs}).encode()
        return b"\n".join([first, *(reads.content for reads in self.reads)])

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        first, *read_sets = content.split(b"\n")
        saved = json.loads(first)
        return cls(
            rules=[
                Found(fields, has_own_id, _entry(*entry), remarks)
                for fields, has_own_id, entry, remarks in saved["rules"]
            ],
            reads=[
                SavedReads(None if types is None else frozenset(types), content)
                for types, content in zip(saved["reads"], read_sets, strict=True)
            ],
            given=saved["given"],
            tests=[RegoTest(name, file, line, _entry(*entry)) for name, file, line, entry in saved["tests"]],
            units=[
                Unit(tuple(path), text, file, rows, _paths(needs), is_test)
                for path, text, file, rows, needs, is_test in saved["units"]
            ],
            data=saved["data"],
            rule_paths=_paths(saved["rule_paths"]),
            data_paths=_paths(saved["data_paths"]),
            uses=_paths(saved["uses"]),
            warnings=[Notice(*warning) for warning in saved["warnings"]],
        )


@dataclass(eq=False)
class Member:
    """A policy set in a program. The library has no namespace: its paths are the same for everyone."""

    policy_set: PolicySet
    digest: str
    namespace: DataPath
    parameters: Mapping[str, Json]  # those that may name an argument which one of its rules reads
    compiled: CompiledSet | None = None

    @classmethod
    def of(
        cls, policy_set: PolicySet, *, is_library: bool = False, parameters: Mapping[str, Json] | None = None
    ) -> Self:
        """Its digest is of the files that compiling reads, however the set was packed."""
        names = sorted(name for name in policy_set.files if name.endswith(".rego") or is_data_file(name))
        digest = digest_of(piece for name in names for piece in (name, policy_set.files[name]))
        namespace = () if is_library else (f"set_{digest[:16]}",)
        # The built-in set is compiled for the wheel, and its parameters name no argument.
        return cls(policy_set, digest, namespace, {} if policy_set.source == BUILTIN else parameters or {})

    def key(self, library: "Member") -> str:
        """Of everything but OPA that decides what a set compiles to, if it refers to no other set."""
        given = json.dumps(self.parameters, sort_keys=True)
        return digest_of((compiler_digest(), self.digest, *self.namespace, library.digest, given))

    def shown(self, units: list[Unit]) -> list[Unit]:
        files = {file: shown_path(self.policy_set, file) for file in {unit.file for unit in units}}
        return [unit._replace(file=files[unit.file]) for unit in units]

    def mounted(self, data: dict[str, Json]) -> dict[str, Json]:
        return {self.namespace[0]: data} if self.namespace and data else data


def _paths(saved: list[list[str]]) -> list[DataPath]:
    return [tuple(path) for path in saved]


def _entry(kind: Any, parts: list[Any], exception: list[str] | None, suffix: str) -> Entry:
    parts = [RulePart(tuple(path), severity) for path, severity in parts]
    return Entry(kind, parts, tuple(exception) if exception else None, suffix)


def digest_of(pieces: Iterable[str | bytes]) -> str:
    digest = hashlib.sha256()
    for piece in pieces:
        content = piece.encode(errors="backslashreplace") if isinstance(piece, str) else piece
        digest.update(b"%d:%b" % (len(content), content))
    return digest.hexdigest()


@cache
def compiler_digest() -> str:
    """Of all the code in `rego`, so that nothing compiled or analysed by another version is ever used."""
    return digest_of(file.read_bytes() for file in sorted(Path(rego.__path__[0]).rglob("*.py")))


def shown_path(policy_set: PolicySet, file: str) -> str:
    folder = policy_set.shown_under
    return file if folder in (".", "") else f"{folder.rstrip('/')}/{file}"
