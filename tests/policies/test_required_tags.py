"""Rego cannot see the provider's schema, so required-tags lists the types that take tags."""

import re

from policy_gate.terraform.provider.facts import TABLE_PATH, ProviderFacts
from policy_gate.values.types import MapType
from tests.support.programs import REPOSITORY


def takes_tags(block):
    tags = block.attributes.get("tags")
    return tags is not None and isinstance(tags.type, MapType) and "tags" not in block.read_only


def test_the_list_holds_every_described_type_that_takes_tags():
    facts = ProviderFacts()
    described = re.findall(
        r"^resource (huaweicloud_\w+) (?!->|exists)", TABLE_PATH.read_text("utf-8"), re.MULTILINE
    )
    rule = (REPOSITORY / "policies/general/required_tags.rego").read_text("utf-8")
    listed = set(re.findall(r'"(\w+)"', rule.partition("_taggable := ")[2]))
    assert listed == {name for name in described if takes_tags(facts.block("resources", name))}
