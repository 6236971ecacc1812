"""The places where a value could be set otherwise, from its resource back to where its trace ends."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, TypeAlias

from policy_gate.hcl.syntax import (
    Block,
    Conditional,
    Expression,
    GetAttribute,
    Index,
    Literal,
    ObjectOf,
    Parentheses,
    TupleOf,
    Unary,
)
from policy_gate.model.stack import AttributePath
from policy_gate.source import Span
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.evaluation.instances import Configured, ModuleInstance
from policy_gate.terraform.evaluation.places import Located
from policy_gate.terraform.explain.definitions import Definitions
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import Route, Wildcard, plain, value_at
from policy_gate.terraform.explain.sites import Frame, Hop, Part
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.loading.declarations import Aside, Variable
from policy_gate.values.access import entries
from policy_gate.values.deep import causes_in
from policy_gate.values.value import Value

_NO_NAME = ""  # no argument is called so, and so a path that ends in it stops at what would hold one
_LONGEST_WAY = 200  # in a cycle, which has been reported, a route can grow at each turn


class Opening(NamedTuple):
    """A block or an object that does not set the value yet."""

    holder: Block | ObjectOf
    names: tuple[str, ...]


class Ungiven(NamedTuple):
    """A root variable that is left at its default."""

    name: str


class DataLine(NamedTuple):
    """The line of a YAML or JSON file that the template decodes."""

    span: Span


Site: TypeAlias = Expression | Opening | Ungiven | DataLine


@dataclass(slots=True)
class Way:
    sites: list[Site] = field(default_factory=list)  # the resource's own comes first
    given_by: str | None = None  # what supplies the value, if no file does
    switches: list[tuple[Site, bool]] = field(default_factory=list)  # of a condition that picks the value


class _Definitions(Definitions):
    """Also notes where a default could be overridden."""

    overriding: Site | None = None

    def variable(
        self, module: ModuleInstance, variable: Variable, route: Route, *, may_fill: bool = False
    ) -> Hop:
        hop = super().variable(module, variable, route, may_fill=may_fill)
        if may_fill:
            return hop
        supplier = super().variable(module, variable, ()).definition
        default = variable.block.body.attributes.get("default")
        is_defaulted = default is not None and supplier.span == default.span
        if hop.definition is not supplier:  # the default of an optional attribute
            self.overriding = supplier.part and _written_at(supplier.part.expression, route)
        elif is_defaulted and not route and module.caller is None:
            self.overriding = Ungiven(variable.name)
        elif is_defaulted and not route and module.caller:
            call = module.caller.declaration.block
            given = call.body.attributes.get(variable.name)  # as null, to a variable that is not nullable
            self.overriding = given.value if given else Opening(call, (variable.name,))
        return hop


class Origins:
    def __init__(self, entities: Entities, subjects: Subjects) -> None:
        self.instances: dict[str, Configured] = entities.instances
        self._subjects = subjects
        self._definitions = _Definitions(subjects.replay, subjects.variables)
        self._reader = Reader(subjects.replay, self._definitions)

    def way(self, address: str, path: AttributePath, wanted: Value = None) -> Way:
        """It has no site if the path lies in a dynamic block that makes no such block."""
        if declared := self._subjects.declared(address):
            written = declared.block.body.attributes.get(str(path[0]))
            site = written.value if written else Opening(declared.block, (str(path[0]),))
            return Way([site] if len(path) == 1 else [])
        instance, way = self.instances[address], Way()
        located, part = self._subjects.definitions.argument(instance, path)
        if part is None:
            names = tuple(step for step in located.rest if isinstance(step, str))
            way.sites.append(Opening(_innermost(instance, located), names))
        elif not any(located.attribute is block.nested.for_each for block in located.blocks):
            way = self._way_from(part, wanted)
        return way

    def holder(self, address: str, path: AttributePath) -> Block | ObjectOf | None:
        """The block or object that is written out at the path."""
        if declared := self._subjects.declared(address):
            return None if path else declared.block
        instance = self.instances[address]
        located, part = self._subjects.definitions.argument(instance, (*path, _NO_NAME))
        if part is None:
            return _innermost(instance, located) if located.rest == (_NO_NAME,) else None
        site = _written_at(part.expression, part.route)
        return site.holder if isinstance(site, Opening) and site.names == (_NO_NAME,) else None

    def ingredients(self, address: str, path: AttributePath) -> list[str]:
        """What an unknown is made from. If this is the same after an edit elsewhere, so is the unknown."""
        subject = self._subjects.find(address, path)
        hops = [subject.start] if subject and subject.start else []
        seen, found = set(hops), []
        for hop in hops:
            value, part = value_at(hop.definition.value, hop.route), hop.definition.part
            found.append(as_hcl(value))
            is_open = causes_in(value) or any(isinstance(turn, Wildcard) for turn in hop.route)
            if part and is_open and len(hop.route) < _LONGEST_WAY:
                reading = self._reader.read(part.at(*hop.route))
                found += [as_hcl(each.value) for each in reading.literals if type(each) is Literal]
                further = [each for each in {**reading.hops, **reading.selectors} if each not in seen]
                seen.update(further)
                hops += further
        return found

    def imports(self) -> Iterator[str]:
        """The keys and ids of the import blocks, which no entity holds."""
        root, value_of = self._subjects.root, self._subjects.replay.value
        for aside in root.node.config.declarations.values() if root else ():
            if not (root and isinstance(aside, Aside) and aside.expressions):
                continue
            scopes = [root.scope]
            if aside.repetition:
                whole = plain(value_of(aside.repetition.value, Frame(root.scope, {})))
                items = list(entries(whole)) if isinstance(whole, tuple | dict) else []
                scopes = [root.scope.child({"each": {"key": key, "value": item}}) for key, item in items]
                yield from (as_hcl(key) for key, _ in items)
            for scope, expression in product(scopes, aside.expressions):
                yield as_hcl(plain(value_of(expression, Frame(scope, {}))))

    def _way_from(self, start: Part, wanted: Value) -> Way:
        way, value = Way(), value_at(self._subjects.replay.value(*start[:2]), start.route)
        part: Part | None = start
        while part and len(way.sites) + len(part.route) < _LONGEST_WAY:
            part = self._follow(part, value, wanted, way)
        return way

    def _switch(self, choice: Conditional, frame: Frame, wanted: Value, way: Way) -> bool:
        """Whether the branch not taken is what is wanted. In `var.public ? "public" : "private"`, it is the
        variable that has to change, and not the first branch.
        """
        value_of, condition = self._subjects.replay.value, choice.condition
        other = choice.if_false if plain(value_of(condition, frame)) is True else choice.if_true
        if type(wanted) not in (str, int, bool) or not _is_alike(value_of(other, frame), wanted):
            return False
        while isinstance(condition, Parentheses | Unary):
            condition = condition.inner if isinstance(condition, Parentheses) else condition.operand
        if (
            isinstance(condition, GetAttribute | Index)
            and type(now := plain(value_of(condition, frame))) is bool
        ):
            behind = self._way_from(Part(condition, frame), None)
            way.switches, way.given_by = [(site, not now) for site in behind.sites[1:]], behind.given_by
        return True

    def _follow(self, part: Part, value: Value, wanted: Value, way: Way) -> Part | None:
        """Note the sites in one definition, and give the next if the value is handed on unchanged."""
        site = _written_at(part.expression, part.route)
        way.sites += [site] if site else []
        if isinstance(site, Literal | Opening):
            return None
        while type(site) is Parentheses:
            site = site.inner
        if type(site) is Conditional and self._switch(site, part.frame, wanted, way):
            return None
        self._definitions.overriding = None
        reading = self._reader.read(part)
        if not reading.hops and len(reading.literals) == 1:
            literal = reading.literals[0]
            way.sites += [literal] if type(literal) is Literal and _is_alike(literal.value, value) else []
        if len(reading.hops) != 1 or reading.literals:
            return None
        (hop,) = reading.hops
        definition = hop.definition
        if definition.part is None:
            if definition.origin == "deployment":
                way.given_by = definition.what
            elif definition.span and definition.what == "the file":
                way.sites.append(DataLine(definition.span))
            return None
        if hop not in reading.whole_hops or not _is_alike(value_at(definition.value, hop.route), value):
            return None
        way.sites += filter(None, [self._definitions.overriding])
        return definition.part.at(*hop.route)


def _innermost(instance: Configured, located: Located) -> Block:
    if not located.blocks:
        return instance.declaration.block
    nested = located.blocks[-1].nested
    contents = (block for block in nested.block.body.blocks if nested.for_each and block.type == "content")
    return next(contents, nested.block)


def _written_at(expression: Expression, route: Route) -> Expression | Opening | None:
    """Goes into objects and lists that are written out."""
    for depth, turn in enumerate(route):
        while type(expression) is Parentheses:
            expression = expression.inner
        if type(expression) is TupleOf and isinstance(turn, int) and 0 <= turn < len(expression.items):
            expression = expression.items[turn]
        elif type(expression) is ObjectOf and not any(isinstance(each, Wildcard) for each in route):
            items: dict[object, Expression] = {
                key.value if type(key) is Literal else None: item for key, item in expression.items
            }
            if turn not in items:
                names = tuple(each for each in route[depth:] if isinstance(each, str))
                return Opening(expression, names) if isinstance(turn, str) and None not in items else None
            expression = items[turn]
        else:
            return None
    return expression


def _is_alike(one: Value, other: Value) -> bool:
    """But for a conversion, as from "7" to 7 or from a list to a set."""
    one, other = plain(one), plain(other)
    if isinstance(one, tuple | dict) or isinstance(other, tuple | dict):
        return isinstance(one, tuple) == isinstance(other, tuple) and bool(one) == bool(other)
    return as_hcl(one).strip('"') == as_hcl(other).strip('"')
