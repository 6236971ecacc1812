"""Which resources lie behind a finding that names none.

Rego makes one finding of equal messages, so an excuse for one resource would cover every other. The rule is
therefore asked again on parts of the stack.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property

from policy_gate.model.policy import Hit
from policy_gate.model.stack import Entity
from policy_gate.rego.reads.inspected import Bodies, Inspected

Ask = Callable[[Sequence[Entity]], Set[Hit]]

_MOST_HALVINGS = 1000  # for one rule on one stack. Past it, a whole group is suspected
_MOST_ROUNDS = 20  # of taking offenders away. The same holds past it


class Inquiry:
    """Into the failures of one rule that have only a message to tell their resource."""

    def __init__(
        self,
        entities: Sequence[Entity],
        rule: Inspected,
        ask: Callable[[Sequence[Entity]], Set[Hit] | None],
        address_of: Callable[[Hit], str | None],
    ) -> None:
        """`ask` gives None if the rule breaks or runs out of time."""
        self._entities, self._rule, self._try, self._address_of = entities, rule, ask, address_of
        self._lacks_answer = False

    def _ask(self, entities: Sequence[Entity]) -> Set[Hit]:
        hits = self._try(entities)
        self._lacks_answer |= hits is None and bool(entities)
        return hits or set()

    @cached_property
    def of_empty_stack(self) -> Set[Hit]:
        return self._ask([])

    def suspects(self, hits: Set[Hit], entities: Sequence[Entity]) -> dict[Hit, set[str]]:
        """For those that name no resource."""
        vague = {hit for hit in hits if not self._address_of(hit)}
        lacks = vague and vague & self.of_empty_stack
        totals = {hit for hit in vague if self._rule.adds_up(self._rule.bodies_of(hit))}
        found = _suspects_of(vague - lacks - totals, entities, self._ask)
        for hit in vague - found.keys():
            named = _named(entities, self._rule.names_in(self._rule.bodies_of(hit)))
            # A message for what is missing may be that for what is wrong too, and no question tells which.
            found[hit] = named if named or hit in lacks else {each.address for each in entities}
        return found

    def hidden(self, hits: Set[Hit], suspects: Mapping[Hit, set[str]]) -> dict[Hit, set[str]]:
        """A message may tell of only the first offender. The next shows once that one is taken away."""
        bodies = {hit: self._rule.bodies_of(hit) for hit in hits}
        behind: dict[Bodies, set[str]] = {each: set() for each in bodies.values()}
        rest, gone = self._entities, set[str]().union(*(self._sources(hit, suspects) for hit in hits))
        for rounds_left in range(_MOST_ROUNDS, -1, -1):
            if not gone:
                break
            rest, gone = [each for each in rest if each.address not in gone], set()
            fresh = {hit for hit in self._ask(rest) if hit not in self.of_empty_stack}
            suspects = self.suspects(fresh, rest)
            for hit in fresh:
                for each in filter(self._rule.bodies_of(hit).intersection, behind):
                    sources = self._sources(hit, suspects)
                    gone |= sources
                    behind[each] |= sources if rounds_left else _group(rest, self._rule.names)
        if self._lacks_answer:  # any resource may have been the one that it would have named
            return {hit: _group(self._entities, self._rule.names) for hit in hits}
        return {hit: behind[each] for hit, each in bodies.items()}

    def _sources(self, hit: Hit, suspects: Mapping[Hit, set[str]]) -> set[str]:
        return {address} if (address := self._address_of(hit)) else suspects.get(hit, set())


def _named(entities: Sequence[Entity], names: Set[str]) -> set[str]:
    return {each.address for each in entities if not names.isdisjoint((each.type, each.written_type))}


def _group(entities: Sequence[Entity], names: Set[str]) -> set[str]:
    return _named(entities, names) or {each.address for each in entities}


def _suspects_of(hits: Set[Hit], entities: Sequence[Entity], ask: Ask) -> dict[Hit, set[str]]:
    """Those that give each hit alone. A hit that takes several together is left out."""
    lone = _lone_positions(hits, entities, ask)
    found: dict[Hit, set[str]] = defaultdict(set, {hit: {entities[at].address} for hit, at in lone.items()})
    pending, left, joint = deque([(entities, hits - lone.keys())]), _MOST_HALVINGS, set[Hit]()
    while pending:
        group, unexplained = pending.popleft()
        if len(group) == 1:
            for hit in unexplained:
                found[hit].add(group[0].address)
            continue
        if unexplained and left > 0:
            left -= 1
            middle = len(group) // 2
            halves = [(half, unexplained & ask(half)) for half in (group[:middle], group[middle:])]
            pending += halves
            unexplained = unexplained - halves[0][1] - halves[1][1]
        joint |= unexplained
    return {hit: sources for hit, sources in found.items() if hit not in joint}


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
