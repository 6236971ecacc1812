"""One planned resource's values, in the form that its template gives.

A plan flags as unknown both what the template leaves open and what it leaves out for the provider
to choose. Only the first is a hole; the configuration tells the two apart.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple, TypeAlias

from policy_gate.limits import active_limits
from policy_gate.model.stack import AttributePath, Hole, Json
from policy_gate.terraform.export import Exported, References
from policy_gate.terraform.plan.document import PlannedResource
from policy_gate.terraform.plan.sources import OPAQUE, DrawnOn, PlanScope, SourceFinder, joined
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.names import NAMING_ATTRIBUTES, strings_in, value_at
from policy_gate.terraform.provider.unfilled import unfilled_blocks
from policy_gate.terraform.secrets.nature import is_secret_name
from policy_gate.values.marks import UNDETERMINED, Cause, Reference

# The bodies in the configuration that a planned block may have come from; None if it was not kept.
Bodies: TypeAlias = list[dict[str, Json]] | None

_FEW = 32  # comparing all with all is affordable up to here
# The providers plan the SHA-1 of these, and of some secrets, in place of the text.
_SCRIPTS = frozenset({"user_data", "preinstall", "postinstall", "func_code"})
_DIGEST = re.compile(r"[0-9a-f]{40}")
_UNDETERMINED = frozenset({UNDETERMINED})


class Planned(NamedTuple):
    """A value, and the plan's two trees of flags for it."""

    value: Json
    unknown: Json
    sensitive: Json

    def child(self, step: str | int) -> "Planned":
        return Planned(_child(self.value, step), _child(self.unknown, step), _child(self.sensitive, step))

    def steps(self) -> list[str] | range:
        if isinstance(self.value, list):
            return range(len(self.value))
        return list({**(self.value or {}), **(self.unknown if isinstance(self.unknown, dict) else {})})


def _child(tree: Json, step: str | int) -> Json:
    if isinstance(tree, dict):
        return tree.get(step)
    return tree[step] if isinstance(tree, list) and isinstance(step, int) and step < len(tree) else None


def has_flag(flags: Json) -> bool:
    if isinstance(flags, dict | list):
        return any(map(has_flag, flags.values() if isinstance(flags, dict) else flags))
    return flags is True


def is_block(expression: Json) -> bool:
    """Whether an entry of `expressions` holds nested blocks, not one expression."""
    if isinstance(expression, list):
        return True
    is_expression = "constant_value" in expression or isinstance(expression.get("references"), list)
    return bool(expression) and not is_expression


@dataclass
class _Open:
    """The unknowns of one argument, in all the blocks that have it."""

    paths: list[AttributePath] = field(default_factory=list)
    sources: list[DrawnOn] = field(default_factory=list)
    may_be_chosen: bool = False  # if the template's value is null, the provider makes one up


class ValueReader:
    def __init__(
        self,
        finder: SourceFinder,
        context: PlanScope,
        address: str,
        type: str = "",
        *,
        hides_blocks: bool = False,
    ) -> None:
        self._finder, self._context, self._address, self._type = finder, context, address, type
        self._hides_blocks = hides_blocks
        self._open: dict[AttributePath, _Open] = defaultdict(_Open)
        self._sensitive: list[AttributePath] = []
        self._unkept: list[Hole] = []
        self._references: References = {}
        self.sources: dict[AttributePath, DrawnOn] = {}  # of each argument that the template sets

    def read(self, planned: Planned, facts: BlockFacts | None, bodies: Bodies) -> Exported:
        values = self._body(planned, facts, bodies, ())
        holes = [hole for name, found in self._open.items() for hole in self._holes(name, found)]
        return Exported(values, holes + self._unkept, self._sensitive, self._references)

    def _body(self, planned: Planned, facts: BlockFacts | None, bodies: Bodies, path: AttributePath) -> Json:
        if planned.sensitive is True:
            self._sensitive.append(path)
        values = {}
        for name in map(str, planned.steps()):
            member = planned.child(name)
            if member.value in (None, "") and not member.unknown:
                if _has_secret_literal(name, facts, bodies):
                    self.sources[*path, name] = DrawnOn(ignored=True)
                    self._note_unkept((*path, name), "whose written value the plan ignores", is_set=False)
                    continue
                if member.value is None:
                    continue
            written = None if bodies is None else [body[name] for body in bodies if name in body]
            nested = facts.blocks.get(name) if facts else None
            if member.unknown is True and self._is_unfilled_block((*path, name)):
                value = self._blocks(member, nested, None, (*path, name))  # only `dynamic` can have made it
            elif (nested and not nested.labelled) or (facts is None and written and is_block(written[0])):
                value = self._blocks(member, nested, written, (*path, name))
            else:
                is_in_all = len(written or ()) == len(bodies or ())
                value = self._argument(member, facts, written, (*path, name), is_in_all=is_in_all)
            if value is not None:
                values[name] = value
        return values

    def _is_unfilled_block(self, path: AttributePath) -> bool:
        return ".".join(map(str, _names(path))) in unfilled_blocks(self._type)

    def _blocks(self, planned: Planned, facts: BlockFacts | None, written: Json, path: AttributePath) -> Json:
        if planned.unknown is True:
            if written is None or written or self._hides_blocks:
                self._note_open([path], path, OPAQUE, may_be_chosen=True)
            return None
        if isinstance(planned.value, dict):
            planned = Planned([planned.value], [planned.unknown], [planned.sensitive])
        if planned.sensitive is True:
            self._sensitive.append(path)
        declared = [each if isinstance(each, list) else [each] for each in written or ()]
        bodies = [body for each in declared for body in each]
        is_static = bool(declared) and all(len(each) == len(planned.value) for each in declared)
        blocks: list[Json] = []
        for index in range(len(planned.value)):
            block = planned.child(index)
            if block.unknown is True:
                self._note_open([(*path, index)], path, OPAQUE, may_be_chosen=False)
                blocks.append(None)
            else:
                origins = _bodies_like(block.value, bodies, index) if is_static else None
                blocks.append(self._body(block, facts, origins, (*path, index)))
        return blocks or None

    def _argument(
        self,
        planned: Planned,
        facts: BlockFacts | None,
        written: Json,
        path: AttributePath,
        *,
        is_in_all: bool,
    ) -> Json:
        """`is_in_all` says that each written block that this one may be has the argument."""
        attribute = facts.attributes.get(str(path[-1])) if facts else None
        is_omitted = written == [] or (facts is not None and path[-1] in facts.read_only)
        if is_omitted and (planned.unknown is True or planned.value == []):
            return None
        is_secret = attribute is not None and attribute.secret
        if is_omitted and not (planned.unknown or planned.sensitive or is_secret or _is_collection(planned)):
            return planned.value  # a default: most arguments are
        if written is None or any(map(is_block, written)):
            sources = OPAQUE
        else:
            sources = joined(self._finder.of(expression, self._context) for expression in written)
            sources = sources if is_in_all else sources._replace(varies=True)
        may_be_chosen = attribute is not None and attribute.computed
        if planned.unknown is True and may_be_chosen and _is_null(sources):
            return None
        if is_digest(planned.value):
            if (text := self._finder.text_with_digest(planned.value, written)) is not None:
                planned = planned._replace(value=text)
            elif path[-1] in _SCRIPTS:
                self._note_unkept(path, "of which a plan keeps only a digest", is_set=True)
                self.sources[path] = sources
                return None
        unknown: list[AttributePath] = []
        value = self._plain(planned, path, unknown)
        if is_secret and planned.sensitive is not True:
            self._sensitive.append(path)
        if unknown:
            self._note_open(unknown, path, sources, may_be_chosen=may_be_chosen and planned.unknown is True)
        if not is_omitted:
            self.sources[path] = sources
        if value is not None and (marks := frozenset(_known_references(value, sources))):
            self._references[path] = marks
        return value

    def _plain(self, planned: Planned, path: AttributePath, unknown: list[AttributePath]) -> Json:
        if planned.sensitive is True:
            self._sensitive.append(path)
        if planned.unknown is True:
            unknown.append(path)
            return None
        if not _is_collection(planned):
            return planned.value
        active_limits().check("nesting", len(path), "The depth of a planned value")
        items = {step: self._plain(planned.child(step), (*path, step), unknown) for step in planned.steps()}
        if isinstance(planned.value, list):
            return list(items.values())
        return {key: item for key, item in items.items() if item is not None}

    def _note_unkept(self, path: AttributePath, why: str, *, is_set: bool) -> None:
        subject = ".".join([self._address, *map(str, _names(path))])
        self._unkept.append(Hole(path, frozenset({Cause("function", f"{subject}, {why},")}), is_set))

    def _note_open(
        self, paths: list[AttributePath], argument: AttributePath, sources: DrawnOn, *, may_be_chosen: bool
    ) -> None:
        found = self._open[_names(argument)]
        found.paths += paths
        found.sources.append(sources)
        found.may_be_chosen |= may_be_chosen

    def _holes(self, name: AttributePath, found: _Open) -> Iterator[Hole]:
        sources = joined(found.sources)
        if len(sources.attributes) > _FEW + len(found.paths):
            sources = OPAQUE
        causes = [cause for resource, read in sources.attributes if (cause := _cause(resource, read))]
        # With more candidates than unknowns, a condition or an index chooses among them.
        has_choice = len(causes) > len(found.paths)
        one_place = len(causes) == 1 or len(set(map(_names, found.paths))) == 1
        is_definite = bool(causes) and not has_choice and not sources.opaque and one_place
        has_condition = sources.steered or sources.varies or len(causes) < len(sources.attributes)
        may_miss = sources.partial or sources.is_object
        may_be_null = found.may_be_chosen and (has_condition or may_miss or not causes)
        # A known variable's choice falls on one of the unknowns; an unknown's choice may fall on null.
        is_open_choice = has_choice and (not sources.steered or any(cause.kind == "data" for cause in causes))
        is_set = not may_be_null and not (is_open_choice and found.paths[0][-1] == name[-1])
        own = Cause("computed", ".".join([self._address, *map(str, name)]))
        for number, path in enumerate(found.paths):
            if is_definite:
                yield Hole(path, frozenset({causes[number % len(causes)]}), is_set)
            else:
                self._references[path] = _UNDETERMINED
                yield Hole(path, frozenset(causes[:_FEW] or {own}), is_set)


def is_digest(value: Json) -> bool:
    return type(value) is str and _DIGEST.fullmatch(value) is not None


def _has_secret_literal(name: str, facts: BlockFacts | None, bodies: Bodies) -> bool:
    """An import leaves a secret or a script empty, and `ignore_changes` keeps it so."""
    constants = [value_at(body, (name, "constant_value")) for body in bodies or ()]
    if not constants or not all(isinstance(each, str) and each for each in constants):
        return False
    attribute = facts.attributes.get(name) if facts else None
    return name in _SCRIPTS or is_secret_name(name) or (attribute is not None and attribute.secret)


def _is_collection(planned: Planned) -> bool:
    return isinstance(planned.value, (dict, list))


def _names(path: AttributePath) -> AttributePath:
    return tuple(step for step in path if isinstance(step, str))


def _is_null(sources: DrawnOn) -> bool:
    """Whether the template's own value is null, so that the unknown is the provider's choice."""
    if not sources.null or sources.opaque or len(sources.variables) > 1:
        return False
    return not sources.attributes


def _cause(resource: PlannedResource, attribute: str) -> Cause | None:
    """None if what the reference reads is known."""
    if not has_flag(resource.unknown.get(attribute) if attribute else resource.unknown):
        return None
    attribute = attribute or ("id" if resource.unknown.get("id") else "")
    return Cause("data" if resource.is_data else "computed", f"{resource.address}.{attribute}".rstrip("."))


def _known_references(value: Json, sources: DrawnOn) -> Iterator[Reference]:
    """The attributes whose text shows in the value. The others lay in a branch that was not taken."""
    if not 0 < len(sources.attributes) <= _FEW:
        return
    texts = [text for _, text in strings_in(value, ())]
    for resource, read in sources.attributes:
        equal = {name for text in texts for name in resource.holders.get(text, ())}
        if read:
            parts = islice((part for _, part in strings_in(resource.after.get(read), ()) if part), _FEW)
            if read in equal or any(part in text for part in parts for text in texts):
                yield Reference(resource.address, read)
        elif equal:  # the plan dropped the name along with an index, so it may be any attribute
            likeliest = ("id", NAMING_ATTRIBUTES.get(resource.record["type"], "name"), "address")
            yield Reference(resource.address, next((name for name in likeliest if name in equal), min(equal)))


def _bodies_like(block: Json, bodies: list[Json], index: int) -> Bodies:
    """The written blocks that a planned one may be. A plan reorders the blocks of a set."""
    candidates = bodies if len(bodies) <= _FEW else bodies[index : index + 1]
    if found := [body for body in candidates if _agrees(block, body)]:
        return found
    ignored = {name for name, value in block.items() if value in (None, "")}  # by `ignore_changes`
    return [body for body in candidates if _agrees(block, body, ignored)] or None


def _agrees(block: Json, body: Json, ignored: Container[str] = ()) -> bool:
    for name, expression in body.items():
        constant = expression.get("constant_value") if isinstance(expression, dict) else None
        if name in ignored or is_digest(block.get(name)):
            continue
        if isinstance(constant, str | int | float) and str(block.get(name)).lower() != str(constant).lower():
            return False
    return True
