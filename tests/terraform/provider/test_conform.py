import pytest

from policy_gate.terraform.export import export
from policy_gate.terraform.provider.conform import ArgumentError, conform, written_path
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown
from tests.support.stacks import stack_of, valid_stack

UNKNOWN = Unknown(frozenset({Cause("variable", "var.x")}))


def facts_of(name):
    return ProviderFacts().block("resources", f"huaweicloud_{name}")


def planned(name, **values):
    return export(conform(values, facts_of(name)))


def test_values_take_the_attributes_type():
    rule = planned("networking_secgroup_rule", port_range_min="22", ports=22, protocol=6).values
    assert (rule["port_range_min"], rule["ports"], rule["protocol"]) == (22, "22", "6")
    bucket = planned("obs_bucket", encryption="true", tags={"n": 1}, user_domain_names=("b", "a", "b")).values
    assert bucket["encryption"] is True
    assert bucket["tags"] == {"n": "1"}
    assert bucket["user_domain_names"] == ["a", "b"]
    assert planned("taurusdb_instance", ssl_option=False).values["ssl_option"] == "false"


def test_defaults_fill_what_is_omitted_or_null_even_within_blocks():
    bucket = planned("obs_bucket", acl=None, logging=({"target_bucket": "audit"},), cors_rule=()).values
    assert bucket["acl"] == "private"
    assert bucket["versioning"] is False
    assert bucket["logging"] == [{"target_bucket": "audit", "target_prefix": "logs/"}]
    assert not {"cors_rule", "policy", "id"} & bucket.keys()


def test_an_unknown_never_takes_the_default():
    bucket = planned("obs_bucket", acl=UNKNOWN, logging=UNKNOWN, cors_rule=(UNKNOWN,))
    assert "acl" not in bucket.values
    assert {hole.path for hole in bucket.holes} == {("acl",), ("logging",), ("cors_rule", 0)}


def test_a_block_written_as_an_object_becomes_a_list():
    assert planned("rds_instance", volume={"size": "40"}).values["volume"] == [{"size": 40}]


def test_what_the_table_does_not_know_is_kept():
    assert planned("obs_bucket", from_the_future={"a": "1"}).values["from_the_future"] == {"a": "1"}
    assert conform({"a": "1"}, None) == {"a": "1"}


def test_what_the_provider_calls_sensitive_is_marked():
    assert planned("rds_instance", db=({"password": "x"},)).sensitive == [("db", 0, "password")]


@pytest.mark.parametrize(
    ("values", "path"),
    [
        ({"encryption": "hunter2"}, ("encryption",)),
        ({"tags": ("hunter2",)}, ("tags",)),
        ({"cors_rule": ({}, {"max_age_seconds": "hunter2"})}, ("cors_rule", 1, "max_age_seconds")),
        ({"logging": "hunter2"}, ("logging",)),
    ],
)
def test_an_unconvertible_value_names_the_attribute_and_not_the_value(values, path):
    with pytest.raises(ArgumentError) as caught:
        conform(values, facts_of("obs_bucket"))
    assert caught.value.path == path
    assert path[-1] in caught.value.message
    assert "hunter2" not in caught.value.message


def test_a_conformed_path_leads_back_to_the_written_item():
    values = {"user_domain_names": ("z", 5, "z", "a"), "logging": {"target_bucket": "b"}, "tags": {"a": "b"}}
    facts = facts_of("obs_bucket")
    assert [written_path(values, facts, ("user_domain_names", n))[1] for n in range(3)] == [1, 3, 0]
    assert written_path(values, facts, ("user_domain_names", 3)) == ("user_domain_names",)
    assert written_path(values, facts, ("logging", 0, "target_bucket")) == ("logging", "target_bucket")
    assert written_path(values, facts, ("tags", "a")) == ("tags", "a")


def test_a_sets_item_is_never_placed_on_another_items_line():
    stack = valid_stack("""
        resource "huaweicloud_obs_bucket" "b" {
          user_domain_names = [
            "z.example.com",
            "a.example.com",
          ]
        }
    """)
    place = stack.explainer.place("huaweicloud_obs_bucket.b", ("user_domain_names", 0))
    assert "a.example.com" in place.value.text


def test_an_unconvertible_value_is_located_in_the_template():
    stack = stack_of('resource "huaweicloud_obs_bucket" "b" {\n  bucket = "b"\n  versioning = "yes"\n}\n')
    assert [(error.line, '"versioning"' in error.message) for error in stack.errors] == [(3, True)]
