import gzip
import json

import pytest

from policy_gate.errors import InputError
from policy_gate.terraform.provider.facts import TABLE_PATH, AttributeFacts, ProviderFacts
from policy_gate.terraform.provider.table import FactsTable
from policy_gate.values.types import ANY, BOOL, NUMBER, STRING, ListType, MapType, ObjectType, SetType
from tests.support import tofu
from tools import provider_facts

FACTS = ProviderFacts()
BUCKET = "huaweicloud_obs_bucket"


def test_the_table_gives_types_flags_defaults_and_blocks():
    bucket = FACTS.block("resources", BUCKET)
    assert bucket.attributes["acl"] == AttributeFacts(STRING, "private", optional=True)
    assert bucket.attributes["bucket"] == AttributeFacts(STRING, required=True)
    assert bucket.attributes["encryption"] == AttributeFacts(BOOL, False, optional=True)
    assert bucket.attributes["tags"] == AttributeFacts(MapType(STRING), optional=True, computed=True)
    assert bucket.attributes["user_domain_names"].type == SetType(STRING)
    assert bucket.blocks["logging"].defaults == {"target_prefix": "logs/"}
    assert bucket.read_only == {"id", "bucket_domain_name", "bucket_version", "storage_info"}
    assert FACTS.block("providers", "huaweicloud").attributes["secret_key"].secret
    assert FACTS.block("resources", "terraform_data").read_only == {"id", "output"}
    assert FACTS.block("resources", "aws_s3_bucket") is None


def test_an_id_can_be_given_to_a_nested_block():
    assert "id" not in FACTS.block("resources", "huaweicloud_cbr_vault").blocks["policy"].read_only


def test_every_line_of_the_table_is_read_to_its_end():
    table = FactsTable(TABLE_PATH.read_text("utf-8"))
    assert len(table.lines) > 150
    for (section, name), line in table.lines.items():
        block = table.block(section, name)
        last = [*block.attributes, *block.blocks][-1]
        assert count_members(block) >= line.count("{") + line.count("!"), name
        assert (f"{last}{{" in line) == line.endswith("}"), name


def count_members(block):
    return len(block.attributes) + sum(1 + count_members(nested) for nested in block.blocks.values())


@pytest.mark.parametrize(
    ("written", "canonical"),
    [
        ("networking_secgroup_rule_v2", "networking_secgroup_rule"),
        ("gaussdb_mysql_instance", "taurusdb_instance"),
        ("identity_policy", "identityv5_policy"),
        ("compute_secgroup_v2", "compute_secgroup_v2"),
        ("waf_policy_v2", "waf_policy_v2"),
    ],
)
def test_old_names_come_from_the_table_and_not_from_suffixes(written, canonical):
    assert FACTS.canonical("resources", f"huaweicloud_{written}") == f"huaweicloud_{canonical}"
    assert FACTS.block("resources", f"huaweicloud_{written}") == FACTS.block(
        "resources", f"huaweicloud_{canonical}"
    )


@pytest.mark.parametrize(
    "path",
    [
        (),
        ("acl",),
        ("*", "anything"),
        ("tags", "anything"),
        ("logging", 0, "target_bucket"),
        ("logging", "*", "target_bucket"),
        ("logging", "target_bucket"),
        ("storage_info", "*", "size"),
        ("cors_rule", "*", "allowed_origins", "*"),
    ],
)
def test_paths_that_exist_need_no_explanation(path):
    assert FACTS.explain_missing("resources", BUCKET, path) is None


def test_a_missing_attribute_is_named_with_a_suggestion():
    assert FACTS.explain_missing("resources", BUCKET, ("logging", "*", "target_buket")) == (
        'huaweicloud_obs_bucket has no attribute "logging.target_buket". Did you mean "target_bucket"?'
    )
    assert '"versioning.enabled"' in FACTS.explain_missing("resources", BUCKET, ("versioning", 0, "enabled"))
    assert FACTS.explain_missing("resources", "aws_s3_bucket", ("anything",)) is None


def schema_with(block, name="acme_thing"):
    provider = {"provider": {"block": block}, "resource_schemas": {name: {"block": block}}}
    return json.dumps({"provider_schemas": {"example.com/acme/acme": provider}}).encode()


@pytest.mark.tofu
def test_opentofus_own_schema_output_is_read(tmp_path):
    (tmp_path / "main.tf").write_text('resource "terraform_data" "a" {}\n')
    facts = ProviderFacts(tofu.run(tmp_path, "providers", "schema", "-json").encode(), "schema.json")
    state = facts.block("data_sources", "terraform_remote_state")
    assert state.attributes["backend"] == AttributeFacts(STRING, required=True)
    assert state.attributes["config"].type is ANY
    assert state.read_only == {"outputs"}


def test_a_given_schema_supplies_nested_types_and_blocks():
    block = {
        "attributes": {
            "rules": {"nested_type": {"nesting_mode": "list", "attributes": {"port": {"type": "number"}}}},
            "pin": {"type": "string", "optional": True, "sensitive": True},
        },
        "block_types": {"disk": {"nesting_mode": "set", "block": {"attributes": {"gb": {"type": "number"}}}}},
    }
    facts = ProviderFacts(schema_with(block))
    thing = facts.block("resources", "acme_thing")
    assert thing.attributes["rules"].type == ListType(ObjectType({"port": NUMBER}, frozenset({"port"})))
    assert thing.attributes["pin"].secret
    assert thing.blocks["disk"].attributes["gb"].type is NUMBER
    assert facts.block("providers", "acme").attributes == thing.attributes


def test_a_given_schema_does_not_take_the_tables_defaults_away():
    facts = ProviderFacts(schema_with({"attributes": {"acl": {"type": "string"}}}, BUCKET))
    assert facts.block("resources", BUCKET).defaults["acl"] == "private"


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"{\n nope", "s.json:2: The provider schema is not JSON"),
        (b"[]", 'no "provider_schemas"'),
        (b'{"provider_schemas": {"a": 1}}', 'no "provider_schemas"'),
        (b"[" * 100_000, "not JSON"),
        ("{}".encode("utf-16"), "UTF-16"),
        (schema_with({"attributes": {"a": {"type": ["list"]}}}), "acme_thing is malformed"),
    ],
    ids=range(6),
)
def test_a_bad_schema_is_a_clear_error(data, complaint):
    with pytest.raises(InputError, match=complaint):
        ProviderFacts(data, "s.json").block("resources", "acme_thing")


def test_the_tool_adds_types_and_notices_drift(tmp_path, capsys):
    attributes = {
        "mode": {"type": "string", "optional": True, "default": 'a "b" }'},
        "days": {"type": "number", "optional": True, "default": -1},
        "pin": {"type": ["set", ["object", {"n": "number"}]], "required": True, "sensitive": True},
    }
    digest = {
        "provider": {"attributes": {"region": {"type": "string", "optional": True}}},
        "resources": {"huaweicloud_a": {"attributes": attributes}, "huaweicloud_b": {}},
        "data_sources": {},
        "aliases": {"resources": {"huaweicloud_a_v1": "huaweicloud_a"}, "data_sources": {}},
    }
    schema, table = tmp_path / "schema.json.gz", tmp_path / "facts.txt"
    schema.write_bytes(gzip.compress(json.dumps(digest).encode()))
    table.write_text("# A header\n")

    def tool(command, *types):
        return provider_facts.main([command, str(schema), *types, "--table", str(table)])

    assert tool("check") == 1
    assert tool("add", "huaweicloud_a_v1") == 0
    assert tool("check") == 0
    written = FactsTable(table.read_text())
    assert written.block("resources", "huaweicloud_b") is None
    assert written.block("resources", "huaweicloud_a").attributes == {
        "days": AttributeFacts(NUMBER, -1, optional=True),
        "mode": AttributeFacts(STRING, 'a "b" }', optional=True),
        "pin": AttributeFacts(SetType(ObjectType({"n": NUMBER}, frozenset("n"))), required=True, secret=True),
    }
    table.write_text(table.read_text().replace("=-1", "=7"))
    assert tool("check") == 1
    assert "only in the table: ['days:number=7']" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="no resource type huaweicloud_c"):
        tool("add", "huaweicloud_c")
