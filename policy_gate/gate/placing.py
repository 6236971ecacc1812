"""Gives each change of an execution plan an address. RFS tells a type, a name and an index, and no module."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy_gate.model.changes import ID_MARK, Change
from policy_gate.model.stack import Entity, Stack
from policy_gate.terraform.provider.names import value_at


def place_changes(changes: Sequence[Change], stack: Stack) -> list[Change]:
    """No two changes share an address, but for a resource's drift and what the deployment does to it."""
    declared: dict[tuple[str, str], list[Entity]] = defaultdict(list)
    for entity in stack.entities.values():
        if entity.section == "resources":
            declared[entity.written_type or entity.type, entity.name].append(entity)
    alike: dict[tuple[str, str, str | None], list[Change]] = defaultdict(list)
    for change in changes:
        alike[change.type, change.name, change.index].append(change)
    placed: list[Change] = []
    for (type, name, index), group in alike.items():
        candidates = [each for each in declared[type, name] if each.stand_in or _index_of(each) == index]
        made = list(_addressed([each for each in group if not each.is_drift], candidates, stack))
        placed += [*made, *_drift([each for each in group if each.is_drift], made, candidates)]
    return sorted(placed, key=lambda change: (change.address, not change.is_drift))


def _addressed(changes: Sequence[Change], candidates: Sequence[Entity], stack: Stack) -> Iterator[Change]:
    # What is deleted is no longer in the template, so a resource of that name there is another one.
    kept = [change for change in changes if change.action != "delete"]
    owners = _owners(kept, candidates)
    left = [change for change in changes if id(change) not in owners]
    for change in changes:
        if owner := owners.get(id(change)):
            yield replace(change, address=owner.address, is_placed=True)
    is_shared = len(left) > 1 or bool(owners) or any(not each.stand_in for each in candidates)
    ids = Counter(change.id for change in left)
    for number, change in enumerate(left, 1):
        address = change.local_address
        if is_shared or address in stack.entities:
            address += f"{ID_MARK}{change.id if change.id and ids[change.id] == 1 else number}"
        yield replace(change, address=address)


def _owners(changes: Sequence[Change], candidates: Sequence[Entity]) -> dict[int, Entity]:
    """The template's resource for each change that can have only one, by the change's identity."""
    if any(each.stand_in for each in candidates):
        return {}
    if len(changes) == len(candidates) == 1:
        return {id(changes[0]): candidates[0]}
    fits = {id(change): [each for each in candidates if _agrees(change, each)] for change in changes}
    claims = Counter(found[0] for found in fits.values() if len(found) == 1)
    owners = {key: found[0] for key, found in fits.items() if len(found) == 1 and claims[found[0]] == 1}
    left = [change for change in changes if id(change) not in owners]
    free = [each for each in candidates if each not in owners.values()]
    if len(left) == len(free) and all(change.action == "create" for change in left):
        owners |= dict(zip(map(id, left), free, strict=True))  # new ones have nothing to be mixed up
    return owners


def _agrees(change: Change, entity: Entity) -> bool:
    """Whether the resource has no plain value other than the one that the change leads to."""
    pairs = ((value_at(entity.values, (name,)), each.after) for name, each in change.attributes.items())
    return all(str(value) == text for value, text in pairs if text and type(value) in (str, int))


def _drift(
    changes: Sequence[Change], made: Sequence[Change], candidates: Sequence[Entity]
) -> Iterator[Change]:
    for number, change in enumerate(changes, 1):
        same = [each for each in made if each.id and each.id == change.id]
        is_alone = len(changes) == 1 and all(each.is_placed for each in made)
        if len(same) == 1:
            yield replace(change, address=same[0].address, is_placed=same[0].is_placed)
        elif is_alone and len(candidates) == 1 and not candidates[0].stand_in:
            yield replace(change, address=candidates[0].address, is_placed=True)
        else:
            mark = f"{ID_MARK}{change.id or number}" if candidates or len(changes) > 1 else ""
            yield replace(change, address=change.local_address + mark)


def _index_of(entity: Entity) -> str | None:
    return None if entity.key is None else str(entity.key)
