"""What is inferred where a plan has dropped a name, a member, a block or an ignored value."""

import pytest

from tests.support.plans import constant, holes, refers, resource, stack_of

KEY = resource("huaweicloud_kms_key.k", {})
BINDING = "huaweicloud_vpc_eip_associate.a"


def existing(address, after, index=None, **expressions):
    change, block = resource(address.removeprefix("data."), after, **expressions)
    change["change"]["after_unknown"] = {}
    for each in (change, block):
        each.update(address=address, mode="data" if address.startswith("data.") else "managed")
    if index is not None:
        change.update(address=f"{address}[{index}]", index=index)
    return change, block


def targets(entity, attribute):
    return [(link.address, link.attribute) for link in entity.refs.get(attribute, ())]


@pytest.mark.parametrize(("text", "expected"), [("s-1", [("a_b.c[0]", "network")]), ("s-12", [])])
def test_an_indexed_instance_is_linked_by_any_attribute_that_has_the_value(text, expected):
    stack = stack_of(
        existing("a_b.c", {"id": "1", "network": [{"uuid": "s-1"}]}, 0),
        existing("a_b.d", {"subnet": text}, 0, subnet={"references": ["a_b.c", "count.index"]}),
    )
    assert targets(stack.entities["a_b.d[0]"], "subnet") == expected


@pytest.mark.parametrize(
    "references", [["local.port"], ["data.a_b.c", "count.index"], ["each.key"], ["var.port"]]
)
def test_a_looked_up_port_is_found_behind_a_local_or_another_index(references):
    stack = stack_of(
        *(existing("data.a_b.c", {"network": [{"port": f"p{n}"}]}, n) for n in range(2)),
        existing(BINDING, {"port_id": "p1"}, 0, port_id={"references": references}),
    )
    assert targets(stack.entities[f"{BINDING}[0]"], "port_id") == [("data.a_b.c[1]", "network")]


@pytest.mark.parametrize(
    ("address", "attribute", "owner"),
    [
        ("huaweicloud_identity_group_membership.m", "group", "data.a_b.c"),
        ("huaweicloud_kms_key.k", "key_id", "huaweicloud_kms_key.k"),
    ],
)
def test_an_id_is_borrowed_if_an_argument_repeats_it_but_not_if_a_result_does(address, attribute, owner):
    stack = stack_of(
        existing("data.a_b.c", {"id": "0a1b"}),
        existing(address, {"id": "0a1b", attribute: "0a1b"}),
        resource("a_b.user", {"other_id": "0a1b"}, other_id=refers("local.id")),
    )
    assert targets(stack.entities["a_b.user"], "other_id") == [(owner, "id")]


@pytest.mark.parametrize(
    ("passed", "read", "is_set"),
    [
        ("huaweicloud_kms_key.k.id", "var.given", True),
        ("huaweicloud_kms_key.k.id", "var.given[0]", True),
        ("huaweicloud_kms_key.k.id", "var.given[1]", False),
        ("huaweicloud_kms_key.k", "var.given.id", True),
        ("huaweicloud_kms_key.k.id", "var.given.other", False),
        ("huaweicloud_kms_key.k", "var.given.other", False),
        ("huaweicloud_kms_key.k.id", "each.value.other", False),
        ("huaweicloud_kms_key.k.id", "module.inner.given.other", False),
    ],
)
def test_a_member_of_an_object_may_be_null_beside_an_unknown(passed, read, is_set):
    change, block = resource("huaweicloud_obs_bucket.b", {}, {"policy": True}, policy={"references": [read]})
    change["address"] = address = f"module.m.{change['address']}"
    given = refers("var.given")
    inner = {"expressions": {"given": given}, "module": {"outputs": {"given": {"expression": given}}}}
    module = {"resources": [block | {"for_each_expression": given}], "module_calls": {"inner": inner}}
    call = {"expressions": {"given": {"references": [passed]}}, "module": module}
    root = {"resources": [KEY[1]], "module_calls": {"m": call}}
    [hole] = stack_of(KEY, (change, block), configuration={"root_module": root}).entities[address].holes
    assert hole.is_set == is_set


@pytest.mark.parametrize(
    ("declared", "read", "elsewhere", "is_set"),
    [
        ({}, "var.given", "var.given", True),
        ({"type": "string"}, "var.given", "var.other.name", True),
        ({"type": ["list", "string"]}, "var.given", "var.given[0]", True),
        ({"type": ["map", "string"]}, "each.value", "var.given", False),
        ({"type": ["map", "string"]}, "var.given", "var.given", False),
        ({"default": {}}, "var.given", "var.given", False),
        ({}, "var.given", "var.given.name", False),
        ({}, "var.given", 'var.given["name"]', False),
        ({}, "module.inner.given", "module.inner.given.name", False),
    ],
)
def test_an_object_that_is_named_whole_may_give_null(declared, read, elsewhere, is_set):
    change, block = resource(
        "huaweicloud_obs_bucket.b", {}, {"policy": True}, policy={"references": [read]}, acl=refers(elsewhere)
    )
    change["address"] = address = f"module.m.{change['address']}"
    given = refers("var.given")
    inner = {"expressions": {"given": given}, "module": {"outputs": {"given": {"expression": given}}}}
    module = {
        "resources": [block | {"for_each_expression": given}],
        "variables": {"given": declared},
        "module_calls": {"inner": inner},
    }
    call = {"expressions": {"given": refers("huaweicloud_kms_key.k.id")}, "module": module}
    root = {"resources": [KEY[1]], "module_calls": {"m": call}}
    [hole] = stack_of(KEY, (change, block), configuration={"root_module": root}).entities[address].holes
    assert hole.is_set == is_set


@pytest.mark.parametrize(
    ("references", "keys", "are_set"),
    [
        (["huaweicloud_kms_key.k", "each.key"], "ab", [True, False]),
        (["huaweicloud_kms_key.k", "each.value.name"], "ab", [False, False]),
        (["huaweicloud_kms_key.k", "terraform.workspace"], "a", [False]),
        (['huaweicloud_kms_key.k["a"].id'], "ab", [True, True]),
        (["each.value"], "b", [False]),
        (["each.value"], "bc", [False, False]),
    ],
)
def test_an_entry_may_lack_the_only_unknown(references, keys, are_set):
    def keyed(change, key):
        return {**change, "address": f'{change["address"]}["{key}"]', "index": key}

    change, block = resource(
        "huaweicloud_obs_bucket.b", {}, {"policy": True}, policy={"references": references}
    )
    if references == ["each.value"]:
        block["for_each_expression"] = {"references": ['huaweicloud_kms_key.k["a"].id']}
    buckets = [keyed(change, key) for key in keys]
    stack = stack_of(KEY, (change, block), resource_changes=[keyed(KEY[0], "a"), *buckets])
    assert [stack.entities[each["address"]].holes[0].is_set for each in buckets] == are_set


@pytest.mark.parametrize(
    ("kind", "block", "is_open"),
    [
        ("vpc_network_acl", "ingress_rules", True),
        ("rds_instance_v3", "restore", True),
        ("rds_instance", "backup_strategy", False),
    ],
)
def test_an_unknown_block_is_omitted_only_if_the_provider_may_fill_it_in(kind, block, is_open):
    address = f"huaweicloud_{kind}.a"
    entity = stack_of(resource(address, {}, {block: True})).entities[address]
    assert holes(entity) == ({(block,): (False, False)} if is_open else {})


@pytest.mark.parametrize("planned", ["", None])
def test_an_ignored_literal_secret_is_unknown_and_written_in_the_template(planned):
    address, path = "huaweicloud_rds_instance.a", ("db", 0, "password")
    after = {"db": [{"password": planned}], "description": ""}
    stack = stack_of(existing(address, after, db=[{"password": constant("Xk29")}], description=constant("a")))
    assert stack.entities[address].values == {"db": [{}], "description": ""}
    assert holes(stack.entities[address]) == {path: (False, False)}
    assert stack.explainer.origin(address, path) == "template"


@pytest.mark.parametrize(
    ("second", "is_set"), [({}, False), ({"kms_key_id": refers("huaweicloud_kms_key.k.id")}, True)]
)
def test_one_blocks_argument_does_not_count_for_a_block_like_it(second, is_set):
    written = [{"size": refers("var.a"), "kms_key_id": refers("huaweicloud_kms_key.k.id")}, second]
    planned, unknown = (
        {"data_volumes": [{"size": 1}, {"size": 2}]},
        {"data_volumes": [{"kms_key_id": True}] * 2},
    )
    stack = stack_of(KEY, resource("huaweicloud_cce_node.n", planned, unknown, data_volumes=written))
    assert holes(stack.entities["huaweicloud_cce_node.n"])["data_volumes", 1, "kms_key_id"][0] == is_set


@pytest.mark.parametrize(("values", "expected"), [({"a": "a", "b": "b"}, "a"), ({"a": "b", "b": "a"}, "ab")])
def test_each_value_is_the_key_only_if_the_map_does_not_say_otherwise(values, expected):
    def keyed(name, key, **expressions):
        change, block = resource(name, {}, {"group": True} if expressions else None, **expressions)
        change.update(address=f'{name}["{key}"]', index=key)
        return change, {**block, "for_each_expression": constant(values)}

    user = keyed("a_b.d", "a", group={"references": ["a_b.c", "each.value"]})
    stack = stack_of(keyed("a_b.c", "a"), keyed("a_b.c", "b"), user)
    [hole] = (each for each in stack.entities['a_b.d["a"]'].holes if each.path == ("group",))
    assert sorted(cause.subject[7] for cause in hole.causes) == list(expected)


@pytest.mark.parametrize(
    ("read", "is_set"), [("each.value.id", True), ("each.value", False), ("each.value.peer", False)]
)
def test_a_loop_over_a_resource_may_have_remade_its_entries(read, is_set):
    change, block = resource("huaweicloud_obs_bucket.b", {}, {"policy": True}, policy={"references": [read]})
    block["for_each_expression"] = {"references": ["huaweicloud_kms_key.k"]}
    changes = [each | {"address": f'{each["address"]}["a"]', "index": "a"} for each in (KEY[0], change)]
    stack = stack_of(KEY, (change, block), resource_changes=changes)
    assert [hole.is_set for hole in stack.entities[changes[1]["address"]].holes] == [is_set]


@pytest.mark.parametrize(("helper", "name"), [("time_sleep.t", "triggers"), ("terraform_data.t", "output")])
def test_a_known_port_is_found_behind_a_helper(helper, name):
    stack = stack_of(
        existing("a_b.c", {"vip_port_id": "p1"}),
        existing(helper, {name: {"it": "p1"}}),
        existing(BINDING, {"port_id": "p1"}, port_id=refers(f"{helper}.{name}")),
    )
    assert ("a_b.c", "vip_port_id") in targets(stack.entities[BINDING], "port_id")
