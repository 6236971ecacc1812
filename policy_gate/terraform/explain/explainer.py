"""Answers questions about an evaluated stack by replaying the expressions that they concern."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from policy_gate.errors import GateError
from policy_gate.hcl.syntax import Attribute, Literal
from policy_gate.model.stack import AttributePath, Json, Place, Step, ValueOrigin
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.evaluation.entities import Entities, all_modules
from policy_gate.terraform.evaluation.instances import Configured, ModuleInstance
from policy_gate.terraform.evaluation.places import place_within
from policy_gate.terraform.explain.definitions import Definitions
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import is_hidden
from policy_gate.terraform.explain.sites import Definition, Hop, Part, Replay
from policy_gate.terraform.explain.tracing import Tracer, as_step, literals_behind
from policy_gate.terraform.loading.declarations import Key, ModuleCall, Output, Variable
from policy_gate.terraform.loading.variables import RootVariables
from policy_gate.terraform.secrets.masking import Secrets, is_secret_name
from policy_gate.terraform.secrets.search import merged
from policy_gate.values.deep import survey


class _Subject(NamedTuple):
    """A path of an entity, as the template has it."""

    place: Place
    around: list[Span]  # its attribute and blocks, from the inside out
    start: Hop | None = None  # None if nothing sets it


class TemplateExplainer:
    def __init__(self, root: ModuleInstance | None, entities: Entities, variables: RootVariables) -> None:
        self._root = root
        self._entities = entities
        self._variables = variables
        self._found_secrets = Secrets(entities.by_address)
        self._replay = Replay()
        self._definitions = Definitions(self._replay, variables)
        self._tracer = Tracer(Reader(self._replay, self._definitions))
        self._subjects: dict[tuple[str, AttributePath], _Subject | None] = {}
        self._spans: dict[SourceFile, list[Span]] = {}

    def place(self, address: str, path: AttributePath) -> Place | None:
        subject = self._subject(address, path)
        return subject.place if subject else None

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        subject = self._subject(address, path)
        instance = self._entities.instances.get(address)
        if subject is None:
            return []
        starts = [subject.start] if subject.start else []
        if instance and instance.stand_in and not path:
            starts = self._definitions.repetition(instance)
        steps = [step for start in starts for step in self._tracer.outcome(start).steps]
        if self._is_secret(address, path):
            return [Step(step.what, step.span) for step in steps]
        return [as_step(step, self.mask) for step in steps]

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        subject = self._subject(address, path)
        return self._tracer.outcome(subject.start).origin if subject and subject.start else "computed"

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        subject = self._subject(address, path)
        spans = list(subject.around) if subject else []
        instance = self._entities.instances.get(address)
        while instance and (instance := instance.module.caller):
            spans.append(instance.declaration.block.span)
        return spans

    def mask(self, text: str) -> str:
        return self._secrets.mask(text)

    def hide(self, values: dict[str, Json]) -> None:
        """Mask the secrets among values that no entity holds."""
        self._found_secrets.add_among(values)

    def secret_spans(self, file: SourceFile) -> list[Span]:
        if file not in self._spans:
            found = [(span.start, span.end) for span in self._secrets.spans(file)]
            found += self._secret_literals.get(file.path, [])
            self._spans[file] = [Span(file, start, end) for start, end in merged(found)]
        return self._spans[file]

    def _subject(self, address: str, path: AttributePath) -> _Subject | None:
        key = (address, tuple(path))
        if key not in self._subjects:
            self._subjects[key] = self._find(*key)
        return self._subjects[key]

    def _find(self, address: str, path: AttributePath) -> _Subject | None:
        if instance := self._entities.instances.get(address):
            return self._in_instance(instance, path)
        kind, _, name = address.partition(".")
        declaration = self._root.node.config.declarations.get((kind, name)) if self._root else None
        if self._root is None or not isinstance(declaration, Variable | Output):
            return None
        block, field = declaration.block, path[0] if path else None
        attribute = block.body.attributes.get(str(field))
        start = self._start(attribute, self._root, path[1:]) if attribute else None
        if isinstance(declaration, Variable) and field == "value":
            start = self._definitions.variable(self._root, declaration, path[1:])
            given = declaration.name in self._variables.given
            attribute = None if given else block.body.attributes.get("default")
        if attribute is None:
            return _Subject(Place(block.header), [block.span], start)
        return _Subject(place_within(block.header, attribute, path[1:]), [attribute.span, block.span], start)

    def _in_instance(self, instance: Configured, path: AttributePath) -> _Subject:
        block = instance.declaration.block
        if isinstance(instance.declaration, ModuleCall) and path:
            if attribute := block.body.attributes.get(str(path[0])) if path[0] != "arguments" else None:
                place = place_within(block.header, attribute, ())
                return _Subject(
                    place, [attribute.span, block.span], self._start(attribute, instance.module, ())
                )
            path = path[1:]
        located, part = self._definitions.argument(instance, path)
        around = [*(item.nested.block.span for item in reversed(located.blocks)), block.span]
        if located.attribute is None or part is None:
            return _Subject(located.place, around)
        return _Subject(located.place, [located.attribute.span, *around], self._own(part))

    def _start(self, attribute: Attribute, module: ModuleInstance, path: AttributePath) -> Hop:
        return self._own(Part(attribute.value, self._definitions.frame(module), path))

    def _own(self, part: Part) -> Hop:
        """The attribute's own line is the finding's location, so it has no name and makes no step."""
        whole = Part(part.expression, part.frame)
        definition = Definition("", None, self._replay.value(whole.expression, whole.frame), whole)
        return Hop(self._definitions.once(("own", whole), definition), part.route)

    def _is_secret(self, address: str, path: AttributePath) -> bool:
        entity = self._entities.by_address.get(address)
        hidden = entity.sensitive if entity else ()
        if any(path[: len(secret)] == secret[: len(path)] for secret in hidden if path):
            return True
        return any(isinstance(step, str) and is_secret_name(step) for step in path)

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
            self._subject(address, path)
            for address, entity in self._entities.by_address.items()
            for path in entity.sensitive
        ]
        starts = [subject.start for subject in subjects if subject and subject.start]
        for module, (kind, name) in self._sensitive_names():
            declaration = module.node.config.declarations[kind, name]
            if isinstance(declaration, Output) and declaration.value:
                starts.append(self._start(declaration.value, module, ()))
            else:
                starts += self._definitions.named(module, kind, (name,))
            if isinstance(declaration, Variable) and not declaration.required:
                starts.append(self._start(declaration.block.body.attributes["default"], module, ()))
        found: dict[str, list[tuple[int, int]]] = {}
        for literal in literals_behind(starts, Reader(self._replay, self._definitions, every_branch=True)):
            if type(literal) is Literal and type(literal.value) in (str, int) and literal.value != "":
                quotes = int(literal.span.text.startswith('"') and literal.end - literal.start > 1)
                found.setdefault(literal.file.path, []).append((literal.start + quotes, literal.end - quotes))
        return found
