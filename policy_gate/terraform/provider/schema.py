"""Reads the output of `tofu providers schema -json`."""

import json
from typing import Any

from policy_gate.errors import InputError
from policy_gate.source import decode_text
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.provider.table import COLLECTIONS
from policy_gate.values.types import ANY, ObjectType, Primitive, TupleType, Type

_HINT = "Write it with `tofu providers schema -json > schema.json`, after `tofu init`."
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)


class ProviderSchema:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name or None
        self._schemas: dict[tuple[str, str], Any] = {}
        try:
            document = json.loads(decode_text(data, name))
        except json.JSONDecodeError as error:
            raise InputError(
                f"The provider schema is not JSON: {error.msg}", _HINT, self._name, error.lineno
            ) from None
        except (ValueError, RecursionError):
            raise InputError("The provider schema is not JSON that can be read", _HINT, self._name) from None
        try:
            for source, provider in document["provider_schemas"].items():
                self._index(source, provider)
        except _MALFORMED:
            raise InputError('The file holds no "provider_schemas"', _HINT, self._name) from None

    def _index(self, source: str, provider: Any) -> None:
        if "provider" in provider:
            self._schemas["providers", source.rpartition("/")[2]] = provider["provider"]
        for section, key in (("resources", "resource_schemas"), ("data_sources", "data_source_schemas")):
            for name, schema in (provider.get(key) or {}).items():
                self._schemas[section, name] = schema

    def block(self, section: str, name: str) -> BlockFacts | None:
        if (section, name) not in self._schemas:
            return None
        try:
            return _block(self._schemas[section, name]["block"], is_resource=section == "resources")
        except _MALFORMED:
            raise InputError(f"The schema of {name} is malformed", _HINT, self._name) from None


def _block(schema: Any, *, is_resource: bool = False, labelled: bool = False) -> BlockFacts:
    attributes = {
        name: AttributeFacts(
            _attribute_type(attribute),
            None,
            *(attribute.get(flag) is True for flag in ("required", "optional", "computed", "sensitive")),
        )
        for name, attribute in schema.get("attributes", {}).items()
    }
    blocks = {
        name: _block(nested["block"], labelled=nested.get("nesting_mode") == "map")
        for name, nested in schema.get("block_types", {}).items()
    }
    return BlockFacts(attributes, blocks, is_resource, labelled)


def _attribute_type(attribute: Any) -> Type:
    if "nested_type" not in attribute:
        return _type(attribute["type"])
    nested = attribute["nested_type"]
    members = {name: _attribute_type(member) for name, member in nested.get("attributes", {}).items()}
    item = ObjectType(members, frozenset(members))
    collection = COLLECTIONS.get(nested.get("nesting_mode"))
    return collection(item) if collection else item


def _type(written: Any) -> Type:
    if isinstance(written, str):
        return ANY if written == "dynamic" else Primitive(written)
    kind, inner = written[:2]
    if kind == "object":
        # All optional, since the plugin SDK lets a list of objects be written as blocks.
        return ObjectType({name: _type(member) for name, member in inner.items()}, frozenset(inner))
    if kind == "tuple":
        return TupleType(tuple(_type(member) for member in inner))
    return COLLECTIONS[kind](_type(inner))
