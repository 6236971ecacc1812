"""Notes each question that a stack's check asks of the world, so that it can be asked again later."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from policy_gate.config.environment import Environment
from policy_gate.errors import GateError
from policy_gate.gate.reading.templates import OpenedTarget
from policy_gate.model.snapshot import EntryKind, Snapshot
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.sources import RemoteModules


class Answer(NamedTuple):
    """As in: the source "stack read" was asked about ("main.tf",), and gave what has this digest."""

    source: str
    subject: tuple[str | None, ...]
    digest: bytes


class Witness:
    """Evaluate `watched` in place of the target. `start` is the digest of what was settled on opening it."""

    def __init__(self, opened: OpenedTarget, digest: Callable[[object], bytes]) -> None:
        self._digest = digest
        self._sources: dict[str, Callable[..., Any]] = {}
        self.answers: dict[Answer, None] = {}  # in the order of asking
        modules, variables = opened.modules, opened.environment.variables
        installed = modules.data_folder
        self.watched = replace(
            opened,
            snapshot=self._snapshot("stack", opened.snapshot),
            modules=replace(
                modules,
                mapped={name: self._snapshot(f"map {name}", each) for name, each in modules.mapped.items()},
                data_folder=installed
                and installed._replace(snapshot=self._snapshot("installed", installed.snapshot)),
                remote=modules.remote and _Remote(modules.remote, self),
            ),
            environment=Environment(_Variables(variables, self)),
            is_tracked=self.watch("tracked", opened.is_tracked),
        )
        self.start = digest({**vars(self.watched), "environment": None, "is_tracked": None})

    def confirms(self, answers: list[Answer]) -> bool:
        """It stops at the first that differs, since the check might not have asked the later ones."""
        for answer in answers:
            with suppress(GateError):  # a refusal is an answer too
                self._sources[answer.source](*answer.subject)
            if answer not in self.answers:
                return False
        return True

    def watch(self, source: str, ask: Callable[..., Any]) -> Callable[..., Any]:
        def watched(*subject: str | None) -> Any:
            try:
                reply = ask(*subject)
            except GateError as error:
                self.answers[Answer(source, subject, self._digest(error))] = None
                raise
            self.answers[Answer(source, subject, self._digest(reply))] = None
            return reply

        self._sources[source] = watched
        return watched

    def _snapshot(self, name: str, snapshot: Snapshot) -> Snapshot:
        """A mapped module's name is a source address, which may hold a token."""
        tree, label = snapshot.tree, self._digest(name).hex()[:16]
        questions = (tree.kind, tree.names, tree.read, tree.resolve)
        asked = (self.watch(f"{label} {each.__name__}", each) for each in questions)
        return replace(snapshot, tree=_Tree(*asked))


class _Tree:
    def __init__(self, *questions: Callable[[str], Any]) -> None:
        self.kind: Callable[[str], EntryKind | None]
        self.names: Callable[[str], list[str]]
        self.read: Callable[[str], bytes]
        self.resolve: Callable[[str], str]
        self.kind, self.names, self.read, self.resolve = questions

    def __repr__(self) -> str:
        return "a watched tree"  # its content is in the answers


class _Variables(Mapping[str, str]):
    def __init__(self, variables: Mapping[str, str], witness: Witness) -> None:
        self._value_of: Callable[[str], str | None] = witness.watch("variable", variables.get)
        self._names: Callable[[], list[str]] = witness.watch("variables", lambda: [*variables])

    def __getitem__(self, name: str) -> str:
        if (value := self._value_of(name)) is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return iter(self._names())

    def __len__(self) -> int:
        return len(self._names())


class _Remote:
    """A fetched module's files are not watched, since its pin covers them."""

    def __init__(self, remote: RemoteModules, witness: Witness) -> None:
        self.fetched, self.notes = remote.fetched, remote.notes
        self._found: Folder

        def pinned(source: str, version: str | None) -> object:
            self._found = found = remote.folder(source, version)
            return found.snapshot.name, found.path, self.fetched, self.notes

        self._ask = witness.watch("module", pinned)

    def folder(self, source: str, version: str | None) -> Folder:
        self._ask(source, version)
        return self._found

    def __repr__(self) -> str:
        return "watched modules"
