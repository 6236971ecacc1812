"""The input document, whole and pruned."""

import gc
import weakref

import pytest

from policy_gate.model.stack import MASK, Entity
from policy_gate.rego.input.document import build_input, full_document, group_rules
from policy_gate.rego.reads.readset import ReadSet
from tests.rego.rule_shapes import SHAPES, whole
from tests.support.policy_input import CONTEXT, IdOf, Rules, Unknown, stack_from


@pytest.fixture(scope="module")
def reads():
    names = ("equal", "count_keys", "count_items", "hard_coded", "conftest", "no_type", "any_section")
    old = {"old": whole("input.resources.box_v1[_].values.on"), "all": whole("count(input.resources) > 1")}
    return Rules({name: SHAPES[name] for name in names} | old).reads


def sent(stack, reads, *names):
    return build_input(stack, CONTEXT, {name: reads[name] for name in names}).document


def test_the_whole_document():
    others = [
        Entity("variables", "var.v", "", "v", "", {"value": 1}),
        Entity("modules", 'module.m["k"]', "", "m", "", {"source": "./m"}),
        Entity("providers", "provider.p", "p", "p", "", {"region": "r"}),
    ]
    stack = stack_from({"box.a": {"tags": {"a": Unknown()}}, "lock.l": {"box": IdOf("box.a")}}, others=others)
    document = full_document(stack, CONTEXT, masked=False)
    assert list(document) == [
        *("schema", "resources", "data_sources", "providers", "variables", "outputs", "modules"),
        *("settings", "context"),
    ]
    assert document["resources"]["box"] == {
        "box.a": {
            "address": "box.a",
            "type": "box",
            "name": "a",
            "module": "",
            "values": {"tags": {}},
            "unknown": [["tags", "a"]],
            "refs": {},
            "referrers": {
                "lock": [{"section": "resources", "type": "lock", "address": "lock.l", "attribute": "box"}]
            },
        }
    }
    assert document["resources"]["lock"]["lock.l"]["refs"]["box"][0]["address"] == "box.a"
    assert document["variables"]["v"]["value"] == 1
    assert document["modules"]['module.m["k"]']["source"] == "./m"
    assert document["providers"]["p"]["provider.p"]["values"] == {"region": "r"}


def test_masking_hides_sensitive_paths_and_copies_and_leaves_the_stack_alone():
    values = {"db": [{"password": "x", "port": 1}], "note": "it is hunter2", "keys": {"k": Unknown()}}
    stack = stack_from({"box.a": values})
    stack.entities["box.a"].sensitive = [("db", 0, "password"), ("keys",), ("absent",)]
    masked = full_document(stack, CONTEXT, masked=True)["resources"]["box"]["box.a"]
    assert masked["values"] == {"db": [{"password": MASK, "port": 1}], "note": f"it is {MASK}", "keys": MASK}
    assert masked["unknown"] == [["keys"]]
    assert stack.entities["box.a"].values["db"][0]["password"] == "x"


def test_only_what_is_read_is_sent(reads):
    values = {"acl": "private", "on": True, "tags": {"a": {"deep": 1}}, "zones": [{"deep": 1}]}
    stack = stack_from({"box.a": values, "crate.c": values})
    assert sent(stack, reads, "equal", "count_keys", "count_items") == {
        "resources": {
            "box": {
                "box.a": {"address": "box.a", "values": {"acl": "private", "tags": {"a": {}}, "zones": [{}]}}
            }
        }
    }
    assert sent(stack, reads, "conftest") == {"resource": {"box": {"a": [{"acl": "private"}]}}}


def test_origins_are_worked_out_only_where_they_are_read(reads):
    stack = stack_from(
        {"box.a": {"on": True, "acl": "x"}, "box.b": {"on": Unknown()}, "crate.c": {"on": True}}
    )
    boxes = sent(stack, reads, "hard_coded")["resources"]["box"]
    assert [box["origins"] for box in boxes.values()] == [{"on": "template"}, {"on": "deployment"}]
    assert stack.explainer.asked == [("box.a", ("on",)), ("box.b", ("on",))]


def test_rules_whose_types_are_absent_are_left_out(reads):
    chosen = {name: reads[name] for name in ("equal", "conftest", "no_type")}
    assert [list(group.reads) for group in group_rules(stack_from({"crate.c": {}}), CONTEXT, chosen)] == [
        ["no_type"]
    ]
    assert [list(group.reads) for group in group_rules(stack_from({"box.a": {}}), CONTEXT, chosen)] == [
        list(chosen)
    ]


def test_an_old_type_name_shows_only_to_the_rules_that_ask_for_it(reads):
    stack = stack_from({"box.a": {"on": True}, "box.b": {"on": False}})
    stack.entities["box.a"].written_type = "box_v1"
    groups = group_rules(stack, CONTEXT, {name: reads[name] for name in ("old", "all", "equal")})
    assert [list(group.reads) for group in groups] == [["old"], ["all", "equal"]]
    assert sent(stack, reads, "old") == {"resources": {"box_v1": {"box.a": {"values": {"on": True}}}}}
    assert list(sent(stack, reads, "all", "equal")["resources"]) == ["box"]


def test_a_view_does_not_show_to_a_rule_that_lists_the_input(reads):
    groups = group_rules(
        stack_from({"box.a": {}}), CONTEXT, {name: reads[name] for name in ("conftest", "any_section")}
    )
    assert [list(group.reads) for group in groups] == [["conftest"], ["any_section"]]


def test_the_read_sets_of_replaced_policies_are_let_go(reads):
    stack, used = stack_from({"box.a": {"on": True}}), []
    for _ in range(10):
        update = {"equal": ReadSet.from_json(reads["equal"].to_json())}
        build_input(stack, CONTEXT, update)
        used.append(weakref.ref(update["equal"]))
    gc.collect()
    assert [reference() for reference in used[:5]] == [None] * 5
