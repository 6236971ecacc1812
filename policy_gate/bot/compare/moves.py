"""Where a change moves a stack's resources, so that their findings move with them."""

import json
import re
from collections.abc import Iterator

from policy_gate.model.stack import Entity, Stack, Steps

_STEP = re.compile(r'\[(?:"(?:[^"\\]|\\.)*"|[^\]]*)\]|[^.[]+')


def moved_addresses(before: Stack, after: Stack) -> dict[str, str]:
    """The new address of each entity that is gone, where Terraform would keep its object."""
    arrived = {_steps(address): address for address in after.entities.keys() - before.entities.keys()}
    gone = {each: _followed(_steps(each), after) for each in before.entities if each not in after.entities}
    moved = {address: arrived.pop(steps) for address, steps in gone.items() if steps in arrived}
    for address, steps in gone.items():  # `count` was added or removed, and no block says otherwise
        implied = steps[:-1] if steps[-1] == "[0]" else (*steps, "[0]")
        if address not in moved and before.entities[address].section == "resources" and implied in arrived:
            moved[address] = arrived.pop(implied)
    renamed = {
        _query(after.entities[each]): each for each in arrived.values() if _is_data(after.entities[each])
    }
    for address in sorted(before.entities.keys() - after.entities.keys() - moved.keys()):
        if _is_data(entity := before.entities[address]) and (query := _query(entity)) in renamed:
            moved[address] = renamed.pop(query)
    return moved


def _is_data(entity: Entity) -> bool:
    return entity.section == "data_sources"


def _query(source: Entity) -> str:
    """A data source has no state, so its name does not matter. Extents tell how its unknowns are made."""
    holes = sorted(str(hole.path) for hole in source.holes)
    return json.dumps([source.module, source.type, source.provider, source.values, holes], sort_keys=True)


def _steps(address: str) -> Steps:
    return tuple(_STEP.findall(address))


def _followed(steps: Steps, stack: Stack) -> Steps:
    """A chain of moves uses each block once at most."""
    used: set[tuple[Steps, Steps]] = set()
    while found := next((each for each in _moves_of(steps, stack) if each[0] not in used), None):
        block, steps = found
        used.add(block)
    return steps


def _moves_of(steps: Steps, stack: Stack) -> Iterator[tuple[tuple[Steps, Steps], Steps]]:
    """Each `moved` block that names the address or a part of it, and where it leads."""
    start, module = 0, Steps()
    while True:
        moves = stack.moves.get(module, {})
        for end in range(len(steps), start, -1):
            if target := moves.get(steps[start:end]):
                yield (module, steps[start:end]), (*steps[:start], *target, *steps[end:])
        if steps[start] != "module" or len(steps) - start < 4:
            return
        module += (steps[start + 1],)
        start += 3 if steps[start + 2].startswith("[") else 2
