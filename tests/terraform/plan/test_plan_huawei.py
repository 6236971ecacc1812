"""Plans written in the shape that the Huawei Cloud provider gives them, since it cannot plan offline."""

import hashlib

import pytest

from tests.support.plans import constant, holes, refers, resource, stack_of

BUCKET = "huaweicloud_obs_bucket.b"
KEY = resource("huaweicloud_kms_key.k", {})


def test_what_the_provider_will_choose_is_absent_and_no_hole():
    after = {"bucket": "logs", "acl": "private", "kms_key_id": None, "logging": [], "cors_rule": []}
    unknown = {"policy": True, "region": True, "bucket_domain_name": True, "tags": True, "logging": []}
    bucket = stack_of(resource(BUCKET, after, unknown, bucket=constant("logs"))).entities[BUCKET]
    assert bucket.values == {"bucket": "logs", "acl": "private"}
    assert bucket.holes == []
    assert "bucket_domain_name" in bucket.read_only
    assert bucket.left_to_provider == {"policy", "region", "tags"}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (constant(None), None),
        (refers("var.none"), None),
        (refers("huaweicloud_kms_key.k.id"), (True, True)),
        (refers("var.text", "huaweicloud_kms_key.k.id"), (False, True)),
        (refers("var.text"), (False, False)),
        (refers("local.policy"), (False, False)),
        ({}, (False, False)),
    ],
)
def test_an_optional_computed_argument_is_a_hole_unless_it_is_null(expression, expected):
    bucket = resource(BUCKET, {}, {"policy": True}, policy=expression)
    stack = stack_of(KEY, bucket, variables={"none": None, "text": "a"})
    assert holes(stack.entities[BUCKET]).get(("policy",)) == expected


def test_blocks_are_lists_and_old_type_names_are_mapped():
    address = "huaweicloud_rds_instance_v3.db"
    after = {"db": [{"password": "Xk29-fq7"}], "volume": [{"size": 40}], "timeouts": {"create": "1h"}}
    unknown = {"db": [{"port": True}], "volume": [{"disk_encryption_id": True}], "backup_strategy": True}
    written = {
        "db": [{"password": constant("Xk29-fq7")}],
        "volume": [{"size": constant("40"), "disk_encryption_id": refers("huaweicloud_kms_key.k.id")}],
        "timeouts": {"create": constant("1h")},
    }
    stack = stack_of(KEY, resource(address, after, unknown, **written))
    database = stack.entities[address]
    assert database.type == "huaweicloud_rds_instance"
    assert database.values == {**after, "timeouts": [{"create": "1h"}]}
    assert holes(database) == {("volume", 0, "disk_encryption_id"): (True, True)}
    assert database.sensitive == [("db", 0, "password")]
    assert stack.explainer.origin(address, ("db", 0, "password")) == "template"


def test_reordered_blocks_are_matched_with_their_own_expressions():
    after = {"logging": [{"target_bucket": "a"}, {"target_bucket": "z"}]}
    written = [
        {"target_bucket": constant("z"), "agency": refers("local.a")},
        {"target_bucket": constant("a")},
    ]
    bucket = resource(BUCKET, after, {"logging": [{"agency": True}] * 2}, logging=written)
    assert list(holes(stack_of(bucket).entities[BUCKET])) == [("logging", 1, "agency")]


def test_unknowns_of_a_dynamic_block_are_holes_since_the_plan_does_not_keep_it():
    bucket = resource(BUCKET, {"logging": [{}]}, {"logging": [{"target_bucket": True}], "cors_rule": True})
    relevant = [{"resource": "acme_list.l", "attribute": ["items"]}]
    stack = stack_of(resource("acme_list.l", {}, {"items": True}), bucket, relevant_attributes=relevant)
    assert list(holes(stack.entities[BUCKET])) == [("logging", 0, "target_bucket"), ("cors_rule",)]


def test_without_a_configuration_every_unknown_argument_is_a_hole():
    bucket = resource(BUCKET, {}, {"policy": True, "bucket_domain_name": True})
    assert list(holes(stack_of(bucket, configuration=None).entities[BUCKET])) == [("policy",)]


def test_links_come_from_references_and_names_but_not_from_a_choice():
    named = [resource(f"huaweicloud_obs_bucket.{name}", {"bucket": name}) for name in "ab"]
    both = refers("var.flag", "huaweicloud_obs_bucket.a.id", "huaweicloud_obs_bucket.b.id")
    names = refers("var.flag", "huaweicloud_obs_bucket.a.bucket", "huaweicloud_obs_bucket.b.bucket")
    entities = stack_of(
        *named,
        resource("huaweicloud_obs_bucket_acl.either", {}, {"bucket": True}, bucket=both),
        resource("huaweicloud_obs_bucket_acl.taken", {"bucket": "b"}, bucket=names),
        resource("huaweicloud_obs_bucket_policy.literal", {"bucket": "b"}, bucket=constant("b")),
        variables={"flag": False},
    ).entities
    assert entities["huaweicloud_obs_bucket.a"].referrers == []
    assert [link.address.partition(".")[2] for link in entities[BUCKET].referrers] == ["taken", "literal"]
    assert holes(entities["huaweicloud_obs_bucket_acl.either"]) == {("bucket",): (True, False)}


def test_providers_give_the_region_and_the_origin_of_their_credentials():
    expressions = {
        "region": refers("var.region"),
        "access_key": constant("AKID0000"),
        "secret_key": refers("var.sk"),
        "insecure": constant("true"),
        "auth_url": refers("var.host"),
    }
    stack = stack_of(
        variables={"region": "cn-north-4", "sk": "Xk29-fq7", "host": "iam.example.com"},
        providers={"huaweicloud": {"name": "huaweicloud", "expressions": expressions}},
    )
    provider = stack.entities["provider.huaweicloud"]
    assert stack.region == "cn-north-4"
    assert provider.values["insecure"] is True
    assert list(holes(provider)) == [("auth_url",)]
    origins = [stack.explainer.origin(provider.address, (name,)) for name in ("access_key", "secret_key")]
    assert origins == ["template", "deployment"]
    assert "AKID0000" not in stack.masker.mask("AKID0000")


@pytest.mark.parametrize(
    ("kind", "found"),
    [("identity_role", {"id": "0a1b"}), ("identity_permissions", {"permissions": [{"id": "0a1b"}]})],
)
def test_a_known_id_links_to_its_lookup_although_it_came_through_a_local(kind, found):
    address, grant = f"data.huaweicloud_{kind}.admin", "huaweicloud_identity_group_role_assignment.g"
    lookup = [each | {"address": address, "mode": "data"} for each in resource(address[5:], found)]
    lookup[0]["change"]["after_unknown"] = {}
    stack = stack_of(lookup, resource(grant, {"role_id": "0a1b"}, role_id=refers("local.role")))
    assert [link.address for link in stack.entities[address].referrers] == [grant]


SCRIPT = "#!/bin/sh\nexport DB_PASSWORD=Xk29-fq7"


@pytest.mark.parametrize(
    ("expression", "variables", "expected"),
    [(constant(SCRIPT), {}, SCRIPT), (refers("var.a"), {"a": SCRIPT}, SCRIPT), ({}, {"a": "other"}, None)],
)
def test_a_scripts_digest_is_not_taken_for_its_text(expression, variables, expected):
    address, after = (
        "huaweicloud_compute_instance.a",
        {"user_data": hashlib.sha1(SCRIPT.encode()).hexdigest()},
    )
    server = stack_of(resource(address, after, user_data=expression), variables=variables).entities[address]
    assert server.values.get("user_data") == expected
    assert holes(server) == ({} if expected else {("user_data",): (True, False)})


@pytest.mark.parametrize("script", [SCRIPT, ""])
def test_a_script_in_a_nested_block_is_found_by_its_digest(script):
    address, written = "huaweicloud_cce_node.a", [{"postinstall": constant(script) if script else {}}]
    after = {"extend_params": [{"postinstall": hashlib.sha1(script.encode()).hexdigest()}]}
    node = stack_of(resource(address, after, extend_params=written)).entities[address]
    assert node.values == {"extend_params": [{"postinstall": script}]}


def test_the_secret_constants_of_a_module_are_masked():
    module = {
        "variables": {"a": {"default": "Xk29-fq7", "sensitive": True}, "b": {"default": "ordinary"}},
        "outputs": {"c": {"expression": constant("Lm41-zr8"), "sensitive": True}},
    }
    stack = stack_of(configuration={"root_module": {"module_calls": {"m": {"module": module}}}})
    assert stack.masker.mask("Xk29-fq7 Lm41-zr8 ordinary") == "(sensitive) (sensitive) ordinary"


SECRET = "Xk29-fq7"
_, SWITCHED_OFF = resource("huaweicloud_rds_instance.a", {}, db=[{"password": constant(SECRET)}])
PROVISIONED = resource("a_b.c", {})[1] | {"provisioners": [{"expressions": {"command": constant(SCRIPT)}}]}
STORED = {"address": "a_b.c", "values": {"a": SECRET}, "sensitive_values": {"a": True}}
PROVIDER = {
    "name": "huaweicloud",
    "module_address": "module.m",
    "expressions": {"secret_key": constant(SECRET)},
}


@pytest.mark.parametrize(
    "part",
    [
        {"configuration": {"root_module": {"resources": [SWITCHED_OFF]}}},
        {"configuration": {"root_module": {"resources": [PROVISIONED]}}},
        {"configuration": {"provider_config": {"module.m:huaweicloud": PROVIDER}}},
        {"prior_state": {"values": {"outputs": {"a": {"value": SECRET, "sensitive": True}}}}},
        {"prior_state": {"values": {"root_module": {"resources": [STORED]}}}},
        {"resource_drift": [{"change": {"before": {"a": SECRET}, "before_sensitive": {"a": True}}}]},
    ],
)
def test_a_secret_that_no_entity_holds_is_masked(part):
    assert stack_of(**part).masker.mask(SECRET) == "(sensitive)"


@pytest.mark.parametrize(
    ("drawn_on", "variables", "expected"),
    [
        (["local.passwords", "var.stage"], {"stage": "prod"}, "template"),
        (["var.stage"], {"stage": "prod"}, "template"),
        (["local.password"], {"stage": "prod"}, "template"),
        (["var.generate_password"], {"generate_password": False}, "template"),
        (["var.server"], {"server": {"name": "web", "password": None}}, "template"),
        (["var.server"], {"server": {"login": "Xk29-prod-fq7"}}, "deployment"),
        (["local.password"], {"login": "Xk29-prod-fq7\n"}, "deployment"),
        (["local.password"], {"password": "Xk29"}, "deployment"),
        (["var.password"], {"password": "WGsyOS1wcm9kLWZxNw=="}, "deployment"),
    ],
)
def test_a_variable_that_only_chooses_a_password_does_not_give_it(drawn_on, variables, expected):
    address = "huaweicloud_compute_instance.a"
    server = resource(address, {"admin_pass": "Xk29-prod-fq7"}, admin_pass=refers(*drawn_on))
    assert stack_of(server, variables=variables).explainer.origin(address, ("admin_pass",)) == expected


def test_a_providers_key_from_a_local_may_be_hard_coded():
    provider = {"name": "huaweicloud", "expressions": {"secret_key": refers("local.key")}}
    stack = stack_of(providers={"huaweicloud": provider})
    assert stack.explainer.origin("provider.huaweicloud", ("secret_key",)) == "template"


@pytest.mark.parametrize(
    ("argument", "value", "is_linked"),
    [("port_id", "0a1b", True), ("fixed_ip", "10.0.0.5", True), ("fixed_ip", "10.0.0.50", False)],
)
def test_a_known_port_or_address_links_although_it_came_through_a_local(argument, value, is_linked):
    address, binding = "huaweicloud_compute_instance.a", "huaweicloud_vpc_eip_associate.a"
    stack = stack_of(
        resource(address, {"network": [{"port": "0a1b", "fixed_ip_v4": "10.0.0.5"}]}),
        resource(binding, {argument: value}, **{argument: refers("local.server")}),
    )
    assert [link.address for link in stack.entities[address].referrers] == [binding] * is_linked


@pytest.mark.parametrize(
    ("name", "found", "expected"),
    [
        ("name", "acme", "template"),
        ("body", '{"a": "Xk29-fq7"}', "computed"),
        ("hex", "Xk29", "computed"),
        ("password", "WGsyOS1mcTc=", "computed"),
    ],
)
def test_an_attribute_that_only_chooses_a_password_does_not_compute_it(name, found, expected):
    address = "huaweicloud_compute_instance.a"
    server = resource(address, {"admin_pass": SECRET}, admin_pass=refers(f"a_b.c.{name}"))
    stack = stack_of(resource("a_b.c", {name: found}), server)
    assert stack.explainer.origin(address, ("admin_pass",)) == expected


@pytest.mark.parametrize(
    ("drawn_on", "variables", "expected"),
    [
        (["var.env"], {"env": "prod"}, "template"),
        (["var.token_kind"], {"token_kind": "static"}, "template"),
        (["terraform.workspace", "var.sk"], {"sk": SECRET}, "template"),
        (["a_b.c.input"], {}, "template"),
        (["var.sk", "var.sk"], {"sk": SECRET}, "deployment"),
        (["var.is_prod"], {"is_prod": True}, "template"),
        (["var.env", "var.sk"], {"env": "prod", "sk": SECRET}, "template"),
        (["var.env", "a_b.c.name"], {"env": "prod"}, "template"),
        (["var.secret_key"], {"secret_key": ""}, "template"),
        ([], {}, "template"),
        (["var.hw_ak"], {"hw_ak": SECRET}, "deployment"),
        (["var.login"], {"login": "A1" * 10}, "deployment"),
        (["var.account"], {"account": {"secret_key": SECRET}}, "deployment"),
        (["a_b.c.name"], {}, "computed"),
    ],
)
def test_a_variable_that_may_only_choose_a_providers_key_does_not_give_it(drawn_on, variables, expected):
    provider = {"name": "huaweicloud", "expressions": {"secret_key": refers(*drawn_on) if drawn_on else {}}}
    other = resource("a_b.c", {"input": SECRET}, input=constant(SECRET))
    stack = stack_of(other, variables=variables, providers={"huaweicloud": provider})
    assert stack.explainer.origin("provider.huaweicloud", ("secret_key",)) == expected
    assert stack.entities["provider.huaweicloud"].values.get("secret_key") not in ("prod", "")


@pytest.mark.parametrize(
    ("drawn_on", "variables", "expected"),
    [
        (["var.own", "var.password"], {"own": False, "password": "Lm41-zr8"}, "template"),
        (["var.passwords"], {"passwords": {"prod": "Lm41-zr8"}}, "template"),
        (["var.token_kind"], {"token_kind": "static"}, "template"),
        (["a_b.c.password"], {}, "template"),
        (["a_b.c.input"], {}, "template"),
        (["local.password"], {}, "template"),
        (["var.own", "var.password"], {"own": True, "password": SECRET}, "deployment"),
        (["var.own", "var.password"], {"own": True, "password": "WGsyOS1mcTc="}, "deployment"),
    ],
)
def test_a_literal_is_not_excused_by_an_unused_secret_or_by_a_copy(drawn_on, variables, expected):
    address = "huaweicloud_compute_instance.a"
    server = resource(address, {"admin_pass": SECRET}, admin_pass=refers(*drawn_on))
    other = resource("a_b.c", {"password": "", "input": SECRET, "output": SECRET}, input=constant(SECRET))
    stack = stack_of(other, server, variables=variables)
    assert stack.explainer.origin(address, ("admin_pass",)) == expected


@pytest.mark.parametrize("path", [("env", "value"), ("string_data", "login")])
def test_an_entry_is_not_given_because_it_holds_a_variables_text_by_chance(path):
    holder = resource("a_b.c", {path[0]: {path[1]: "Xk29-prod-fq7"}}, **{path[0]: refers("local.entries")})
    assert stack_of(holder, variables={"stage": "prod"}).explainer.origin("a_b.c", path) == "template"


@pytest.mark.parametrize("condition", ["terraform.workspace", "count.index", "each.key", "a_b.c.name"])
def test_any_condition_may_leave_an_argument_to_the_provider(condition):
    written = {"references": [condition, *refers("huaweicloud_kms_key.k.id")["references"]]}
    bucket = resource(BUCKET, {}, {"policy": True}, policy=written)
    [hole] = stack_of(KEY, resource("a_b.c", {"name": "dev"}), bucket).entities[BUCKET].holes
    assert not hole.is_set


@pytest.mark.parametrize(("other", "is_set"), [("terraform.workspace", False), ("count.index", True)])
def test_only_count_index_is_taken_for_the_index_that_a_plan_drops(other, is_set):
    written = {"references": [other, "huaweicloud_kms_key.k"]}
    counted = [
        ({**change, "address": f"{change['address']}[0]", "index": 0}, declared)
        for change, declared in (KEY, resource(BUCKET, {}, {"policy": True}, policy=written))
    ]
    [hole] = stack_of(*counted).entities[f"{BUCKET}[0]"].holes
    assert hole.is_set == is_set


@pytest.mark.parametrize(("expression", "notes"), [(constant("logs"), 0), (refers("local.name"), 1)])
def test_a_note_says_when_something_was_inferred(expression, notes):
    stack = stack_of(resource(BUCKET, {"bucket": "logs"}, bucket=expression))
    assert ["were inferred" in each.message for each in stack.warnings] == [True] * notes
