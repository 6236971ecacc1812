"""Joins the readings of definitions into traces. Each is worked out once, and without recursion."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from policy_gate.hcl.syntax import GetAttribute
from policy_gate.model.stack import Step, ValueOrigin
from policy_gate.source import Span
from policy_gate.terraform.explain.reading import Reader, Reading
from policy_gate.terraform.explain.routes import is_hidden, plain, value_at
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import embedded_secrets
from policy_gate.values.value import OpenObject, Unknown, Value

_FIRST_STEPS, _LAST_STEPS = 16, 8  # what is kept of a longer trace
_LONGEST_VALUE = 60
_LONGEST_LIST = 6
LONGEST_ROUTE = 200  # in a cycle, which has been reported, a route can grow at each turn
_STRONGEST_FIRST: tuple[ValueOrigin, ...] = ("deployment", "computed", "template")


class Hopped(NamedTuple):
    """A step before its value is put into words."""

    what: str
    span: Span | None
    hop: Hop | None  # None if its value is not to be shown


class Trace(NamedTuple):
    steps: tuple[Hopped, ...]
    origin: ValueOrigin  # "template" only if nothing else takes part
    missing: bool  # it ends at something unknown


class Tracer:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._outcomes: dict[Hop, Trace] = {}

    def outcome(self, start: Hop) -> Trace:
        path: dict[Hop, tuple[Reading, Iterator[Hop]]] = {}
        waiting = None if start in self._outcomes else start
        while waiting or path:
            if waiting:
                reading = _read(self._reader, waiting)
                path[waiting] = reading, iter([*reading.hops, *reading.selectors])
            hop = next(reversed(path))
            reading, needed = path[hop]
            waiting = next((item for item in needed if item not in self._outcomes and item not in path), None)
            if waiting is None:
                path.popitem()
                self._outcomes[hop] = self._join(hop, reading)
        return self._outcomes[start]

    def _join(self, hop: Hop, reading: Reading) -> Trace:
        definition = hop.definition
        sources = [self._outcomes[item] for item in reading.hops if item in self._outcomes]
        selectors = [self._outcomes[item] for item in reading.selectors if item in self._outcomes]
        origins = {definition.origin, *(source.origin for source in sources)}
        if reading.impure:
            origins.add("computed")
        marked = value_at(definition.value, hop.route)
        value = plain(marked)
        # A name that is unknown does not matter if the value came out known all the same.
        may_be_unknown = type(value) not in (str, int, bool)
        missing = [item for item in (*sources, *selectors) if item.missing and may_be_unknown]
        ends_unknown = type(value) in (Unknown, OpenObject) and (definition.part is None or reading.impure)
        span = next(iter(reading.ends)).span if len(reading.ends) == 1 else definition.span
        steps = [Hopped(definition.what, span, hop)] if definition.what else []
        for outcome in missing or sources or selectors:
            steps += outcome.steps
        steps = list({step[:2]: step for step in steps}.values())
        if len(steps) > _FIRST_STEPS + _LAST_STEPS:
            del steps[_FIRST_STEPS:-_LAST_STEPS]
        secret_key = any(isinstance(turn, str) and is_secret_name(turn) for turn in hop.route)
        written = definition.part and definition.part.expression
        secret_key |= type(written) is GetAttribute and is_secret_name(written.name)
        if definition.secret or is_hidden(marked) or secret_key:
            steps = [step._replace(hop=None) for step in steps]
        origin = next(kind for kind in _STRONGEST_FIRST if kind in origins)
        return Trace(tuple(steps), origin, bool(missing) or ends_unknown)


def _read(reader: Reader, hop: Hop) -> Reading:
    part = hop.definition.part
    return reader.read(part.at(*hop.route)) if part and len(hop.route) < LONGEST_ROUTE else Reading()


def readings_behind(starts: Iterable[Hop], reader: Reader) -> Iterator[tuple[Hop, Reading]]:
    pending = list(starts)
    seen = set(pending)
    while pending:
        reading = _read(reader, last := pending.pop())
        yield last, reading
        pending += [hop for hop in reading.hops if hop not in seen]
        seen.update(reading.hops)


def as_step(step: Hopped, mask: Callable[[str], str]) -> Step:
    value = value_at(step.hop.definition.value, step.hop.route) if step.hop else None
    is_absent = value is None and step.hop is not None and bool(step.hop.route)
    if step.hop is None or is_absent or not _is_brief(value):
        return Step(step.what, step.span)
    text = mask(as_hcl(value))
    return Step(
        step.what, step.span, text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."
    )


def _is_brief(value: Value) -> bool:
    """A known scalar or a few of them. An object or a document could hold a secret among its parts."""
    listed = plain(value)
    items = [value, *listed] if isinstance(listed, tuple) and len(listed) <= _LONGEST_LIST else [value]
    if any(map(is_hidden, items)):
        return False
    scalars = items[1:] if len(items) > 1 or listed == () else items
    return all(map(_is_scalar, map(plain, scalars)))


def _is_scalar(value: Value) -> bool:
    if isinstance(value, str):
        return "\n" not in value.strip() and not embedded_secrets(value)
    return not isinstance(value, tuple | dict | Unknown)
