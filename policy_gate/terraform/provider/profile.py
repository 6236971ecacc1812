"""Finds and reads the provider profiles. Each is one file, named after its provider."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from policy_gate.errors import InputError
from policy_gate.model.coverage import provider_of
from policy_gate.model.stack import Entity

BASE = "huaweicloud"  # the provider that the built-in rules are written for
FOLDER = Path(__file__).with_name("profiles")

_FORMAT = 1


@cache
def provider_names() -> tuple[str, ...]:
    """The base provider, then its sisters. No file is read for this."""
    return (BASE, *sorted(path.stem for path in FOLDER.glob("*.toml") if path.stem != BASE))


def has_sister_prefix(type: str) -> bool:
    return provider_of(type) in provider_names()[1:]


def default_provider(entities: Mapping[str, Entity], name: str) -> Entity | None:
    """The root module's block for the provider, without an alias, whatever local name it goes by."""
    blocks = (one for one in entities.values() if one.section == "providers" and one.type == name)
    return next((one for one in blocks if one.address == f"provider.{one.written_type or one.name}"), None)


def region_of(entities: Mapping[str, Entity], names: Sequence[str] = ()) -> str | None:
    """That of the first provider with a profile that the stack configures, or of the first of these."""
    blocks = (default_provider(entities, name) for name in names or provider_names())
    region = next((block.values.get("region") for block in blocks if block), None)
    return region if isinstance(region, str) and region else None


def read_profile(path: Path) -> dict[str, Any]:
    data = tomllib.loads(path.read_text("utf-8"))
    if data.get("format") != _FORMAT:
        raise InputError(f"A provider profile must have format = {_FORMAT}", None, str(path))
    return data
