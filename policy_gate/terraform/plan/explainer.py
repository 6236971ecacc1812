"""What can be said afterwards about a plan's values. A plan has no source text, so there are no places."""

from collections.abc import Callable, Mapping
from functools import cached_property

from policy_gate.model.stack import AttributePath, Entity, Json, Masker, Place, Recipe, Step, ValueOrigin
from policy_gate.source import Span
from policy_gate.terraform.plan.sources import DrawnOn
from policy_gate.terraform.provider.names import strings_in, value_at

_MOST_STEPS = 8
_SHORTEST_PART = 4  # a shorter text lies within others by chance


class PlanExplainer:
    def __init__(
        self,
        entities: Mapping[str, Entity],
        sources: Mapping[str, Mapping[AttributePath, DrawnOn]],
        masker: Masker,
    ) -> None:
        self._entities = entities
        self._sources = sources
        self._masker = masker

    def place(self, address: str, path: AttributePath) -> Place | None:
        return None

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        return []

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        sources = self._sources_at(address, path) or DrawnOn()
        names = [f"var.{name}" for name in sorted(sources.variables)]
        names += [f"{each.address}.{name}".rstrip(".") for each, name in sources.attributes[:_MOST_STEPS]]
        return [Step(self._masker.mask(name), None) for name in names[:_MOST_STEPS]]

    def recipes(self, moved: Mapping[str, str]) -> Callable[[str, AttributePath], Recipe]:
        """A plan keeps of an expression only what it refers to."""

        def recipe(address: str, path: AttributePath) -> Recipe:
            names = " ".join(sorted(step.what for step in self.trace(address, path)))
            return Recipe(f"from {names}", f"from {names}")

        return recipe

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        entity = self._entities[address]
        if entity.section == "variables":
            return "deployment" if entity.values["given"] else "template"
        sources, value = self._sources_at(address, path), value_at(entity.values, path)
        if sources is None or (value is None and not sources.variables):
            return "computed"
        texts = [text for _, text in strings_in(value, ())]
        given = [self._given.get(name) for name in sources.variables]
        if any(each not in (None, "") for each in given) or (sources.opaque and self._is_given(texts)):
            return "deployment"
        if value is None and sources.attributes:
            return "computed"
        if sources.attributes or sources.opaque:
            # The plan keeps neither locals nor conditions, so the value itself has to tell.
            return "computed" if self._provided.intersection(texts) or not sources.steered else "template"
        return "template"

    def _sources_at(self, address: str, path: AttributePath) -> DrawnOn | None:
        known = self._sources.get(address, {})
        return next((known[path[:end]] for end in range(len(path), 0, -1) if path[:end] in known), None)

    def _is_given(self, texts: list[str]) -> bool:
        parts = [part for _, part in strings_in(self._given, ()) if len(part) >= _SHORTEST_PART]
        return any(part in text for part in parts for text in texts)

    @cached_property
    def _given(self) -> dict[str, Json]:
        variables = (entity for entity in self._entities.values() if entity.section == "variables")
        return {entity.name: entity.values.get("value") for entity in variables if entity.values["given"]}

    @cached_property
    def _provided(self) -> set[str]:
        """The texts that providers made, such as a data source's results or a generated password."""
        return {
            text
            for entity in self._entities.values()
            if entity.section in ("resources", "data_sources")
            for path, text in strings_in(entity.values, ())
            if self._sources_at(entity.address, path) is None
        }
