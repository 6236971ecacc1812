"""How many of a stack's resources the rules cover, and what `on_uncovered` makes of the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping

from policy_gate.errors import CoverageError
from policy_gate.model.coverage import ResourceKind, is_utility
from policy_gate.model.result import Coverage
from policy_gate.model.stack import Entity, Stack

_HINT = "Write a rule for the type, or set `on_uncovered` to `warn`."


class StackCoverage:
    def __init__(self, stack: Stack, applied: Mapping[str, frozenset[ResourceKind]]) -> None:
        """`applied` has, by rule, what each applied to."""
        self.stack, self._applied = stack, applied
        self._counts: Counter[ResourceKind] = Counter()
        self._first: dict[ResourceKind, Entity] = {}
        for entity in stack.entities.values():
            if entity.section == "resources":
                self._counts[kind := ResourceKind.of(entity)] += 1
                self._first.setdefault(kind, entity)
        self._covered = frozenset[ResourceKind]().union(*applied.values())

    def rules_by_type(self) -> dict[str, list[str]]:
        found: dict[str, set[str]] = {}
        for rule, kinds in self._applied.items():
            for kind in kinds:
                found.setdefault(kind.type, set()).add(rule)
        return {type: sorted(rules) for type, rules in sorted(found.items())}

    def report(self) -> Coverage:
        uncovered: Counter[str] = Counter()
        for kind in sorted(self._counts.keys() - self._covered):
            uncovered[kind.type] += self._counts[kind]
        return Coverage(covered=self._counts.total() - uncovered.total(), uncovered=dict(uncovered))

    def gaps(self) -> dict[str, Entity]:
        """Each uncovered type of a cloud provider, with its first resource."""
        firsts = {kind.type: one for kind, one in reversed(self._first.items()) if kind not in self._covered}
        return {type: firsts[type] for type in sorted(firsts) if not _is_utility(firsts[type])}

    def refusals(self, is_known: Callable[[Entity], bool]) -> Iterator[tuple[Entity, CoverageError]]:
        """For each gap that no rule knows, its first resource and an error."""
        counts = self.report().uncovered
        for type, first in self.gaps().items():
            if not is_known(first):
                resources = "1 resource is" if counts[type] == 1 else f"{counts[type]:,} resources are"
                yield first, CoverageError(f"No rule knows {type}, so {resources} not checked", _HINT)


def _is_utility(resource: Entity) -> bool:
    """A type's first word says nothing if its provider's source names another."""
    provider = (resource.provider_source or resource.type).rpartition("/")[2].lower()
    return is_utility(resource.type) and is_utility(provider)
