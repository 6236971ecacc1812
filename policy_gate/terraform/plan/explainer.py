"""What can be said afterwards about a plan's values. A plan has no source text, so there are no places."""

from collections.abc import Callable, Mapping
from functools import cached_property
from hashlib import sha1

from policy_gate.model.stack import AttributePath, Entity, Json, Masker, Place, Recipe, Step, ValueOrigin
from policy_gate.source import Span
from policy_gate.terraform.plan.sources import DrawnOn
from policy_gate.terraform.plan.values import has_flag
from policy_gate.terraform.provider.names import last_name, strings_in, value_at
from policy_gate.terraform.secrets.nature import is_secret_name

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
        if sources is None:
            return "computed"
        if value is None and entity.section == "providers" and sources.opaque and not sources.attributes:
            # The value is not kept, and a local may well be a literal.
            return "deployment" if self._has_given_secret(sources) else "template"
        if value is None and not sources.variables:
            return "computed"
        texts = [text for _, text in strings_in(value, ())]
        is_secret = is_secret_name(last_name(path)) or path in entity.sensitive
        if texts and is_secret:
            if self._is_given_secret(texts, sources):
                return "deployment"
        elif any(self._given.get(name) not in (None, "") for name in sources.variables) or (
            sources.opaque and self._is_given(texts)
        ):
            return "deployment"
        if value is None and sources.attributes:
            return "computed"
        if sources.attributes or sources.opaque:
            # The plan keeps neither locals nor conditions, so the value itself has to tell.
            is_drawn = not sources.steered and (not (texts and is_secret) or _may_supply(sources, texts))
            return "computed" if is_drawn or self._provided.intersection(texts) else "template"
        return "template"

    def _sources_at(self, address: str, path: AttributePath) -> DrawnOn | None:
        known = self._sources.get(address, {})
        return next((known[path[:end]] for end in range(len(path), 0, -1) if path[:end] in known), None)

    def _is_given(self, texts: list[str]) -> bool:
        parts = [part for _, part in strings_in(self._given, ()) if len(part) >= _SHORTEST_PART]
        return any(part in text for part in parts for text in texts)

    def _is_given_secret(self, texts: list[str], sources: DrawnOn) -> bool:
        """A given variable may only choose among literals, as in `local.passwords[var.environment]`."""
        if self._has_given_secret(sources):
            return True
        for name in self._given if sources.opaque else sources.variables:
            for path, part in strings_in(self._given.get(name), (name,)):
                for text in texts:
                    is_telling = self._names_secret(path) or 2 * len(part) > len(text)
                    if text in part or (is_telling and len(part) >= _SHORTEST_PART and part in text):
                        return True
        return False

    def _has_given_secret(self, sources: DrawnOn) -> bool:
        """Such a variable counts even if its text does not show, since it may have been decoded."""
        given = {name: self._given.get(name) for name in sources.variables}
        return any(text and self._names_secret(path) for path, text in strings_in(given, ()))

    def _names_secret(self, path: AttributePath) -> bool:
        """Of a path that starts with a root variable's name."""
        is_marked = self._entities[f"var.{path[0]}"].values["sensitive"]
        return bool(is_marked) or any(is_secret_name(step) for step in path if isinstance(step, str))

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


def _may_supply(sources: DrawnOn, texts: list[str]) -> bool:
    """Whether a secret can come from the attributes. Otherwise they only chose among literals."""
    for resource, name in sources.attributes:
        read = (name,) if name else ()
        flags = resource.sensitive if resource.sensitive is True else value_at(resource.sensitive, read)
        if has_flag(flags) or is_secret_name(name):
            return True
        for _, part in strings_in(value_at(resource.after, read), ()):
            digest = sha1(part.encode(errors="replace"), usedforsecurity=False).hexdigest()
            is_telling = len(part) >= _SHORTEST_PART
            if any(text in part or text == digest or (is_telling and part in text) for text in texts):
                return True
    return False
