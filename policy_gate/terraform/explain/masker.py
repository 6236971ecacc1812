"""Hides a template's secrets, and the literals in its source that flow into them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from policy_gate.diagnostics import FailedConditionError, ParseError, TemplateError
from policy_gate.errors import GateError
from policy_gate.hcl.syntax import Literal
from policy_gate.model.stack import MASK, AttributePath, Entity, Hole, Json
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.evaluation.entities import Entities, all_modules
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import is_hidden
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import readings_behind
from policy_gate.terraform.export import export
from policy_gate.terraform.loading.declarations import Key, Output, Variable
from policy_gate.terraform.loading.variables import RootVariables
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import Secrets, is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets, secret_paths
from policy_gate.terraform.secrets.quoting import quoted_value, without_hidden_names
from policy_gate.terraform.secrets.search import Stretch, merged, within
from policy_gate.terraform.secrets.source import is_reference
from policy_gate.values.deep import survey
from policy_gate.values.pieces import FILLINGS, as_sent
from policy_gate.values.value import Value

_SHORTEST_LOCAL_SECRET = 8  # a shorter text under such a name is often a label, which other texts hold too
_MERE_WORD = re.compile(r"[a-z]{1,11}")


class TemplateMasker:
    def __init__(
        self,
        root: ModuleInstance | None,
        entities: Entities,
        variables: RootVariables,
        subjects: Subjects,
        problems: Problems,
    ) -> None:
        self._root, self._entities, self._variables, self._subjects = root, entities, variables, subjects
        self._problems = problems
        self._found_secrets = Secrets(entities.by_address)
        self._spans: dict[SourceFile, list[Span]] = {}
        self._other_starts: list[Hop] = []

    def mask(self, text: str) -> str:
        return self._secrets.mask(text)

    def texts(self) -> set[str]:
        return self._secrets.texts()

    def add(self, value: str) -> None:
        self._found_secrets.add(value)
        self._spans.clear()

    def masked_problems(self) -> tuple[list[GateError], list[GateError]]:
        """The errors and the warnings. What they quote within a secret is a secret, also to the cache."""
        errors, warnings = self._problems.errors, self._problems.warnings
        quoted = {problem: self._quoted_in_secret(problem) for problem in (*errors, *warnings)}
        self.hide_whole(filter(None, map(quoted.get, errors)))
        self.hide_unless_words(quoted[warning] for warning in warnings if quoted[warning])
        if any(quoted.values()):
            self._spans.clear()
        masked = {problem: self._masked(problem, value) for problem, value in quoted.items()}
        return [masked[error] for error in errors], [masked[warning] for warning in warnings]

    def _masked(self, error: GateError, quoted: str) -> GateError:
        if quoted:
            error = error.replaced(message=error.message.replace(f'"{quoted}"', f'"{MASK}"'))
        if isinstance(error, TemplateError) and error.span:
            file = error.span.file
            hidden = within(self.secret_spans(file), error.span)
            error = without_hidden_names(error, [Span(file, *stretch) for stretch in hidden])
        return error.replaced(message=self.mask(error.message))

    def _quoted_in_secret(self, error: GateError) -> str:
        places = self._places(error)
        if isinstance(error, ParseError | FailedConditionError) or not any(map(self._is_hidden, places)):
            return ""
        return quoted_value(error.message, places[0])

    def _places(self, error: GateError) -> list[Span]:
        """Its own may lie in a file that the expression renders."""
        return [span for span in (getattr(error, "span", None), self._problems.arose_in.get(error)) if span]

    def _is_hidden(self, span: Span) -> bool:
        quotes = _quotes(span)
        inner = Span(span.file, span.start + quotes, span.end - quotes)
        return within(self.secret_spans(span.file), inner) == [(inner.start, inner.end)]

    def hide(
        self, values: dict[str, Json], sensitive: Sequence[AttributePath] = (), holes: Sequence[Hole] = ()
    ) -> None:
        """Mask the secrets among values that no entity holds."""
        self._found_secrets.add_among(values, sensitive, holes)

    def hide_whole(self, values: Iterable[Value]) -> None:
        for value in values:
            with suppress(GateError):
                survey(value)
                self._found_secrets.add(value)

    def hide_unless_words(self, texts: Iterable[str]) -> None:
        """Masking a stand-in such as `test` in other texts would change the fingerprints made from them."""
        self.hide_whole(text for text in sorted(texts) if not _MERE_WORD.fullmatch(text))

    def hide_behind(self, starts: Iterable[Hop]) -> None:
        """The literals that flow into secrets which no entity holds."""
        self._other_starts += starts

    def hide_credentials(self, addresses: Iterable[str]) -> None:
        for address in sorted(addresses):
            self._found_secrets.add_address(address)

    def secret_spans(self, file: SourceFile) -> list[Span]:
        if file not in self._spans:
            found = [(span.start, span.end) for span in self._secrets.secret_spans(file)]
            found += self._hidden_in_source.get(file.path, [])
            self._spans[file] = [Span(file, start, end) for start, end in merged(found)]
        return self._spans[file]

    @cached_property
    def _secrets(self) -> Secrets:
        values = [
            given.value for name, given in self._variables.given.items() if self._variables.is_secret(name)
        ]
        values += [value for name, value in self._variables.overridden if self._variables.is_secret(name)]
        values += [module.values[key] for module, key in self._sensitive_names()]
        self.hide_whole([*values, *self._secrets_in_locals()])
        return self._found_secrets

    def _secrets_in_locals(self) -> Iterator[str]:
        """No entity need hold them, and a message or a trace may still quote them."""
        modules = all_modules(self._root) if self._root else ()
        distinct = {(key[1], id(value)): value for each in modules for key, value in each.values.items()}
        harmless: set[str] = set()
        for (name, _), value in distinct.items():
            with suppress(GateError):
                survey(value)
                values, _, marked, _ = export({name: value})
                for path in (*marked, *secret_paths(values, harmless)):
                    if isinstance(text := value_at(values, path), str):
                        inner = embedded_secrets(text) or [text]
                        yield from (each for each in inner if len(each) >= _SHORTEST_LOCAL_SECRET)

    def _sensitive_names(self) -> Iterator[tuple[ModuleInstance, Key]]:
        """The variables, locals and outputs, of any module, that are sensitive as a whole."""
        for module in all_modules(self._root) if self._root else ():
            for key, value in module.values.items():
                if is_hidden(value):
                    yield module, key

    @cached_property
    def _hidden_in_source(self) -> dict[str, list[Stretch]]:
        """By file, what is hidden for where its value goes, and not for the name beside it."""
        found: dict[str, list[Stretch]] = defaultdict(list)
        withheld = (span for span in self._problems.withheld if not is_reference(span.text))
        for span in (*withheld, *self._behind_secrets()):
            quotes = _quotes(span)
            found[span.file.path].append((span.start + quotes, span.end - quotes))
        return found

    def _behind_secrets(self) -> Iterator[Span]:
        """What flows into a secret, or would with other variables: literals, and whatever is in error."""
        problems = (*self._problems.errors, *self._problems.warnings)
        faults = [span for problem in problems for span in self._places(problem)[:1]]
        reader = Reader(self._subjects.replay, self._subjects.definitions, every_branch=True)
        written: dict[Span, None] = {}
        for hop, reading in readings_behind(self._secret_starts(), reader):
            for literal in reading.literals:
                if type(literal) is Literal and type(literal.value) in (str, int) and literal.value != "":
                    yield literal.span
            if faults and hop.definition.part:
                written[hop.definition.part.expression.span] = None
        yield from (fault for fault in _inside(faults, written) if not is_reference(fault.text))

    def _secret_starts(self) -> list[Hop]:
        subjects = [
            self._subjects.find(address, path)
            for address, entity in self._entities.by_address.items()
            for path in (*entity.sensitive, *_secrets_without_value(entity))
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
        return starts + self._other_starts


def _quotes(span: Span) -> int:
    return int(span.end - span.start > 1 and span.text[0] == span.text[-1] == '"')


def _secrets_without_value(entity: Entity) -> Iterator[AttributePath]:
    """Secrets that are not in `entity.sensitive`: those in error, and a script's that are still unknown."""
    for hole in entity.holes:
        is_secret = any(isinstance(step, str) and is_secret_name(step) for step in hole.path)
        has_failed = is_secret and any(cause.kind == "error" for cause in hole.causes)
        if has_failed or not set(FILLINGS).isdisjoint(embedded_secrets(as_sent(hole.pieces))):
            yield hole.path


def _inside(spans: Iterable[Span], others: Iterable[Span]) -> Iterator[Span]:
    """Those of `spans` that lie wholly in one of `others`."""
    stretches: dict[SourceFile, list[Stretch]] = defaultdict(list)
    for file, start, end in others:
        stretches[file].append((start, end))
    outer = {file: [Span(file, *each) for each in merged(found)] for file, found in stretches.items()}
    return (span for span in spans if within(outer.get(span.file, []), span) == [(span.start, span.end)])
