"""Hides a template's secrets, and the literals in its source that flow into them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from policy_gate.errors import GateError
from policy_gate.hcl.syntax import Literal
from policy_gate.model.stack import Json
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.evaluation.entities import Entities, all_modules
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import is_hidden
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import literals_behind
from policy_gate.terraform.loading.declarations import Key, Output, Variable
from policy_gate.terraform.loading.variables import RootVariables
from policy_gate.terraform.secrets.masking import Secrets
from policy_gate.terraform.secrets.search import merged
from policy_gate.values.deep import survey


class TemplateMasker:
    def __init__(
        self, root: ModuleInstance | None, entities: Entities, variables: RootVariables, subjects: Subjects
    ) -> None:
        self._root, self._entities, self._variables, self._subjects = root, entities, variables, subjects
        self._found_secrets = Secrets(entities.by_address)
        self._spans: dict[SourceFile, list[Span]] = {}

    def mask(self, text: str) -> str:
        return self._secrets.mask(text)

    def hide(self, values: dict[str, Json]) -> None:
        """Mask the secrets among values that no entity holds."""
        self._found_secrets.add_among(values)

    def secret_spans(self, file: SourceFile) -> list[Span]:
        if file not in self._spans:
            found = [(span.start, span.end) for span in self._secrets.secret_spans(file)]
            found += self._secret_literals.get(file.path, [])
            self._spans[file] = [Span(file, start, end) for start, end in merged(found)]
        return self._spans[file]

    @cached_property
    def _secrets(self) -> Secrets:
        values = [
            given.value for name, given in self._variables.given.items() if self._variables.is_secret(name)
        ]
        values += [value for name, value in self._variables.overridden if self._variables.is_secret(name)]
        values += [module.values[key] for module, key in self._sensitive_names()]
        for value in values:
            with suppress(GateError):
                survey(value)
                self._found_secrets.add(value)
        return self._found_secrets

    def _sensitive_names(self) -> Iterator[tuple[ModuleInstance, Key]]:
        """The variables, locals and outputs, of any module, that are sensitive as a whole."""
        for module in all_modules(self._root) if self._root else ():
            for key, value in module.values.items():
                if is_hidden(value):
                    yield module, key

    @cached_property
    def _secret_literals(self) -> dict[str, list[tuple[int, int]]]:
        """By file, the strings that flow into a secret, or would with other variables."""
        subjects = [
            self._subjects.find(address, path)
            for address, entity in self._entities.by_address.items()
            for path in entity.sensitive
        ]
        starts = [subject.start for subject in subjects if subject and subject.start]
        for module, (kind, name) in self._sensitive_names():
            declaration = module.node.config.declarations[kind, name]
            if isinstance(declaration, Output) and declaration.value:
                starts.append(self._subjects.start(declaration.value, module, ()))
            else:
                starts += self._subjects.definitions.named(module, kind, (name,))
            if isinstance(declaration, Variable) and not declaration.required:
                starts.append(self._subjects.start(declaration.block.body.attributes["default"], module, ()))
        found: dict[str, list[tuple[int, int]]] = {}
        for literal in literals_behind(
            starts, Reader(self._subjects.replay, self._subjects.definitions, every_branch=True)
        ):
            if type(literal) is Literal and type(literal.value) in (str, int) and literal.value != "":
                quotes = int(literal.span.text.startswith('"') and literal.end - literal.start > 1)
                found.setdefault(literal.file.path, []).append((literal.start + quotes, literal.end - quotes))
        return found
