"""Arguments that the template leaves out and the provider fills in.

They are absent from the input, so a statement that reads one is undefined and its body finds nothing. A rule
that needs the value is run again with one: the provider's region, or a placeholder in a message.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from policy_gate.model.stack import ANY_KEY, AttributePath, Entity, Hole, Json, Schema, Stack
from policy_gate.rego.reads.bodies import COMPARISONS, Body, bodies_of, sources
from policy_gate.rego.reads.builtins import ORDERINGS
from policy_gate.rego.reads.readset import Read, ReadSet, Row, Rows, texts_of
from policy_gate.rego.reads.shape import FIELD_AT, LINKED_SECTIONS, Pattern
from policy_gate.rego.reads.state import Depth
from policy_gate.values.marks import Cause
from policy_gate.values.pieces import PLACEHOLDER

REGION = "region"

_PICKING = ("object.subset", "json.filter")
_OWN_PREFIX = "huaweicloud_"
_NO_PROVIDER = frozenset({Cause("function", "the key of its provider")})
_NO_REGION = frozenset({Cause("function", "the environment's region")})


class Needed(NamedTuple):
    """What a rule needs a value for."""

    region: bool = False
    quoted: frozenset[str] = frozenset()  # other arguments, that some body reads only for its message


def needed_by(reads: ReadSet) -> Needed:
    if REGION in reads.names and any(_picks_region(reads.rows, row) for row in reads.rows):
        return _needed_by_name(reads)._replace(region=True)
    return _needed_by_name(reads)


def _picks_region(rows: Rows, row: Row) -> bool:
    """Whether a built-in takes an object whole, and a constant beside it has the key."""
    is_picking = row.op == "call" and row.value in _PICKING
    return is_picking and REGION in texts_of(rows[one] for one in rows.under(row.arguments[1:]))


def _needed_by_name(reads: ReadSet) -> Needed:
    if not (any(REGION in pattern for pattern, _ in reads.shapes) or _may_only_quote(reads)):
        return Needed()
    region, quoted = False, set[str]()
    for body in bodies_of(reads):
        named = [(read, name) for read in body.reads if (name := _argument(read.pattern))]
        only_quoted = _only_quoted(reads, body, named)
        # A plan's views have a run of their own for this, with nulls.
        quoted.update(name for read, name in only_quoted if _is_outside_plans(read) and name != REGION)
        asks_origin = any(read.pattern[FIELD_AT:] == ("origins", REGION) for read in body.reads)
        if not asks_origin and (own := [read for read, name in named if name == REGION]):
            is_used = any(read.depth is Depth.FULL for read in own) or _compares_region(reads.rows, body)
            region |= is_used or any(name == REGION for _, name in only_quoted)
    return Needed(region, frozenset(quoted))


def _may_only_quote(reads: ReadSet) -> bool:
    """A quick test that spares most rules the search of their bodies."""
    names = {pattern: name for pattern, _ in reads.shapes if (name := _argument(pattern))}
    quoted = {names.get(pattern) for pattern, depth in reads.shapes if depth is Depth.MESSAGE} - {None}
    depths = defaultdict(set)
    for read in reads.reads if quoted else ():
        if (name := names.get(read.pattern)) in quoted:
            depths[read.guards[:1], name].add(read.depth)
    return {Depth.PRESENT, Depth.MESSAGE} in depths.values()


def _argument(pattern: Pattern) -> str | None:
    """The name of the resource's argument that the pattern ends in, if it does."""
    match pattern:
        case (
            ("resources" | "data_sources", _, _, "values", *_, str(name))
            | ("resource" | "data", _, _, *_, str(name))
            | ("resource_changes", _, "change", "after", *_, str(name))
            | ("planned_values", *_, "values", str(name))
        ):
            return name
    return None


def _is_outside_plans(read: Read) -> bool:
    return read.pattern[0] not in ("resource_changes", "planned_values")


def _only_quoted(reads: ReadSet, body: Body, named: list[tuple[Read, str]]) -> list[tuple[Read, str]]:
    """Not those with a fallback, or a finding would be reported in two wordings."""
    if not (quoting := [(read, name) for read, name in named if read.depth is Depth.MESSAGE]):
        return []
    head = reads.rows.under(read.head for read, _ in quoting if read.head is not None)
    tested = {name for read, name in named if read.depth not in (Depth.PRESENT, Depth.MESSAGE)}
    tested.update(test.key for tests in reads.negated_tests(body.rows | head) for test in tests)
    # An extent is noted as a quotation too, but its reads are not required.
    required = {name for read, name in named if read.depth is Depth.PRESENT}
    return [(read, name) for read, name in quoting if name in required - tested]


def _compares_region(rows: Rows, body: Body) -> bool:
    """A comparison with null or "" only asks whether it is written."""
    head = rows.under({read.head for read in body.reads if read.head is not None})
    for op, name, arguments in map(rows.__getitem__, body.rows | head):
        if op == "call" and name in (*COMPARISONS, *ORDERINGS):
            is_emptiness = any(rows[one].is_constant(empty) for one in arguments for empty in (None, ""))
            if not is_emptiness and any(REGION in sources(rows, one)[0] for one in arguments):
                return True
    return False


def chosen_in(stack: Stack) -> set[str]:
    """The names of the arguments that the stack's providers may fill in, at any depth."""
    schemas = {id(one.schema): one.schema for one in stack.entities.values() if one.schema}
    flagged = (one.left_to_provider for one in stack.entities.values() if one.schema is None)  # by a plan
    return set[str]().union(*map(_chosen, schemas.values()), *flagged)


def _chosen(schema: Schema) -> Iterator[str]:
    yield from schema.chosen_if_omitted
    for nested in schema.listed_blocks.values():
        yield from _chosen(nested)


def inherits_region(stack: Stack, entity: Entity, *, invents: bool = True) -> bool:
    """Most of Huawei Cloud's types have the argument, so one that we have no facts on may."""
    if entity.section not in LINKED_SECTIONS or REGION in entity.values:
        return False
    if any(hole.path[:1] in ((), (REGION,)) for hole in entity.holes):
        return False
    is_possible = entity.schema is None and stack.plan is None and entity.type.startswith(_OWN_PREFIX)
    return REGION in entity.left_to_provider or (invents and is_possible)


def has_unknown_provider(stack: Stack, entity: Entity) -> bool:
    """Whether an unknown key chooses among configurations that are known."""
    return entity.provider.endswith(ANY_KEY) and entity.provider not in stack.entities


def with_regions(stack: Stack, context: Mapping[str, Json], *, invents: bool) -> Stack:
    # The context's region speaks for the environment only if it was not taken from a provider's block.
    given = context.get(REGION) if context.get(REGION) != stack.region else None
    entities = dict(stack.entities)
    for address, entity in stack.entities.items():
        if not inherits_region(stack, entity, invents=invents):
            continue
        provider = stack.entities.get(entity.provider)
        holes = [hole for hole in provider.holes if hole.path in ((), (REGION,))] if provider else []
        holes += [Hole((), _NO_PROVIDER)] if has_unknown_provider(stack, entity) else []
        region = provider.values.get(REGION) if provider else None
        region = region or (given if entity.type.startswith(_OWN_PREFIX) else None)
        entity = replace(entity, left_to_provider=entity.left_to_provider | {REGION})
        if region and not holes:
            entity.values = {**entity.values, REGION: region}
        else:
            causes = holes[0].causes if holes else _NO_REGION
            entity.holes = [*entity.holes, Hole((REGION,), causes, is_set=True)]
        entities[address] = entity
    return replace(stack, entities=entities)


def with_placeholders(stack: Stack, names: frozenset[str]) -> Stack:
    def filled(body: Json, schema: Schema | None, path: AttributePath, unknown: set[AttributePath]) -> Json:
        if schema is None or not isinstance(body, dict):
            return body
        blocks = {
            name: [filled(item, nested, (*path, name, at), unknown) for at, item in enumerate(body[name])]
            for name, nested in schema.listed_blocks.items()
            if isinstance(body.get(name), list)
        }
        omitted = (name for name in sorted(schema.chosen_if_omitted & names) if (*path, name) not in unknown)
        return {**dict.fromkeys(omitted, PLACEHOLDER), **body, **blocks}

    def shown(entity: Entity) -> Entity:
        # An unknown is written, and is judged as an unknown.
        unknown = {hole.path for hole in entity.holes}
        flagged = dict.fromkeys(sorted(entity.left_to_provider & names), PLACEHOLDER)
        return replace(entity, values=flagged | filled(entity.values, entity.schema, (), unknown))

    return replace(stack, entities={address: shown(one) for address, one in stack.entities.items()})
