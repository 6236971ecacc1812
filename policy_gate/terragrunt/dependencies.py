"""The outputs of a dependency: that unit's own where they can be worked out, and never the mocks."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import InputError
from policy_gate.model.stack import AttributePath, Stack, ValueOrigin
from policy_gate.terraform.explain.ingredients import contents, counted
from policy_gate.terraform.explain.routes import EVERY, Route, is_hidden, plain
from policy_gate.terraform.explain.sites import FAILED, Definition, Hop
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terragrunt.written import Section
from policy_gate.values.deep import causes_in, type_of
from policy_gate.values.marks import Blank, Cause, Pieces
from policy_gate.values.value import (
    ListValue,
    MapValue,
    OpenObject,
    Presence,
    SetValue,
    Unknown,
    Value,
    is_null,
)


class Evaluated(NamedTuple):
    """The unit that a dependency names."""

    stacks: Sequence[Stack] = ()  # one for each set of values that it may be deployed with
    doubt: str = "it was not read"  # why its outputs are not taken, or "" if they are
    files: Mapping[str, bytes] = {}  # all that it reads
    is_whole: bool = True  # if not, only the files say what its outputs rest on


class DependencyOutputs:
    def __init__(self, name: str, section: Section, evaluate: Callable[[], Evaluated]) -> None:
        self._what, self._section, self._evaluate = f"dependency.{name}.outputs", section, evaluate
        self._definitions: dict[object, Definition] = {}

    @cached_property
    def _unit(self) -> Evaluated:
        """Terragrunt gives the mocks for a dependency that is turned off, so its outputs are not used."""
        enabled, skipped = self._argument("enabled", True), self._argument("skip_outputs", False)
        if enabled in (True, "true") and skipped in (False, "false"):
            return self._evaluate()
        if enabled not in (False, "false") and skipped not in (True, "true"):
            with suppress(TemplateError, InputError):
                return self._evaluate()._replace(doubt="it may be turned off")
        return Evaluated()

    def _argument(self, name: str, default: Value) -> Value:
        return plain(written.value) if (written := self._section.get(name)) else default

    @property
    def _stack(self) -> Stack | None:
        return None if self._unit.doubt else self._unit.stacks[0]

    @cached_property
    def value(self) -> Value:
        stack, mocks = self._stack, self._mocks()
        strategies = self._strategies()
        # A state holds no null output. For a unit with none at all, Terragrunt takes the mocks.
        real = {name: value for name, value in stack.outputs.items() if not is_null(value)} if stack else {}
        if stack is None or (mocks and not real) or (strategies and not all(map(_has_known_keys, mocks))):
            causes = frozenset({Cause("dependency", self._what)})
            return Unknown(causes, not_null=True, presence=Presence.SUPPLIED)
        outputs = {
            name: self._passed(name, value, stack, is_secret_name(name)) for name, value in real.items()
        }
        for mock in mocks:
            for name, item in mock.items() if isinstance(mock, dict) else ():
                unknown = Unknown(self._causes(name, "dependency"))
                if name not in outputs:
                    outputs[name] = unknown
                elif any(each != "shallow" for each in strategies):
                    outputs[name] = _under_mock(outputs[name], plain(item), unknown)
        if strategies or outputs.keys() == real.keys():
            return outputs
        unlisted = Unknown(frozenset({Cause("dependency", self._what)}))  # a mock's own key may be missing
        return OpenObject(outputs, lambda _: unlisted, unlisted.causes)

    def _strategies(self) -> list[Value]:
        """By which mocks may be merged in. An included block's holds even if the unit's names another."""
        named, older = (
            [plain(each.value) for each in self._section.every(name) if not is_null(each.value)]
            for name in ("mock_outputs_merge_strategy_with_state", "mock_outputs_merge_with_state")
        )
        named += ["shallow" for each in older if each is not False]
        return [each for each in named if each != "no_merge"]

    def _mocks(self) -> list[Value]:
        mocks: list[Value] = []
        for written in self._section.every("mock_outputs"):
            try:
                mocks += [] if is_null(written.value) else [plain(written.value)]
            except (TemplateError, InputError):
                mocks.append(FAILED)
        return mocks

    def _causes(self, name: str, kind: str) -> frozenset[Cause]:
        return frozenset({Cause("computed" if kind == "computed" else "dependency", f"{self._what}.{name}")})

    def _passed(self, name: str, marked: Value, stack: Stack, is_secret: bool) -> Value:
        """A secret stays in its own unit, and nothing names that unit's resources."""
        value, is_secret = plain(marked), is_secret or is_hidden(marked)
        if type(value) is Unknown:
            is_computed = all(cause.kind == "computed" for cause in value.causes)
            causes = self._causes(name, "computed" if is_computed else "dependency")
            is_shown = not is_secret and all(type(each) is Blank for each in value.pieces)
            return replace(
                value, causes=causes, prefix="", pieces=_renamed(value.pieces, causes) if is_shown else ()
            )
        if type(value) is OpenObject:
            known = {
                key: self._passed(name, item, stack, is_secret or is_secret_name(key))
                for key, item in value.items()
            }
            absent = value.absent
            return OpenObject(
                known,
                lambda key: self._passed(name, absent(key), stack, is_secret),
                self._causes(name, "computed"),
            )
        if isinstance(value, dict):
            items = {
                key: self._passed(name, item, stack, is_secret or is_secret_name(key))
                for key, item in value.items()
            }
            return MapValue(items, value.element_type) if type(value) is MapValue else items
        if isinstance(value, tuple):
            parts = tuple(self._passed(name, item, stack, is_secret) for item in value)
            return (
                type(value)(parts, value.element_type) if isinstance(value, ListValue | SetValue) else parts
            )
        is_plain = is_null(value) or type(value) is bool
        if not is_plain and (is_secret or (type(value) is str and stack.masker.mask(value) != value)):
            presence = Presence.NOT_NULL if value == "" else Presence.SUPPLIED
            return Unknown(self._causes(name, "dependency"), type_of(value), not_null=True, presence=presence)
        return value

    def hops(self, route: Route) -> list[Hop]:
        """To the `dependency` block, and from there through the other unit."""
        if "value" not in vars(self):
            return []
        name = route[0] if route and isinstance(route[0], str) else None
        what = f"{self._what}.{name}" if name else self._what
        steps = [(what, self._section.span)]
        if name and self._stack and isinstance(self.value, dict) and not causes_in(self.value.get(name)):
            explainer, address = self._stack.explainer, f"output.{name}"
            path = ("value", *(turn for turn in route[1:] if isinstance(turn, str | int)))
            place = explainer.place(address, path)
            steps += [(address, place.attribute or place.block)] if place else []
            steps += [(step.what, step.span) for step in explainer.trace(address, path) if step.span]
        own = Definition(*steps[0], self.value, origin="deployment", also_from=partial(self._made, name))
        own.made_as = self._origin
        return [
            Hop(self._definitions.setdefault(step, own), route)
            if step is steps[0]
            else Hop(self._definitions.setdefault(step, Definition(*step, None, secret=True)), ())
            for step in steps
        ]

    def _origin(self, route: Route) -> ValueOrigin:
        """A secret's text stays in its own unit, so only that unit can say whether it is written."""
        found = set[ValueOrigin]()
        for stack in () if self._unit.doubt else self._unit.stacks:
            for path in _texts_on(dict(stack.outputs), route):
                found.add(stack.explainer.origin(f"output.{path[0]}", ("value", *path[1:])))
        return "template" if "template" in found else "unknown" if "unknown" in found else "deployment"

    def _made(self, name: str | None) -> list[Hop]:
        """So that an edit to the block, or in the other unit, counts as an edit of what is unknown here."""
        hops = []
        for argument in sorted(self._section.arguments):
            for written in self._section.every(argument):
                route: Route = ()
                if argument == "mock_outputs" and name and _has_known_keys(mock := plain(written.evaluated)):
                    if not (isinstance(mock, dict) and name in mock):
                        continue
                    route = (name,)
                hops += [counted(argument), written.hop(route)]
        for stack in self._unit.stacks:
            hops += self._outputs_made(stack, name)
        if not self._unit.is_whole:  # nothing has said which parts of them are secrets
            hops += contents(self._unit.files, is_secret=True)
        return hops

    def _outputs_made(self, stack: Stack, name: str | None) -> list[Hop]:
        recipe, hops = stack.explainer.recipes({}), []
        for each in sorted(stack.outputs) if name is None else {name} & stack.outputs.keys():
            output = stack.entities.get(f"output.{each}")
            if output is None:
                continue
            holes = sorted(output.holes, key=lambda hole: str(hole.path))
            recipes = [recipe(output.address, hole.path) for hole in holes]
            full = [[one.full for one in recipes], output.values.get("value")]
            hops += [
                counted(
                    {each: _known_part(self._passed(each, stack.outputs[each], stack, is_secret_name(each)))}
                ),
                counted(tuple(one.public + "".join(sorted(one.guards.splitlines())) for one in recipes)),
                counted(json.dumps(full, sort_keys=True), is_secret=True),
            ]
        return hops


def _texts_on(marked: Value, route: Route) -> Iterator[AttributePath]:
    """The path of each text or unknown that the route may lead to."""
    value = plain(marked)
    if isinstance(value, dict | tuple):
        items: Iterable[tuple[str | int, Value]] = (
            value.items() if isinstance(value, dict) else enumerate(value)
        )
        for key, item in items:
            if not route or route[0] is EVERY or str(route[0]) == str(key):
                yield from ((key, *path) for path in _texts_on(item, route[1:]))
    elif type(value) is Unknown or (type(value) is str and value):
        yield ()


def _has_known_keys(value: Value) -> bool:
    return isinstance(value, dict) and type(value) is not OpenObject


def _under_mock(real: Value, mock: Value, unknown: Unknown) -> Value:
    """In a deep merge, a mock fills in the keys of maps at any depth, and may replace what is empty."""
    if isinstance(real, dict) and isinstance(mock, dict) and _has_known_keys(mock):
        items = {**real, **{key: _under_mock(real.get(key), plain(mock[key]), unknown) for key in mock}}
        return OpenObject(items, real.absent, real.causes) if type(real) is OpenObject else items
    if type(real) is Unknown:
        return Unknown(real.causes | unknown.causes)
    return unknown if is_null(real) or not real or isinstance(real, dict) else real


def _known_part(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _known_part(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return tuple(map(_known_part, value))
    return "(unknown)" if type(value) is Unknown else value


def _renamed(pieces: Pieces, causes: frozenset[Cause]) -> Pieces:
    return tuple(
        Blank("text" if each.kind == "base64" else each.kind, causes)
        for each in pieces
        if isinstance(each, Blank)
    )
