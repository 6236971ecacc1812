"""Splits a value into the texts that it may be, and finds what each of them is made of."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from policy_gate.errors import GateError
from policy_gate.hcl.syntax import Call, Expression, Literal
from policy_gate.hcl.walk import children
from policy_gate.limits import check_deadline
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.explain.documents import DECODERS
from policy_gate.terraform.explain.reading import Reader, Reading
from policy_gate.terraform.explain.routes import Route, Wildcard, is_hidden, plain, value_at
from policy_gate.terraform.explain.sites import Hop, Outside, Part
from policy_gate.terraform.explain.tracing import LONGEST_ROUTE
from policy_gate.terraform.functions.files import paths
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import is_secret_at
from policy_gate.values.marks import Blank, Cause, Pieces
from policy_gate.values.pieces import is_text
from policy_gate.values.types import BOOL
from policy_gate.values.value import Unknown, Value

# Private characters, for an unknown stretch of a text. Documents still parse with them.
BLANKS = GIVEN, COMPUTED, SECRET = "\ue010", "\ue011", "\ue012"

_ENCODERS = frozenset({"jsonencode", "yamlencode"})
_READING = frozenset({"file", "filebase64", "templatefile"})
_ONE_WAY = frozenset(
    {"length", "keys", "md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512", "bcrypt"}
)
_HOME = Cause("function", "pathexpand()")
# Of the unknown results of functions: those that are drawn or fetched, and those that anyone can guess.
_SECRET_RESULTS = frozenset({"uuid()", "bcrypt()", "pathexpand()", "run_cmd()", "sops_decrypt_file()"})
_PLAIN_RESULTS = frozenset(
    {"timestamp()", "plantimestamp()", "formatdate()", "timeadd()", "abspath()", "basename()", "path.cwd"}
)
# The argument that says how a text is cut or laid out, and is no part of it.
_PATTERN_AT = {
    **dict.fromkeys(("formatdate", "regex", "regexall", "split"), 0),
    **dict.fromkeys(("replace", "timeadd", "trim", "trimprefix", "trimsuffix"), 1),
}


class Supply(NamedTuple):
    """A value from outside the template: given, or computed."""

    hop: Hop
    value: Value

    @property
    def is_secret(self) -> bool:
        definition = self.hop.definition
        names = [*definition.what.split("."), *(turn for turn in self.hop.route if isinstance(turn, str))]
        is_named = any(name.startswith("random_") for name in names) or is_secret_name(names[-1])
        return definition.secret or is_named or is_hidden(self.value)

    @property
    def choices(self) -> list[Value]:
        """The value, or all that an unknown key may pick."""
        return _choices(self.hop.definition.value, self.hop.route)


@dataclass(slots=True)
class Makings:
    written: list[str] = field(default_factory=list)  # literals, and the texts of files
    patterns: set[str] = field(default_factory=set)  # the literals that only say how to cut a text
    supplies: list[Supply] = field(default_factory=list)
    has_unread_file: bool = False
    has_document: bool = False  # a file is read, or a document is encoded or decoded
    is_random: bool = False  # it calls a function such as `uuid`


class Candidate(NamedTuple):
    """What may be the whole value, or one field of the document that it is."""

    source: Part | Hop
    takes_secret: bool
    is_field: bool = False


class MakingsReader(Reader):
    _in_full = True

    def candidates(self, start: Part | Hop, *, takes_secret: bool) -> Iterator[Candidate]:
        """Goes through names, choices and functions of one argument, as far as a text is put together."""
        pending, seen = [Candidate(start, takes_secret)], set[Candidate]()
        while pending:
            if (found := pending.pop()) in seen or len(found.source.route) > LONGEST_ROUTE:
                continue
            check_deadline()
            seen.add(found)
            if (inner := self._within(found)) is None:
                yield found
            else:
                pending += inner

    def _within(self, found: Candidate) -> list[Candidate] | None:
        source = found.source
        if isinstance(source, Hop):
            part = _written_at(source)
            return [found._replace(source=part)] if part else None
        name = function_of(source)
        if name in _ENCODERS and isinstance(call := source.expression, Call) and call.arguments:
            document = Part(call.arguments[0], source.frame)
            if isinstance(value := plain(self.value(document)), dict | tuple):
                return [
                    Candidate(document.at(*route), is_secret, is_field=True)
                    for route, is_secret in fields_of(value, found.takes_secret)
                ]
        reading = Reading()
        sources = self._step(source, "whole", reading)
        if sources.combines or reading.literals or name in DECODERS or (sources.own and not reading.hops):
            return None
        inner: list[Part | Hop] = [*sources.values, *self._hops(reading)]
        return [found._replace(source=each) for each in inner]

    def makings(self, start: Part | Hop) -> Makings:
        found, patterns = Makings(), set[Expression]()
        for source, reading in self.behind(start):
            if isinstance(source, Part) and isinstance(call := source.expression, Call):
                name = function_of(source)
                found.has_document |= name in _ENCODERS or name in DECODERS or name in _READING
                patterns.update(call.arguments[_PATTERN_AT[name] :][:1] if name in _PATTERN_AT else ())
            if isinstance(source, Hop):
                if source.definition.origin != "template":
                    found.supplies.append(Supply(source, self.value(source)))
            elif function_of(source) in _READING:
                self._add_file(source, found)
            elif type(node := source.expression) is Literal and type(node.value) in (str, int):
                found.written.append(str(node.value))
                found.patterns.update([str(node.value)] if node in patterns else ())
            elif reading.impure and type(node) is Call and not node.arguments:
                found.is_random |= f"{function_of(source)}()" not in _PLAIN_RESULTS
        return found

    def behind(self, start: Part | Hop, *, legibly: bool = False) -> Iterator[tuple[Part | Hop, Reading]]:
        """All that flows into the value. With `legibly`, not through a digest, a count or a comparison."""
        pending, seen = [start], set[Part | Hop]()
        while pending:
            if (source := pending.pop()) in seen or len(source.route) > LONGEST_ROUTE:
                continue
            check_deadline()
            seen.add(source)
            reading = Reading()
            if isinstance(source, Hop):
                pending += filter(None, [_written_at(source)])
            elif function_of(source) in DECODERS:  # a trace would skip the call that reads the file
                pending += (Part(each, source.frame) for each in children(source.expression))
            elif not (legibly and self._is_one_way(source)):
                pending += self._step(source, "piece", reading).values
                pending += self._hops(reading)
            yield source, reading

    def _is_one_way(self, part: Part) -> bool:
        value = plain(self.value(part))
        is_answer = value.type is BOOL if type(value) is Unknown else type(value) is bool
        return is_answer or function_of(part) in _ONE_WAY

    def _hops(self, reading: Reading) -> list[Hop]:
        return [hop for hop in reading.hops if not hop.definition.only_counts]

    def _add_file(self, part: Part, found: Makings) -> None:
        call, context = part.expression, part.frame.scope.context
        if not (isinstance(call, Call) and call.arguments and isinstance(context, ModuleInstance | Outside)):
            return
        path = plain(self._replay.value(call.arguments[0], part.frame))
        if type(path) is Unknown:
            found.has_unread_file |= _HOME not in path.causes  # the home folder is the deployer's
        elif isinstance(path, str):
            with suppress(GateError):  # the evaluation has reported it, or `try` has caught it
                found.written.append(paths.read_text(context.snapshot, path))

    def value(self, source: Part | Hop) -> Value:
        if isinstance(source, Hop):
            return value_at(source.definition.value, source.route)
        return value_at(self._replay.value(source.expression, source.frame), source.route)

    def choices(self, part: Part) -> list[Value]:
        return _choices(self._replay.value(part.expression, part.frame), part.route)

    def sketch(self, source: Part | Hop, makings: Makings) -> Value:
        """The value, with `BLANKS` for what is unknown of a text. Unknown if nothing is known of it."""
        value = plain(self.value(source))
        if type(value) is not Unknown:
            return value
        if is_text(value):
            return _filled(value.pieces, makings)
        if isinstance(source, Part) and isinstance(call := source.expression, Call) and call.arguments:
            name = function_of(source)
            text = self.sketch(Part(call.arguments[0], source.frame), makings) if name in DECODERS else None
            if isinstance(text, str):
                with suppress(GateError):
                    decoded = source.frame.scope.context.call(name, [text])
                    return plain(value_at(decoded, source.route)) or value
        return value


def fields_of(value: Value, takes_secret: bool, route: Route = ()) -> Iterator[tuple[Route, bool]]:
    """The route to each scalar of a document, and whether its name is a secret's."""
    value = plain(value)
    if isinstance(value, dict):
        names = {key: item for key in value if isinstance(item := plain(value[key]), str)}
        for key, item in value.items():
            yield from fields_of(item, is_secret_at({key: "", **names}, (key,)), (*route, key))
    elif isinstance(value, tuple):
        for position, item in enumerate(value):
            yield from fields_of(item, takes_secret, (*route, position))
    else:
        yield route, takes_secret


def is_only_given(causes: frozenset[Cause]) -> bool:
    """Whether the unknown waits for nothing but a variable, or something as plain as the date."""
    return all(each.kind in ("variable", "environment") or each.subject in _PLAIN_RESULTS for each in causes)


def _choices(whole: Value, route: Route) -> list[Value]:
    found = [whole]
    for turn in route:
        if isinstance(turn, Wildcard):
            found = [item for each in found for item in _items(plain(each))]
        else:
            found = [value_at(each, (turn,)) for each in found]
    return found


def _items(value: Value) -> Iterable[Value]:
    return value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()


def _written_at(hop: Hop) -> Part | None:
    part = hop.definition.part
    return part.at(*hop.route) if part and hop.definition.origin == "template" else None


def function_of(part: Part) -> str:
    return part.expression.name.removeprefix("core::") if type(part.expression) is Call else ""


def _filled(pieces: Pieces, makings: Makings) -> str:
    return "".join(piece if isinstance(piece, str) else _filling(piece, makings) for piece in pieces)


def _filling(blank: Blank, makings: Makings) -> str:
    if blank.kind == "base64":
        return _filled(blank.encoded, makings)
    secrets = (plain(each.value) for each in makings.supplies if each.is_secret)
    functions = {cause.subject for cause in blank.causes if cause.kind == "function"}
    is_fetched = functions & _SECRET_RESULTS or (functions and makings.has_unread_file)
    if is_fetched or any(type(each) is Unknown and each.causes & blank.causes for each in secrets):
        mark = SECRET
    else:
        mark = GIVEN if is_only_given(blank.causes) else COMPUTED
    return json.dumps(mark, ensure_ascii=False) if blank.kind == "json" else mark
