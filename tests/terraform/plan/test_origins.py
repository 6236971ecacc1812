"""Where a plan's secret came from, when its expression draws on more than the secret."""

import json
from base64 import b64encode
from urllib.parse import quote_plus

import pytest

from tests.support.plans import refers, resource, stack_of

WRITTEN, GIVEN, DRAWN, HOST = "Xk9vQ2mm@1", 'Giv"en9!/ab', "Dr4wn&byChance", "10.0.0.7"
PEM = "-----BEGIN PRIVATE KEY-----\nQUJDREVGR0hJSktM\nTU5PUFFSU1RVVldY\n-----END PRIVATE KEY-----\n"
VARIABLES = {"password": GIVEN, "user": "deployer", "private_key": PEM}
SECRET = "huaweicloud_csms_secret.s"
ADDRESS, RANDOM = "huaweicloud_networking_vip.v.ip_address", "random_password.p.result"
KNOWN = (
    resource("huaweicloud_networking_vip.v", {"ip_address": HOST}),
    resource("random_password.p", {"result": DRAWN}),
)
NEW = (
    resource("huaweicloud_networking_vip.v", {}, {"ip_address": True}),
    resource("random_password.p", {}, {"result": True}),
    resource("huaweicloud_identity_access_key.k", {}),
    resource("acme_store.s", {}, {"data": True}),
)


def document(**fields):
    return json.dumps(fields)


def encoded(text):
    return b64encode(text.encode()).decode()


@pytest.mark.parametrize(
    ("text", "references", "expected"),
    [
        (document(host=HOST, password=WRITTEN), [ADDRESS], "template"),
        (document(token=GIVEN, password=WRITTEN), ["var.password"], "template"),
        (encoded(document(token=GIVEN, password=WRITTEN)), ["var.password"], "template"),
        (document(token=GIVEN, password=WRITTEN), ["local.all"], "template"),
        (document(token=DRAWN, password=WRITTEN), [RANDOM], "template"),
        (document(token=GIVEN.upper(), password=WRITTEN), ["var.password"], "template"),
        (f"mysql://root:Xk9vQ2mm1@{HOST}/app", [ADDRESS], "template"),
        (WRITTEN + HOST, [ADDRESS], "template"),
        (document(Host=HOST, Port=5432), [ADDRESS], "computed"),
        (document(host=HOST, password=DRAWN), [ADDRESS, RANDOM], "computed"),
        (document(token=GIVEN, password=DRAWN), ["var.password", RANDOM], "computed"),
        (document(user="deployer", password=DRAWN), ["local.all"], "computed"),
        (f"mysql://root:{quote_plus(DRAWN)}@{HOST}/app", [ADDRESS, RANDOM], "computed"),
        (document(host=HOST, password=GIVEN), [ADDRESS, "var.password"], "deployment"),
        (document(credentials={"user": "app", "password": GIVEN}), ["var.password"], "deployment"),
        (document(user="app", password=GIVEN.upper()), ["var.password"], "deployment"),
        (document(user="deployer", private_key=PEM), ["var.user", "var.private_key"], "deployment"),
        (document(authorization="Basic " + encoded(f"app:{GIVEN}")), ["local.all"], "deployment"),
    ],
)
def test_each_secret_in_a_known_text_is_judged_alone(text, references, expected):
    secret = resource(SECRET, {"secret_text": text}, secret_text=refers(*references))
    stack = stack_of(*KNOWN, secret, variables=VARIABLES)
    assert stack.explainer.origin(SECRET, ("secret_text",)) == expected


@pytest.mark.parametrize(
    ("references", "expected"),
    [
        ([ADDRESS], "unknown"),
        (["huaweicloud_networking_vip.v"], "unknown"),
        ([ADDRESS, "var.user"], "unknown"),
        ([ADDRESS, "var.password"], "deployment"),
        ([ADDRESS, RANDOM], "computed"),
        ([ADDRESS, "local.password"], "computed"),
        (["random_password.p"], "computed"),
        (["huaweicloud_identity_access_key.k.id"], "computed"),
        (["acme_store.s.data"], "computed"),
    ],
)
def test_an_unknown_secret_cannot_come_from_an_address(references, expected):
    secret = resource(SECRET, {}, {"secret_text": True}, secret_text={"references": references})
    stack = stack_of(*NEW, secret, variables=VARIABLES)
    assert stack.explainer.origin(SECRET, ("secret_text",)) == expected


@pytest.mark.parametrize(
    ("kind", "name", "expected"),
    [
        ("config_map", "PEER", "computed"),
        ("config_map", "DB_PASSWORD", "unknown"),
        ("secret", "DB_HOST", "computed"),
        ("secret", "DSN", "unknown"),
    ],
)
def test_an_unknown_entry_is_doubted_only_where_a_secret_belongs(kind, name, expected):
    address = f"huaweicloud_cciv2_{kind}.a"
    change, block = resource(address, {"data": {}}, {"data": {name: True}}, data=refers(ADDRESS))
    change["change"]["after_sensitive"] = {"data": {name: True}}
    stack = stack_of(*NEW, (change, block))
    assert stack.explainer.origin(address, ("data", name)) == expected


def test_a_given_entry_does_not_excuse_the_next():
    address = "huaweicloud_cciv2_secret.a"
    secret = resource(address, {"data": {"a": GIVEN, "b": WRITTEN}}, data=refers("var.password"))
    explainer = stack_of(secret, variables=VARIABLES).explainer
    assert [explainer.origin(address, ("data", name)) for name in "ab"] == ["deployment", "template"]


@pytest.mark.parametrize(
    ("read", "declared"),
    [
        *((read, {}) for read in ("each.value", "var.all.b", "var.all[1]")),
        *(("var.all", each) for each in ({"default": {}}, {"default": []}, {"type": ["list", "string"]})),
    ],
)
def test_a_given_member_of_a_modules_variable_does_not_excuse_the_next(read, declared):
    changes = []
    for key, text in {"a": GIVEN, "b": WRITTEN}.items():
        change, block = resource(SECRET, {"secret_text": text}, secret_text={"references": [read]})
        changes.append(change | {"address": f'module.m.{SECRET}["{key}"]', "index": key})
    module = {
        "resources": [block | {"for_each_expression": refers("var.all")}],
        "variables": {"all": declared},
    }
    root = {"module_calls": {"m": {"expressions": {"all": refers("var.password")}, "module": module}}}
    stack = stack_of(variables=VARIABLES, resource_changes=changes, configuration={"root_module": root})
    origins = [stack.explainer.origin(each["address"], ("secret_text",)) for each in changes]
    assert origins == ["deployment", "template"]


@pytest.mark.parametrize(
    ("name", "text", "is_hidden"),
    [
        ("DB_HOST", "db.example.com", False),
        ("dbUser", "deployer", False),
        ("REPORT", WRITTEN, True),
        ("DB_PASSWORD_APP_USER", "weakword", True),
        ("TOKEN_CI_USER", WRITTEN, True),
        ("MONGO_HOST", encoded("mongodb://root:Xk9vQ2mm1@db/app"), True),
    ],
)
def test_a_secrets_entry_is_hidden_unless_it_is_public(name, text, is_hidden):
    stack = stack_of(resource("huaweicloud_cciv2_secret.a", {"data": {name: text}}))
    assert (("data", name) in stack.entities["huaweicloud_cciv2_secret.a"].sensitive) == is_hidden
