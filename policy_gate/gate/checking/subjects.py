"""What a rule looked at on the way to a finding, in a form that can be digested."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from copy import deepcopy
from functools import partial
from itertools import chain

from policy_gate.model.policy import Hit
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Recipe, Stack, names_of
from policy_gate.rego.reads.inspected import Bodies, Inspected, Names
from policy_gate.rego.reads.places import Place
from policy_gate.terraform.provider.names import value_at
from policy_gate.values.marks import Blank
from policy_gate.verdict.extent import digest

Subject = tuple[str, Entity, Names]
INSTANCES: Names = ("(instances)",)  # stands for a count or for_each that is not known
_META_BLOCKS = {"lifecycle": "lifecycle", "provisioner": "provisioner", "provisioners": "provisioner"}
_MOST_BEYOND = 256  # resources at one further step, so that the work for a finding is bounded


def subjects_of(
    hit: Hit, entities: Mapping[str, Entity], inspected: Inspected, bodies: Bodies
) -> Iterator[Subject]:
    """What the rule looks at for this hit, in its resource and the linked ones, each with a name."""
    entity = entities[hit.address or ""]
    is_undecided = hit.status == "unknown"
    own = inspected.attributes(bodies, entity, presence_counts=is_undecided)
    if is_undecided and hit.path:
        own = own | {(str(hit.path[0]),)}
    yield from ((".".join(names) or "*", entity, names) for names in own)
    if is_undecided and entity.stand_in:
        yield "(instances)", entity, INSTANCES
    for other in _linked(hit, entities, inspected):
        read = inspected.attributes(bodies, other, presence_counts=is_undecided)
        if is_undecided and other.address in hit.related:
            read = read | {
                (str(hole.path[0]),) for hole in other.holes if hole.path and hole.causes & hit.causes
            }
            read |= {INSTANCES} if other.stand_in else set()
        yield from ((f"{other.type}.{'.'.join(names) or '*'}", other, names) for names in read)


def gone_through(
    entities: Mapping[str, Entity], inspected: Inspected, bodies: Bodies, loops: Set[Place]
) -> Iterator[tuple[Entity, list[Names]]]:
    """What the loops take, and the attributes that are read there. One over every type may name a few."""
    names = inspected.names_in(bodies)
    taken = [each for each in entities.values() if any(loop.takes(each) for loop in loops)]
    named = {each.type for each in taken if not names.isdisjoint((each.type, each.written_type))}
    for entity in taken:
        read = sorted(inspected.attributes(bodies, entity))
        if not named or entity.type in named or any(one and one[0] in entity.values for one in read):
            yield entity, read


def presences(
    hit: Hit, entities: Mapping[str, Entity], inspected: Inspected, bodies: Bodies
) -> dict[str, Json]:
    """Of the arguments of which the rule only asks whether they are set, the answers."""
    own = entities[hit.address or ""]
    found = defaultdict(list)
    for entity in (own, *_linked(hit, entities, inspected)):
        valued = inspected.attributes(bodies, entity, presence_counts=False)
        for names in inspected.attributes(bodies, entity) - valued:
            value = selected(entity.values, names, hit.path if entity is own else ())
            is_set = any(value) if isinstance(value, list) else value is not None
            name = ".".join(names if entity is own else (entity.type, *names))
            found[f"{name}?"].append(is_set or bool(entity.holes_over(".".join(names))))
    return {name: sorted(answers) for name, answers in found.items()}


def beyond_values(entity: Entity, stack: Stack, names: Set[str]) -> dict[str, Json]:
    """What a rule with these names among its keys can see of an entity, besides its own arguments."""
    found: dict[str, Json] = {}
    provider = stack.entities.get(entity.provider)
    if provider and "provider" in names:
        found["(provider)"] = provider.address.rpartition("provider.")[2]
    if provider and "region" in names and "region" not in entity.values:
        found["(region)"] = provider.without_secrets(
            provider.values.get("region"), ("region",), stack.masker.mask
        )
    if provider and "tags" in names and (tags := provider.values.get("default_tags")):
        found["(default tags)"] = provider.without_secrets(tags, ("default_tags",), stack.masker.mask)
    if stack.extras and (blocks := {block for name, block in _META_BLOCKS.items() if name in names}):
        whole = stack.extras.with_meta_arguments(entity)
        for block in blocks:
            parts = [
                (hole.path, _spelled(hole.pieces or [Blank("text", hole.causes)])) for hole in whole.holes
            ]
            found[f"({block})"] = [
                whole.without_secrets(part, path, stack.masker.mask)
                for path, part in [((block,), whole.values.get(block)), *parts]
                if path[:1] == (block,)
            ]
    return found


def _spelled(pieces: Iterable[str | Blank]) -> list[Json]:
    """A partly known text, with each unknown as what it comes from."""
    return [
        piece
        if isinstance(piece, str)
        else [*sorted(one.subject for one in piece.causes), _spelled(piece.encoded)]
        for piece in pieces
    ]


def _linked(hit: Hit, entities: Mapping[str, Entity], inspected: Inspected) -> list[Entity]:
    """Those of the types that the rule reads. With no stated extent, also those further along the links."""
    entity = entities[hit.address or ""]
    found = set(hit.related)
    # `tf.refs` names no type, and either helper may lead to the resource's own.
    if "refs" in inspected.names:
        found.update(
            link.address for name in entity.refs.keys() & inspected.names for link in entity.refs[name]
        )
    if "referrers" in inspected.names:
        alike = (link for link in entity.referrers if link.type == entity.type)
        found.update(link.address for link in alike if link.attribute in inspected.names)
    layer, types = [entity], inspected.types - {entity.type}
    while layer:
        links = (link for each in layer for link in chain(each.referrers, *each.refs.values()))
        reached = {link.address for link in links if link.type in types} & entities.keys()
        if layer[0] is not entity and len(reached) > _MOST_BEYOND:
            break
        found |= reached
        layer = [entities[address] for address in reached] if hit.extent is None else []
        types = types - {each.type for each in layer}  # each type once, or it would reach every sibling
    return [entities[address] for address in found & entities.keys()]


def with_recipes(
    made: Callable[[str, AttributePath], Recipe], mask: Callable[[str], str], entity: Entity, first: Names
) -> tuple[Json, Json]:
    """One attribute's values, or all, with a recipe for each unknown: without secrets, and with them."""
    if first == INSTANCES:
        recipe = made(entity.address, ())
        return {first[0]: recipe.public}, {first[0]: recipe.full}
    values = {name: value for name, value in entity.values.items() if first in ((), (name,))}
    public, full = entity.without_secrets(values, (), mask) or {}, deepcopy(values)
    for hole in entity.holes:
        if hole.path and first in ((), hole.path[:1]):
            recipe = made(entity.address, hole.path)
            _put(public, hole.path, recipe.public)
            _put(full, hole.path, recipe.full)
    return public, full


def holes_in(subjects: list[Subject], hit: Hit) -> Iterator[tuple[Entity, Hole]]:
    """Not those in other blocks than the hit's own, nor those for which each allowed value was tried."""
    tried = {name for each in hit.whenever for name in each}
    for _, entity, names in subjects:
        own = hit.path[:2] if entity.address == hit.address and hit.path[2:] else ()
        for hole in entity.holes:
            is_beside = own and hole.path[1:] and hole.path[0] == own[0] and hole.path[1] != own[1]
            at = tuple(names_of(hole.path))
            is_tried = tried and all(cause.subject in tried for cause in hole.causes)
            if at and not (is_beside or is_tried) and at[: len(names)] == names[: len(at)]:
                yield entity, hole


def holds_secret(entity: Entity, names: Names) -> bool:
    secrets = (tuple(step for step in path if isinstance(step, str)) for path in entity.sensitive)
    return any(secret[: len(names)] == names[: len(secret)] for secret in secrets)


def _put(values: Json, path: AttributePath, recipe: str) -> None:
    for step in path[:-1]:
        inner = values.get(step) if isinstance(values, dict) else values[step]
        if not isinstance(inner, dict | list):
            values[step] = {}  # a secret was left out here
        values = values[step]
    values[path[-1]] = recipe


def unlabelled(values: Json, path: AttributePath, labels: frozenset[str]) -> Json:
    """With only the entry on the path, which keeps its position."""
    entry = value_at(values, path[:2])
    kept = {name: entry[name] for name in entry.keys() - labels} if isinstance(entry, dict) else entry
    return {path[0]: [None] * int(path[1]) + [kept]}


def selected(value: Json, names: Names, within: AttributePath, *, keeps_false: bool = False) -> Json:
    """What the names lead to. Of a list of blocks, only the one on the path `within` counts, if any is."""
    inner = partial(selected, keeps_false=keeps_false)
    if isinstance(value, list):
        if within and isinstance(within[0], int) and 0 <= within[0] < len(value):
            return inner(value[within[0]], names, within[1:])
        items = [inner(item, names, ()) for item in value]
        return sorted(items, key=digest) if any(isinstance(item, dict) for item in value) else items or None
    if isinstance(value, dict) and names:
        return inner(value.get(names[0]), names[1:], within[1:] if within[:1] == names[:1] else ())
    if isinstance(value, dict):
        value = {key: inner(value[key], (), ()) for key in sorted(value, key=str)}
    is_blank = value in ("", {}) or (value is False and not keeps_false)
    return None if is_blank else value  # it says as much as leaving it out
