"""Gives each change of an execution plan an address. RFS tells a type, a name and an index, and no module."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from policy_gate.model.changes import ID_MARK, Change, Difference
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
    # So may be what is replaced, if a module was not read: the waiver of its namesake must not excuse it.
    has_unread = any(note.kind == "module" for note in stack.warnings)
    kept = [each for each in changes if not (each.destroys if has_unread else each.action == "delete")]
    placed = {} if any(each.stand_in for each in candidates) else _placed(kept, candidates)
    yield from placed.values()
    left = [change for change in changes if id(change) not in placed]
    is_shared = len(left) > 1 or any(not each.stand_in for each in candidates)
    ids = Counter(change.id for change in left)
    for number, change in enumerate(left, 1):
        address = change.local_address
        if is_shared or address in stack.entities:
            address += f"{ID_MARK}{change.id if change.id and ids[change.id] == 1 else number}"
        yield replace(change, address=address)


def _placed(changes: Sequence[Change], candidates: Sequence[Entity]) -> dict[int, Change]:
    """Each change that can be tied to a resource of the template, by the identity that it had."""
    fits = {id(change): [each for each in candidates if _agrees(change, each)] for change in changes}
    claims = Counter(found[0] for found in fits.values() if len(found) == 1)
    owners = {key: found[0] for key, found in fits.items() if len(found) == 1 and claims[found[0]] == 1}
    placed = {id(each): _at(each, owners[id(each)]) for each in changes if id(each) in owners}
    left = [change for change in changes if id(change) not in owners]
    taken = set(owners.values())
    free = [each for each in candidates if each not in taken]
    if len(left) == len(free) and len({change.actions for change in left}) == 1:
        common = _in_common(left)  # the same is done to all, though it is not known which is which
        placed |= {id(change): _at(common, entity) for change, entity in zip(left, free, strict=True)}
    return placed


def _at(change: Change, entity: Entity) -> Change:
    return replace(change, address=entity.address, is_placed=True)


def _in_common(changes: Sequence[Change]) -> Change:
    first = changes[0]
    attributes = {name: Difference(None, None) for change in changes for name in change.attributes}
    for name, difference in first.attributes.items():
        if all(change.attributes.get(name) == difference for change in changes):
            attributes[name] = difference
    return replace(
        first,
        id="" if changes[1:] else first.id,
        reason=first.reason if all(change.reason == first.reason for change in changes) else "",
        is_import=any(change.is_import for change in changes),
        attributes=attributes,
    )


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
