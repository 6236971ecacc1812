"""A sister provider's profile. It is read when a stack first uses that provider."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import Any

from policy_gate.model.coverage import provider_of
from policy_gate.model.needs import TypeName
from policy_gate.model.stack import AttributePath, Entity, Json
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.profile import BASE, FOLDER, provider_names, read_profile
from policy_gate.terraform.provider.sisters.mapping import TypeMapping


class Sister:
    def __init__(self, name: str, data: Mapping[str, Any]) -> None:
        self.name = name
        self.title: str = data["title"]
        self.version: str = data["version"]
        self.advice: Mapping[str, str] = data.get("advice", {})
        # The base provider's types that it lacks, while it has nothing else that does their job.
        self.lacks = frozenset(data.get("lacks", ()))
        self._data = data
        self.mappings = {
            (section, type): TypeMapping(section, type, entry)
            for section in ("resources", "data_sources")
            for type, entry in data.get(section, {}).items()
        }
        self.mappings["providers", name] = TypeMapping("providers", name, {"is": BASE, **data["provider"]})
        self._others: dict[tuple[str, str], TypeMapping] = {}

    def is_at(self, source: str | None) -> bool:
        """Whether a source address means this provider. A mirror or a fork has another host or namespace."""
        parts = (source or self.name).lower().split("/")
        return parts[-1] == self.name and "/".join(parts[-2:]) not in self._data.get("namesakes", ())

    def mapping(self, section: str, type: str) -> TypeMapping:
        """A type without a counterpart gets a name that no rule knows, and only what every type has."""
        if (key := (section, type)) not in self.mappings and key not in self._others:
            entry = {"is": f"{BASE}_{type}", "has": self._data["every_type_has"]}
            self._others[key] = TypeMapping(section, type, entry)
        return self.mappings.get(key) or self._others[key]

    @cached_property
    def by_base(self) -> Mapping[TypeName, list[TypeMapping]]:
        found: dict[TypeName, list[TypeMapping]] = {}
        for mapping in self.mappings.values():
            for one in (mapping, *mapping.parts):
                found.setdefault(TypeName(one.section, one.base), []).append(one)
        return found


@cache
def sister_named(name: str) -> Sister | None:
    return Sister(name, read_profile(FOLDER / f"{name}.toml")) if name in provider_names()[1:] else None


def all_sisters() -> list[Sister]:
    return list(filter(None, map(sister_named, provider_names())))


def sister_of(entity: Entity) -> Sister | None:
    sister = sister_named(provider_of(entity.type))
    return sister if sister and sister.is_at(entity.provider_source) else None


def secret_arguments(entity: Entity) -> Iterator[AttributePath]:
    """The paths that the entity's profile marks as sensitive, if it has one."""
    if sister := sister_of(entity):
        yield from _secrets_in(entity.values, sister.mapping(entity.section, entity.type).facts, ())


def _secrets_in(body: Json, facts: BlockFacts, path: AttributePath) -> Iterator[AttributePath]:
    if isinstance(body, list):
        for index, item in enumerate(body):
            yield from _secrets_in(item, facts, (*path, index))
    for name, value in body.items() if isinstance(body, dict) else ():
        if name in facts.blocks:
            yield from _secrets_in(value, facts.blocks[name], (*path, name))
        elif name in facts.attributes and facts.attributes[name].secret:
            yield (*path, name)


class SisterFacts(ProviderFacts):
    """What the profiles say of their types. It is too partial to evaluate a template with."""

    def block(self, section: str, type: str) -> BlockFacts | None:
        sister = sister_named(provider_of(type))
        mapping = sister and sister.mappings.get((section, type))
        return mapping.facts if mapping else super().block(section, type)
