"""The tools that keep the library in step with the provider."""

import json

from tools import provider_blocks, provider_lists, relatives
from tools.provider_replacing import unlisted


def block(*names, **blocks):
    return {"attributes": {name: {"type": "string", "optional": True} for name in names}, "blocks": blocks}


def test_a_new_types_secrets_are_listed_by_kind():
    added = block("admin_pass", "password_policy", "encrypted_pwd", login=block("private_key", "user_data"))
    added["attributes"]["app_secret"] = {"type": "string", "required": True, "sensitive": True}
    added["attributes"]["email"] = {"type": "string", "required": True, "sensitive": True}
    added["attributes"]["initial_password"] = {"type": "string", "computed": True}
    lists = provider_lists.lists_from(
        {"resources": {"new": added}, "data_sources": {"found": block("password")}}
    )
    assert {name: entries for name, entries in lists.items() if entries} == {
        "passwords": {"new": ["admin_pass"]},
        "private_keys": {"new": ["login.private_key"]},
        "credentials": {"new": ["app_secret"]},
        "lookup_passwords": {"found": ["password"]},
        "scripts": {"new": ["login.user_data"]},
    }


def test_each_kind_of_relative_is_named_until_it_has_a_reason(tmp_path, capsys):
    volume = block("size", "zone", "kms_id")
    resources = {
        "huaweicloud_evs_volume": volume,
        "huaweicloud_evsv9_volume": block(),
        "huaweicloud_evs_volume_share_switch": block(),
        "huaweicloud_evs_read_replica": block(),
        "huaweicloud_edge_volume": volume,
        "huaweicloud_evs_snapshot": volume,
    }
    schema, excuses = tmp_path / "schema.json", tmp_path / "excuses.toml"
    schema.write_text(json.dumps({"provider": {}, "aliases": {}, "data_sources": {}, "resources": resources}))
    (tmp_path / "rule.rego").write_text(
        "# huaweicloud_edge_volume\nx := input.resources.huaweicloud_evs_volume"
    )

    def named(excused):
        excuses.write_text(f"unjudged = [{{ types = {json.dumps(excused)} }}]")
        status = relatives.main([str(schema), "--policies", str(tmp_path), "--excuses", str(excuses)])
        lines = capsys.readouterr().out.splitlines()
        return [line.split()[0] for line in lines] if status else []

    expected = sorted(resources.keys() - {"huaweicloud_evs_volume", "huaweicloud_evs_snapshot"})
    assert named([]) == expected
    assert named(expected) == []
    assert named([*expected, "huaweicloud_gone"]) == ["huaweicloud_gone"]


def test_an_argument_that_newly_replaces_its_resource_is_missed_in_the_table():
    block = {"attributes": {name: {"force_new": True} for name in ("bucket", "versioning")}}
    schema = {"resources": {"huaweicloud_obs_bucket": block, "huaweicloud_not_in_the_table": block}}
    assert list(unlisted(schema)) == ["huaweicloud_obs_bucket.versioning"]


def test_only_a_block_that_is_seen_not_to_be_computed_is_unfilled():
    source = provider_blocks.without_raw_strings("""func Thing() *schema.Resource {
    return &schema.Resource{
        Schema: map[string]*schema.Schema{
            "filled": {
                Optional: true,
                Description: `two
lines`,
                Computed: true,
            },
            "given": {
                Optional: true,
                Elem: &schema.Resource{
                    Schema: map[string]*schema.Schema{
                        "inner": {
                            Optional: true,
                            Computed: true,
                        },
                    },
                },
            },
            "unread": made(1),
        },
    }
}""").replace("    ", "\t")
    thing = block(filled=block(), given=block(inner=block()), unread=block())
    assert list(provider_blocks.unfilled(thing, source, source)) == ["given"]
