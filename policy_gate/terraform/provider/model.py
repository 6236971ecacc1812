"""The shape of one resource type, data source or provider block."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from policy_gate.values.types import Type
from policy_gate.values.value import Value


class AttributeFacts(NamedTuple):
    type: Type
    default: Value = None
    required: bool = False
    optional: bool = False
    computed: bool = False
    secret: bool = False


@dataclass(frozen=True)
class BlockFacts:
    attributes: Mapping[str, AttributeFacts]
    blocks: Mapping[str, "BlockFacts"]
    is_resource: bool = False
    labelled: bool = False  # its blocks form a map by label, not a list

    @cached_property
    def read_only(self) -> frozenset[str]:
        """The attributes that only the provider sets."""
        # The plugin SDK declares each resource's `id` optional, yet refuses a value for it.
        return frozenset(
            name
            for name, attribute in self.attributes.items()
            if attribute.computed and (not attribute.optional or (self.is_resource and name == "id"))
        )

    @cached_property
    def chosen_if_omitted(self) -> frozenset[str]:
        """The arguments for which the provider chooses a value if the template gives none."""
        return frozenset(name for name, facts in self.attributes.items() if facts.computed) - self.read_only

    @cached_property
    def null_if_omitted(self) -> frozenset[str]:
        return frozenset(name for name, facts in self.attributes.items() if not facts.computed)

    @cached_property
    def listed_blocks(self) -> Mapping[str, "BlockFacts"]:
        return {name: facts for name, facts in self.blocks.items() if not facts.labelled}

    @cached_property
    def defaults(self) -> Mapping[str, Value]:
        return {name: facts.default for name, facts in self.attributes.items() if facts.default is not None}
