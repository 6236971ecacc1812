"""Which resources lie behind a finding that names none.

Rego makes one finding of equal messages, so an excuse for one resource would cover every other. The rule is
therefore asked again on parts of the stack.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Sequence, Set

from policy_gate.model.policy import Hit
from policy_gate.model.stack import Entity

Ask = Callable[[Sequence[Entity]], Set[Hit]]

_MOST_HALVINGS = 1000  # for one rule on one stack. Past it, a whole group is suspected


def named_among(entities: Sequence[Entity], names: Set[str]) -> set[str]:
    return {each.address for each in entities if not names.isdisjoint((each.type, each.written_type))}


def suspects_of(hits: Set[Hit], entities: Sequence[Entity], names: Set[str], ask: Ask) -> dict[Hit, set[str]]:
    """For hits that an empty stack does not give. `names` holds the types that the rule knows."""
    lone = _lone_positions(hits, entities, ask)
    found: dict[Hit, set[str]] = defaultdict(set, {hit: {entities[at].address} for hit, at in lone.items()})
    pending, left = deque([(entities, hits - lone.keys())]), _MOST_HALVINGS
    while pending:
        group, unexplained = pending.popleft()
        if unexplained and len(group) > 1 and left > 0:
            left -= 1
            middle = len(group) // 2
            halves = [(half, unexplained & ask(half)) for half in (group[:middle], group[middle:])]
            pending += halves
            unexplained = unexplained - halves[0][1] - halves[1][1]
        for hit in unexplained:
            found[hit].update(named_among(group, names) or (each.address for each in group))
    return found


def _lone_positions(hits: Set[Hit], entities: Sequence[Entity], ask: Ask) -> dict[Hit, int]:
    """Most have one source. Two questions tell one bit of its position, for all such hits at once."""
    positions, bit = dict.fromkeys(hits, 0), 1
    while positions and bit < len(entities):
        clear, marked = (
            ask([each for at, each in enumerate(entities) if at & bit == side]) for side in (0, bit)
        )
        positions = {
            hit: at + bit * (hit in marked)
            for hit, at in positions.items()
            if (hit in clear) != (hit in marked)
        }
        bit *= 2
    return {hit: at for hit, at in positions.items() if at < len(entities)}
