"""Where entities appear in the input, so that their unknowns can be found there."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from policy_gate.model.stack import AttributePath, Entity, Json
from policy_gate.rego.input.links import Gap

# From a path in an entity's values to the path below its item that shows it, if one does.
Placing: TypeAlias = Callable[[AttributePath], AttributePath | None]


class Mount(NamedTuple):
    entity: Entity
    item: AttributePath
    place: Placing
    gaps: tuple[Gap, ...] = ()  # that the view itself has, beside those of the entity's unknowns


def under(*prefix: str) -> Placing:
    return lambda path: (*prefix, *path)


def moved(attribute: str, *prefix: str) -> Placing:
    return lambda path: (*prefix, *path[1:]) if path[:1] == (attribute,) else None


def within(shown: Json, *prefix: str) -> Placing:
    """For values that show a lone nested block as an object, where the entity has a list."""

    def place(path: AttributePath) -> AttributePath:
        steps: list[str | int] = []
        value = shown
        for step in path:
            if isinstance(value, dict) and isinstance(step, int):
                continue
            steps.append(step)
            is_item = isinstance(value, list) and isinstance(step, int) and step < len(value)
            value = value[step] if is_item else value.get(step) if isinstance(value, dict) else None
        return (*prefix, *steps)

    return place
