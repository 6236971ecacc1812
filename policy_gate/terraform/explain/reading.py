"""Follows a route through one definition's expression, to the literals and names where it ends."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from policy_gate.hcl import syntax
from policy_gate.hcl.syntax import Expression
from policy_gate.hcl.walk import children
from policy_gate.terraform.evaluation.instances import ModuleInstance
from policy_gate.terraform.explain.arguments import ArgumentSources, CallReader
from policy_gate.terraform.explain.definitions import Definitions
from policy_gate.terraform.explain.routes import EVERY, KEY, Route, Turn, Wildcard, plain, turn_for
from policy_gate.terraform.explain.sites import Frame, GeneratingFile, Hop, Iteration, Outside, Part, Replay
from policy_gate.values.value import Unknown

_SPLAT_ITEM = "*"  # no name can be spelt so
_Role: TypeAlias = Literal["whole", "piece", "selector"]  # what a part is to the value that is read


@dataclass(slots=True)
class Reading:
    hops: dict[Hop, None] = field(default_factory=dict)  # where the value comes from
    selectors: dict[Hop, None] = field(default_factory=dict)  # what chose it
    literals: list[Expression] = field(default_factory=list)
    ends: dict[Expression, None] = field(default_factory=dict)  # the literals, and the names behind `hops`
    # What may be the whole value, as `"x"` is in `coalesce(var.a, "x")` and is not in `"${var.a}x"`.
    whole_hops: set[Hop] = field(default_factory=set)
    impure: bool = False  # it calls a function whose result a plan does not know


class Reader:
    """With `every_branch`, whatever other variables could select counts as selected."""

    _in_full = False  # see `Definitions.named`

    def __init__(self, replay: Replay, definitions: Definitions, *, every_branch: bool = False) -> None:
        self._replay = replay
        self._definitions = definitions
        self._every_branch = every_branch
        self._calls = CallReader(replay, every_branch)
        self._keys: dict[tuple[syntax.ObjectOf, Frame], dict[Turn, list[int]]] = {}

    def read(self, start: Part) -> Reading:
        reading = Reading()
        seen: set[tuple[Part, _Role]] = set()
        pending: list[tuple[Part, _Role]] = [(start, "whole")]
        while pending:
            entry = pending.pop()
            if entry in seen:
                continue
            seen.add(entry)
            part, role = entry
            sources = self._step(part, role, reading)
            if sources.own and role != "selector":
                reading.ends[part.expression] = None
            pending += [(selector, "selector") for selector in reversed(sources.selectors)]
            inner: _Role = "piece" if role == "whole" and sources.combines else role
            pending += [(value, inner) for value in reversed(sources.values)]
        return reading

    def _step(self, part: Part, role: _Role, reading: Reading) -> ArgumentSources:
        node, frame, route = part
        selecting = role == "selector"
        match node:
            case syntax.Literal():
                return _literal(node, role, reading)
            case syntax.Name() | syntax.SplatItem() | syntax.GetAttribute() | syntax.Index():
                hops: dict[Hop, None] = {}
                sources = self._traversal(part, hops)
                (reading.selectors if selecting else reading.hops).update(hops)
                reading.whole_hops.update(hops if role == "whole" else ())
                return sources
            case syntax.Parentheses():
                return ArgumentSources([Part(node.inner, frame, route)])
            case syntax.Conditional():
                return self._conditional(node, frame, route)
            case syntax.ObjectOf():
                return self._object(node, frame, route)
            case syntax.TupleOf():
                return _tuple(node, frame, route)
            case syntax.For():
                return self._loop(node, frame, route)
            case syntax.Splat():
                return self._splat(node, frame, route)
            case syntax.Call():
                return self._call(node, frame, route, role, reading)
        parts = [Part(child, frame) for child in children(node)]
        return ArgumentSources(parts, combines=type(node) is not syntax.Template or len(parts) > 1)

    def _call(
        self, node: syntax.Call, frame: Frame, route: Route, role: _Role, reading: Reading
    ) -> ArgumentSources:
        context, selecting = frame.scope.context, role == "selector"
        if isinstance(context, Outside) and (hops := context.returned(node, frame, route, self._replay)):
            (reading.selectors if selecting else reading.hops).update(dict.fromkeys(hops))
            return ArgumentSources((), own=True)
        result = plain(self._replay.value(node, frame))
        if type(result) is Unknown and any(cause.kind == "function" for cause in result.causes):
            reading.impure |= not selecting
        sources = self._calls.sources(node, frame, route)
        if (
            sources.file
            and isinstance(context, ModuleInstance | Outside)
            and not (selecting or self._every_branch)
        ):
            reading.hops[self._definitions.in_file(context.snapshot, sources.file)] = None
        return sources

    def _traversal(self, part: Part, hops: dict[Hop, None]) -> ArgumentSources:
        node, frame, route = part
        selectors = []
        while isinstance(node, syntax.GetAttribute | syntax.Index):
            if isinstance(node, syntax.GetAttribute):
                route = (node.name, *route)
            else:
                widened = self._every_branch and type(node.key) is not syntax.Literal
                route = (EVERY if widened else turn_for(self._replay.value(node.key, frame)), *route)
                selectors.append(Part(node.key, frame))
            node = node.target
        if not isinstance(node, syntax.Name | syntax.SplatItem):
            return ArgumentSources([Part(node, frame, route)], selectors)
        name = node.name if isinstance(node, syntax.Name) else _SPLAT_ITEM
        binding, module = frame.bindings.get(name), frame.scope.context
        if isinstance(binding, Part):
            return ArgumentSources([binding.at(*route)], selectors)
        if isinstance(binding, Iteration):
            if name == "count" and binding.key is not None:
                return ArgumentSources((), selectors, own=True)
            hops[self._definitions.iterated(name, binding, route)] = None
        elif isinstance(module, ModuleInstance):
            hops.update(dict.fromkeys(self._definitions.named(module, name, route, in_full=self._in_full)))
        elif isinstance(module, Outside):
            hops.update(dict.fromkeys(module.named(name, route)))
        return ArgumentSources((), selectors, own=True)

    def _conditional(self, node: syntax.Conditional, frame: Frame, route: Route) -> ArgumentSources:
        condition = plain(self._replay.value(node.condition, frame))
        branches = [node.if_true, node.if_false]
        if type(condition) in (bool, str) and not self._every_branch:
            branches = [node.if_true if condition in (True, "true", "1") else node.if_false]
        return ArgumentSources(
            [Part(branch, frame, route) for branch in branches], [Part(node.condition, frame)]
        )

    def _object(self, node: syntax.ObjectOf, frame: Frame, route: Route) -> ArgumentSources:
        items = node.items
        if route and not isinstance(route[0], Wildcard):
            keys = self._object_keys(node, frame)
            items = [node.items[at] for at in (*keys.get(str(route[0]), [])[-1:], *keys.get(EVERY, []))]
        if route[1:] == (KEY,):
            return ArgumentSources([Part(key, frame) for key, _ in items])
        values = [Part(value, frame, route[1:]) for _, value in items]
        computed_keys = [Part(key, frame) for key, _ in items if type(key) is not syntax.Literal]
        return ArgumentSources(values, computed_keys, own=not items)

    def _object_keys(self, node: syntax.ObjectOf, frame: Frame) -> dict[Turn, list[int]]:
        if (node, frame) not in self._keys:
            keys = self._keys[node, frame] = {}
            for position, (key, _) in enumerate(node.items):
                turn = turn_for(self._replay.value(key, frame))
                keys.setdefault(turn if turn is EVERY else str(turn), []).append(position)
        return self._keys[node, frame]

    def _loop(self, node: syntax.For, frame: Frame, route: Route) -> ArgumentSources:
        made = self._replay.iterations(node, frame)
        rest = route[1:]
        if route and not isinstance(route[0], Wildcard):
            frames = [*made.get(str(route[0]) if node.key else route[0], []), *made.get(EVERY, [])]
        else:
            frames = [inner for group in made.values() for inner in group]
        if rest == (KEY,):
            return ArgumentSources(
                [Part(node.key, inner) for inner in frames] if node.key else [], own=not node.key
            )
        if node.grouped and rest:
            frames = frames[rest[0] :][:1] if isinstance(rest[0], int) and EVERY not in made else frames
            rest = rest[1:]
        deciding = [part for part in (node.key, node.condition) if part]
        selectors = [Part(part, inner) for inner in made.get(EVERY, []) for part in deciding]
        if EVERY in made or not made:
            selectors.append(Part(node.collection, frame))
        return ArgumentSources([Part(node.value, inner, rest) for inner in frames], selectors, own=not frames)

    def _splat(self, node: syntax.Splat, frame: Frame, route: Route) -> ArgumentSources:
        target = plain(self._replay.value(node.target, frame))
        position: Route = route[:1] or (EVERY,)
        item = Part(node.target, frame, position if isinstance(target, tuple | Unknown) else ())
        return ArgumentSources([Part(node.each, frame.child(frame.scope, {_SPLAT_ITEM: item}), route[1:])])


def _literal(node: syntax.Literal, role: _Role, reading: Reading) -> ArgumentSources:
    made = node.file.interpolated.get(node) if isinstance(node.file, GeneratingFile) else None
    if made and made.is_whole:
        return ArgumentSources(made.parts)
    if role != "selector":
        reading.literals.append(node)
        reading.impure |= type(node.value) is Unknown  # only in generated code
    if made:
        return ArgumentSources(made.parts, own=True, combines=True)
    return ArgumentSources((), own=True)


def _tuple(node: syntax.TupleOf, frame: Frame, route: Route) -> ArgumentSources:
    items = node.items
    if route and str(route[0]).isdecimal():
        position = int(str(route[0])[:18])
        items = items[position : position + 1]
    if route[1:] == (KEY,):
        items = []
    return ArgumentSources([Part(item, frame, route[1:]) for item in items], own=not items)
