"""The outputs of a dependency: that unit's own where they can be worked out, and never the mocks."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import InputError
from policy_gate.model.stack import Stack
from policy_gate.terraform.explain.routes import Route, is_hidden, plain
from policy_gate.terraform.explain.sites import Definition, Hop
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


class DependencyOutputs:
    def __init__(self, name: str, section: Section, evaluate: Callable[[], Stack | None]) -> None:
        """`evaluate` gives None if the unit's outputs cannot be worked out."""
        self._what, self._section, self._evaluate = f"dependency.{name}.outputs", section, evaluate
        self._definitions: dict[object, Definition] = {}

    @cached_property
    def _stack(self) -> Stack | None:
        """Terragrunt gives the mocks for a dependency that is turned off, so its outputs are not used."""
        enabled, skipped = (self._section.get(name) for name in ("enabled", "skip_outputs"))
        if (enabled and plain(enabled.value) not in (True, "true")) or (
            skipped and plain(skipped.value) not in (False, "false")
        ):
            return None
        return self._evaluate()

    @cached_property
    def value(self) -> Value:
        stack = self._stack
        # For a unit with no outputs at all, Terragrunt takes the mocks.
        if stack is None or (
            all(map(is_null, stack.outputs.values())) and "mock_outputs" in self._section.arguments
        ):
            causes = frozenset({Cause("dependency", self._what)})
            return Unknown(causes, not_null=True, presence=Presence.SUPPLIED)
        # A state holds no null output, and a mock may stand in for what it lacks.
        outputs = {name: Unknown(self._causes(name, "dependency")) for name in self._mocked()}
        return outputs | {
            name: self._passed(name, value, stack, is_secret_name(name))
            for name, value in stack.outputs.items()
            if not is_null(value)
        }

    def _mocked(self) -> list[str]:
        with suppress(TemplateError, InputError):
            return list(mocks.members()) if (mocks := self._section.get("mock_outputs")) else []
        return []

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
        return [
            Hop(self._definitions.setdefault(step, own), route)
            if step is steps[0]
            else Hop(self._definitions.setdefault(step, Definition(*step, None, secret=True)), ())
            for step in steps
        ]

    def _made(self, name: str | None) -> list[Hop]:
        """So that an edit to the block, or in the other unit, counts as an edit of what is unknown here."""
        stack = self._stack
        arguments = ["config_path"] if stack else ["config_path", "mock_outputs"]
        hops = [written.hop(()) for each in arguments if (written := self._section.get(each))]
        if stack:
            recipe = stack.explainer.recipes({})
            outputs = [
                one
                for one in stack.entities.values()
                if one.section == "outputs" and name in (None, one.name)
            ]
            recipes = [recipe(one.address, hole.path) for one in outputs for hole in one.holes]
            public = " ".join(each.public for each in recipes)
            full = json.dumps([[each.full for each in recipes], [one.values.get("value") for one in outputs]])
            hops.append(Hop(Definition(self._what, None, public), ()))
            hops.append(Hop(Definition(self._what, None, full, secret=True), ()))
        return hops


def _renamed(pieces: Pieces, causes: frozenset[Cause]) -> Pieces:
    return tuple(
        Blank("text" if each.kind == "base64" else each.kind, causes)
        for each in pieces
        if isinstance(each, Blank)
    )
