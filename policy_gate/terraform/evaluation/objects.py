"""A resource instance as other expressions see it: what is configured is known, and the rest is not."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal

from policy_gate.model.coverage import provider_of
from policy_gate.terraform.loading.declarations import Content, Resource
from policy_gate.terraform.provider.conform import ArgumentError, conform
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.provider.names import ID_ATTRIBUTES, assigns_ids
from policy_gate.terraform.provider.profile import provider_names
from policy_gate.values.convert import null_of
from policy_gate.values.deep import type_of
from policy_gate.values.marks import (
    EPHEMERAL,
    SENSITIVE,
    SEVERAL,
    UNDETERMINED,
    WITH_TEXT,
    Blank,
    Cause,
    Reference,
    alterations,
)
from policy_gate.values.pieces import is_assigned, is_often_empty
from policy_gate.values.presence import presence_as
from policy_gate.values.types import ANY, STRING, MapType
from policy_gate.values.value import Marked, OpenObject, Presence, Unknown, Value, is_null, unmark, with_marks

# Down a long chain of resources, the marks and causes of all before would pile up.
_MOST_INHERITED = 32
_TEXT_MAPS = BlockFacts(
    dict.fromkeys(("annotations", "keepers", "labels", "tags", "triggers"), AttributeFacts(MapType(STRING))),
    {},
)


def resource_object(
    resource: Resource, address: str, values: dict[str, Value], facts: BlockFacts | None
) -> Value:
    view = _View(
        address, "computed" if resource.mode == "resource" else "data", assigns=assigns_ids(resource.type)
    )
    if resource.mode == "resource" and resource.type == "terraform_data":
        return view.terraform_data(values)
    if (
        resource.mode == "resource"
        and type(unmark(values.get(ID_ATTRIBUTES.get(resource.type, "")))[0]) is str
    ):
        values = {"id": values[ID_ATTRIBUTES[resource.type]], **values}
    if facts is None:
        values = _as_probably_typed(resource, values)
    whole = view.block(values, [resource.content], facts, "")
    return Marked(whole, frozenset({EPHEMERAL})) if resource.mode == "ephemeral" else whole


def _as_probably_typed(resource: Resource, values: dict[str, Value]) -> dict[str, Value]:
    """A provider converts its arguments, and `==` does not: a tag written as `true` is read as "true"."""
    profiled, typed = _profiled(resource), dict(values)
    for name, value in values.items():
        with suppress(ArgumentError):  # then it is of another type
            if profiled and (name in profiled.attributes or name in profiled.blocks):
                typed[name] = conform({name: value}, profiled).get(name, value)
            elif name in _TEXT_MAPS.attributes and isinstance(unmark(value)[0], dict):
                typed[name] = conform({name: value}, _TEXT_MAPS)[name]
    return typed


def _profiled(resource: Resource) -> BlockFacts | None:
    if provider_of(resource.type) not in provider_names()[1:]:
        return None
    from policy_gate.terraform.provider.sisters.profiles import sister_named

    sister = sister_named(provider_of(resource.type))
    section = "data_sources" if resource.mode == "data" else "resources"
    mapping = sister and sister.mappings.get((section, resource.type))
    return mapping.facts if mapping else None


class _View:
    def __init__(self, address: str, kind: Literal["computed", "data"], *, assigns: bool) -> None:
        self._address = address
        self._kind = kind
        self._assigns = assigns

    def terraform_data(self, values: dict[str, Value]) -> Value:
        given = values.get("input")
        output = (
            None
            if is_null(given)
            else Unknown(self._causes("output"), type_of(given), presence=presence_as(given, ANY))
        )
        identifier = Unknown(self._causes("id"), STRING, not_null=True, presence=Presence.SUPPLIED)
        identifier = replace(identifier, pieces=(Blank("assigned", identifier.causes),))
        whole = {"input": None, "triggers_replace": None, **values, "id": identifier, "output": output}
        if "store" in whole:
            whole["store"] = Unknown(self._causes("store"), presence=Presence.SUPPLIED)
        return {name: self._linked(value, name) for name, value in whole.items()}

    def block(
        self, values: dict[str, Value], written: list[Content], facts: BlockFacts | None, path: str
    ) -> Value:
        items: dict[str, Value] = {}
        for name, value in values.items():
            nested = [item.content for content in written for item in content.blocks.get(name, ())]
            inner = facts.blocks.get(name) if facts else None
            if (nested or inner) and type(value) is tuple:
                items[name] = self._blocks(value, nested, inner, path + name)
            elif not is_null(value):
                items[name] = self._linked(value, path + name)
        causes = frozenset({Cause(self._kind, f"{self._address}.{path}".removesuffix("."))})
        return OpenObject(items, partial(self._absent, facts, path), causes)

    def _blocks(
        self, blocks: tuple[Value, ...], written: list[Content], facts: BlockFacts | None, path: str
    ) -> Value:
        if unknown := [block.causes for block in blocks if type(block) is Unknown]:
            return self._linked(Unknown(frozenset().union(*unknown), not_null=True), path)
        return tuple(
            self.block(block, written, facts, f"{path}.") if type(block) is dict else block
            for block in blocks
        )

    def _absent(self, facts: BlockFacts | None, path: str, name: str) -> Value:
        declared = facts.attributes.get(name) if facts else None
        is_id = name == "id" and not path
        if declared and not declared.computed and not is_id and self._kind == "computed":
            return null_of(declared.type)
        of_type = declared.type if declared else STRING if is_id else ANY
        # Reading an attribute that the type does not have fails, which `try` would turn into its fallback.
        presence = Presence.SET if facts and not declared and not is_id else Presence.SUPPLIED
        causes = self._causes(path + name)
        pieces = (Blank("assigned" if is_assigned(name) else "record", causes),) if self._assigns else ()
        if self._assigns and is_often_empty(name):
            presence, pieces = Presence.NOT_NULL, ()
        unknown = Unknown(causes, of_type, not_null=is_id, presence=presence, pieces=pieces)
        secret = declared is not None and declared.secret
        return self._linked(with_marks(unknown, frozenset({SENSITIVE} if secret else ())), path + name)

    def _causes(self, attribute: str) -> frozenset[Cause]:
        return frozenset({Cause(self._kind, f"{self._address}.{attribute}")})

    def _linked(self, value: Value, attribute: str) -> Value:
        value, marks = unmark(value)
        if len(marks) > _MOST_INHERITED and len(marks - alterations(marks)) > _MOST_INHERITED:
            marks &= {SENSITIVE, EPHEMERAL, SEVERAL, UNDETERMINED, WITH_TEXT}
        if type(value) is Unknown and len(value.causes) > _MOST_INHERITED:
            value = replace(value, causes=self._causes(attribute), pieces=())
        return Marked(value, marks | {Reference(self._address, attribute)})
