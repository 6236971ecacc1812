"""The secrets that a template writes into a backend or `cloud` block."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policy_gate.hcl.syntax import Body, Call
from policy_gate.limits import check_deadline
from policy_gate.model.stack import AttributePath, BackendSecret
from policy_gate.model.variables import VARIABLE_SUFFIXES
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.evaluation.settings import evaluated, state_blocks
from policy_gate.terraform.explain import routes
from policy_gate.terraform.explain.reading import Reader, Reading
from policy_gate.terraform.explain.sites import Hop, Outside, Part
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import readings_behind
from policy_gate.terraform.export import export
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets, secret_paths
from policy_gate.values.pieces import FILLINGS, as_sent, pieces_of
from policy_gate.values.value import Unknown

# Each gives one of its arguments, or an item of one, in a form that hides nothing.
_HANDING_ON = frozenset(
    {
        "try",
        "coalesce",
        "lookup",
        "sensitive",
        "nonsensitive",
        "tostring",
        "base64decode",
        "trimspace",
        "chomp",
    }
)
_LONGEST_ROUTE = 200  # in a cycle, which has been reported, a route can grow at each turn


class Exposed(NamedTuple):
    secrets: dict[AttributePath, BackendSecret]
    starts: list[Hop]  # of their arguments, behind which the literals must be hidden
    texts: set[str]  # written or given


class BackendSecrets(Reader):
    """`given` are the variables' values, as HCL."""

    def __init__(self, subjects: Subjects, sources: Iterable[SourceFile], given: Iterable[str]) -> None:
        super().__init__(subjects.replay, subjects.definitions, every_branch=True)
        self._subjects, self._as_chosen = subjects, Reader(subjects.replay, subjects.definitions)
        self._templates = [file.text for file in sources if not file.path.endswith(VARIABLE_SUFFIXES)]
        self._given = list(given)

    def find(self, root: ModuleInstance) -> Exposed:
        """One that an override file replaces is as exposed as any."""
        found = Exposed({}, [], set())

        def add(path: AttributePath, place: Span, texts: Iterable[str]) -> None:
            earlier = found.secrets.get(path, BackendSecret(place, frozenset()))
            found.secrets[path] = earlier._replace(texts=earlier.texts.union(texts))
            found.texts.update(found.secrets[path].texts)

        for block in state_blocks(root.node.config):
            name, values = (block.type, *block.labels), export(evaluated(block, root.scope)).values
            for path in secret_paths(values, set()):
                text, attribute = value_at(values, path), block.body.attributes.get(str(path[0]))
                place = attribute.value.span if attribute else block.header
                secrets = _secrets_in(text, path) if isinstance(text, str) else []
                found.texts.update(secrets)
                if texts := self._quoted(secrets, place):
                    add((*name, *path), place, texts)
            for path, start in self._arguments(block.body, root, ()):
                assert start.definition.part
                part = start.definition.part.at(*start.route)
                if texts := list(self._written(part, path)):
                    add((*name, *path), part.expression.span, texts)
                    found.starts.append(start)
        return found

    def _arguments(
        self, body: Body, root: ModuleInstance, above: AttributePath
    ) -> Iterator[tuple[AttributePath, Hop]]:
        """Those of nested blocks too, and the attributes of an object one by one."""
        for name, attribute in body.attributes.items():
            start = self._subjects.start(attribute, root, ())
            value = routes.plain(start.definition.value)
            for route in [(key,) for key in value] if isinstance(value, dict) else [()]:
                yield (*above, name, *route), start._replace(route=route)
        for block in body.blocks:
            yield from self._arguments(block.body, root, (*above, block.type, 0))

    def _written(self, start: Part, path: AttributePath) -> Iterator[str]:
        for part in self._alternatives(start):
            value = routes.plain(routes.value_at(self._replay.value(*part[:2]), part.route))
            if not isinstance(value, str | Unknown):
                continue
            text = as_sent(pieces_of(value))
            if type(value) is Unknown or not self._is_made_of_literals(part):
                inner = [each for each in embedded_secrets(text) if each not in FILLINGS]
                yield from self._quoted(inner, part.expression.span)
            elif text:
                yield from _secrets_in(text, path)

    def _alternatives(self, start: Part) -> Iterator[Part]:
        """What may be the whole value. A fallback is exposed even where it is not chosen."""
        pending, seen = [start], set[Part]()
        while pending:
            if (part := pending.pop()) in seen or len(part.route) > _LONGEST_ROUTE:
                continue
            check_deadline()
            seen.add(part)
            yield part
            node, reading = part.expression, Reading()
            sources = self._step(part, "whole", reading)
            pending += filter(None, map(_text_behind, reading.hops))
            if type(node) is not Call:
                pending += () if sources.combines else sources.values
            elif node.name == "get_env":
                pending += (Part(default, part.frame) for default in node.arguments[1:])
            elif any(each.route for each in sources.values) or (
                node.name.removeprefix("core::") in _HANDING_ON and not part.route
            ):
                pending += sources.values

    def _is_made_of_literals(self, part: Part) -> bool:
        first = self._as_chosen.read(part)
        behind = dict(readings_behind(first.hops, self._as_chosen))
        readings = [first, *behind.values()]
        calls = (end.name for each in readings for end in each.ends if type(end) is Call)
        return all(map(_text_behind, behind)) and not any("file" in name for name in calls)

    def _quoted(self, secrets: Iterable[str], place: Span) -> list[str]:
        """Those that stand in the argument, or else in a template if no given variable could hold them."""

        def is_quoted(secret: str) -> bool:
            spelt = as_hcl(secret)[1:-1]
            texts = [place.text] if any(spelt in text for text in self._given) else self._templates
            return any(secret in text or spelt in text for text in texts)

        return list(filter(is_quoted, secrets))


def _text_behind(hop: Hop) -> Part | None:
    """The expression that a name leads to, if a template or a Terragrunt file holds it."""
    part = hop.definition.part
    if part is None or part.expression.file.path.endswith(VARIABLE_SUFFIXES):
        return None
    is_written = hop.definition.origin == "template" or isinstance(part.frame.scope.context, Outside)
    return part.at(*hop.route) if is_written else None


def _secrets_in(text: str, path: AttributePath) -> list[str]:
    name = str(path[-1])
    is_whole = is_secret_name(name) and name != "credentials"  # that may name a file
    return [text] if is_whole else embedded_secrets(text)
