"""The profiles themselves, which rules they let apply, and the way back to a sister's names."""

import pytest

from policy_gate.model.needs import BodyNeeds, Need, TypeName
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.sisters.mapping import facts_at
from policy_gate.terraform.provider.sisters.profiles import all_sisters, sister_named
from policy_gate.terraform.provider.sisters.scope import applies
from policy_gate.terraform.provider.sisters.translation import own_settings
from policy_gate.terraform.provider.sisters.wording import Wording
from policy_gate.terraform.provider.table import builtin_table
from tests.support.stacks import valid_stack

OTC = "opentelekomcloud"
BUCKET = TypeName("resources", "huaweicloud_obs_bucket")
POLICY = TypeName("resources", "huaweicloud_obs_bucket_policy")


@pytest.mark.parametrize("sister", all_sisters(), ids=lambda sister: sister.name)
def test_a_profile_names_only_what_exists(sister):
    for base, mappings in sister.by_base.items():
        assert builtin_table().block(*base), base
        assert base.name not in sister.lacks
        for mapping in mappings:
            assert mapping.name.startswith(sister.name)
            assert mapping.lacks.isdisjoint(mapping.own_names)
            for names in (*mapping.own_names, *mapping.lacks):
                assert facts_at(mapping.base_facts, names), (mapping.name, names)
            for names in mapping.own_names:
                is_block = isinstance(facts_at(mapping.base_facts, names), BlockFacts)
                assert is_block == (mapping.counterpart(names).form == "blocks")


@pytest.mark.parametrize(
    ("needs", "expected"),
    [
        ([Need(BUCKET, ("acl",))], True),
        ([Need(BUCKET, ("tags", "owner"))], True),
        ([Need(BUCKET, ("acl",)), Need(BUCKET, ("policy",))], True),
        ([Need(BUCKET, ("policy",))], False),
        ([Need(BUCKET, ("acl",)), Need(BUCKET, ("multi_az",))], False),
        ([Need(BUCKET, ("acl",)), Need(BUCKET, ("added_next_year",))], False),
        ([Need(BUCKET, ("logging", None, "target_bucket"))], True),
        ([Need(BUCKET, ("logging", None, "agency"))], False),
        ([Need(BUCKET, ("logging", None), is_whole=True)], False),
        ([Need(BUCKET, (), is_whole=True)], False),
        ([Need(BUCKET, (None,))], False),
        ([Need(POLICY, ("bucket",), is_linked=True)], True),
        ([Need(POLICY, ("policy_format",), is_linked=True)], False),
        ([Need(BUCKET, ("acl",)), Need(TypeName("resources", "huaweicloud_obs_bucket_acl"))], True),
        ([Need(BUCKET, ("acl",)), Need(TypeName("resources", "huaweicloud_added_next_year"))], False),
        ([Need(BUCKET, ("acl",)), Need(TypeName("", None), (), is_whole=True)], False),
    ],
)
def test_a_rule_applies_only_if_the_profile_speaks_of_all_that_it_reads(needs, expected):
    sister = sister_named(OTC)
    body = BodyNeeds(frozenset({BUCKET}), frozenset({BUCKET}), frozenset(needs))
    assert applies("new", [body], sister, sister.mapping("resources", f"{OTC}_obs_bucket")) is expected


@pytest.mark.parametrize(
    ("type", "path", "value", "expected"),
    [
        ("obs_bucket", ("acl",), "private", [(("acl",), "private")]),
        ("obs_bucket", ("tags", "owner"), "shop", [(("tags", "owner"), "shop")]),
        ("obs_bucket", ("encryption",), True, None),
        ("obs_bucket", ("multi_az",), True, None),
        ("obs_bucket", ("force_destroy",), None, [(("force_destroy",), None)]),
        ("evs_volume_v3", ("cascade",), None, None),
        ("s3_bucket", ("versioning",), True, [(("versioning", 0, "enabled"), True)]),
        ("ecs_instance_v1", ("data_disks", 1, "kms_key_id"), "k", [(("data_disks", 1, "kms_id"), "k")]),
        (
            "blockstorage_volume_v2",
            ("kms_id",),
            "k",
            [(("metadata", "__system__cmkid"), "k"), (("metadata", "__system__encrypted"), "1")],
        ),
        ("cts_tracker_v3", ("enabled",), True, [(("status",), "enabled")]),
        ("identity_role_v3", ("policy",), "{}", None),
        (
            "lb_listener_v3",
            ("access_policy",),
            "white",
            [(("ip_group", 0, "type"), "white"), (("ip_group", 0, "enable"), True)],
        ),
    ],
)
def test_the_way_back_from_a_setting(type, path, value, expected):
    stack = valid_stack({"main.tf": f'resource "{OTC}_{type}" "a" {{}}'})
    assert own_settings(stack.entities[f"{OTC}_{type}.a"], path, value) == expected


def test_wording_leaves_the_users_text_and_drops_what_cannot_be_done():
    sister = sister_named(OTC)
    wording = Wording(sister, sister.mapping("resources", f"{OTC}_ecs_instance_v1"))
    text = 'key_pair is "key_pair", as in a.key_pair["admin_pass"]'
    assert wording.message(text) == text.replace("key_pair", "key_name", 1)
    assert wording.message("eip_id is not set, and no key_pair is") == "No key_name is"
    advice = "Set `key_pair`. Or set `agent_list`. It needs a provider newer than 1.72.1. Then restart."
    assert wording.advice("new", advice) == "Set `key_name`. Then restart."
    assert "agent_list" not in wording.advice("new", "Set `agent_list`.")


def test_what_a_profile_marks_as_sensitive_is_masked():
    stack = valid_stack({"main.tf": 'resource "sbercloud_identity_user" "a" { phone = "5550100123" }'})
    assert "5550100123" not in stack.masker.mask("It is 5550100123")
