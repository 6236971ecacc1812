"""The fixes that could be tried for a hit, the one at the end of its trace first."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from policy_gate.edits.changes import Change, ConflictError
from policy_gate.edits.placing import Placer
from policy_gate.edits.spelling import splices_for
from policy_gate.edits.text import Splice, as_edit
from policy_gate.edits.wishes import NoFixError, Wish, risk_of, sentence, suits, wishes_of
from policy_gate.model.policy import Hit
from policy_gate.model.remedy import Remedy
from policy_gate.model.result import Fix
from policy_gate.model.stack import Entity, Json, Stack
from policy_gate.source import SourceFile
from policy_gate.terraform.explain.origins import Origins

_LONGEST_PARAGRAPH = 5000  # or each finding in a long table would carry an edit for every one of its lines


class Plan(NamedTuple):
    """One way to fix one finding."""

    changes: tuple[Change, ...]
    wishes: list[Wish]
    risk: str | None

    def splices(self) -> Iterator[tuple[SourceFile, list[Splice]]]:
        for file in {change.file.path: change.file for change in self.changes}.values():
            own = [each for each in self.changes if each.file.path == file.path]
            yield file, splices_for(file, own, _LONGEST_PARAGRAPH)

    def as_fix(self, *, verified: bool = False) -> Fix:
        return Fix(
            description=sentence(self.wishes),
            edits=[as_edit(file, splice) for file, splices in self.splices() for splice in splices],
            unsafe=self.risk is not None,
            risk=self.risk,
            verified=verified,
        )


class Planner:
    def __init__(
        self,
        stack: Stack,
        origins: Origins,
        editable: Mapping[str, bytes],
        variable_file: str | None,
        parameters: Mapping[str, Json],
    ) -> None:
        self._stack, self._parameters = stack, parameters
        self._placer = Placer(stack, origins, editable, variable_file)

    def plans(self, hit: Hit, remedies: Iterable[Remedy]) -> list[Plan]:
        """The safe ones come first. Raises `NoFixError` if a remedy suits the hit, and cannot be used."""
        entity = self._stack.entities.get(hit.address or "")
        if entity is None or entity.section == "modules":
            return []
        plans, refusals = [], []
        for remedy in remedies:
            try:
                plans += self._plans(remedy, hit, entity) if suits(remedy, hit, entity) else []
            except NoFixError as error:
                refusals.append(error)
        if refusals and not plans:
            raise refusals[0]
        return sorted(plans, key=lambda plan: plan.risk is not None)

    def propose(self, hit: Hit, remedies: Iterable[Remedy]) -> tuple[Fix | None, str | None]:
        """The first plan, untried, or else why there is none."""
        try:
            plans = self.plans(hit, remedies)
            return (plans[0].as_fix() if plans else None), None
        except NoFixError as error:
            return None, self._stack.masker.mask(str(error))
        except ConflictError:
            return None, "The changes of its remedy get in each other's way."

    def _plans(self, remedy: Remedy, hit: Hit, entity: Entity) -> list[Plan]:
        wishes = wishes_of(remedy, hit, entity, self._parameters)
        for wish in wishes:
            if wish.kind == "set" and self._is_secret(entity, wish):
                raise NoFixError(f"{wish.name} is a secret, which no fix sets.")
        choices = {id(wish): self._placer.choices(entity, wish, wishes) for wish in wishes}
        wishes = [wish for wish in wishes if any(choices[id(wish)])]  # what is not there need not go
        if not wishes:
            raise NoFixError("What its remedy would change is not written in the template.")
        risk, each = risk_of(remedy, wishes, hit, entity), choices.values()
        steps = ([ways[min(step, len(ways) - 1)] for ways in each] for step in range(max(map(len, each))))
        return [
            Plan(tuple(dict.fromkeys(change for way in step for change in way)), wishes, risk)
            for step in steps
        ]

    def _is_secret(self, entity: Entity, wish: Wish) -> bool:
        is_marked = any(wish.path[: len(secret)] == secret for secret in entity.sensitive)
        return is_marked or self._stack.masker.mask(wish.name) != wish.name
