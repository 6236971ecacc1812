import json

import pytest

from tests.preflight.test_templates import requiring

PRIVATE = 'source = "huawei.com/private-provider/acme"'
TOFU, VERSION, DOUBT = ["opentofu-only?"], ["terraform-version?"], ["provider-requirement?"]


def validated(condition):
    return f"""
        variable "b" {{ default = [1] }}
        locals {{ most = 1 }}
        variable "a" {{
          default = [1]
          validation {{
            condition     = {condition}
            error_message = "Not ${{length(var.a)}}."
          }}
        }}
    """


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('locals { a = urldecode("a") }', TOFU),
        ('locals { a = true ? true : core::cidrcontains("10.0.0.0/8", "10.0.0.1") }', TOFU),
        ("locals { a = assumenotnull(1) }", TOFU),
        ("terraform {\n encryption {}\n}", TOFU),
        ('provider "huaweicloud" {\n alias = "a"\n for_each = {}\n}', TOFU),
        ('resource "terraform_data" "a" {\n lifecycle { enabled = true }\n}', TOFU),
        ("locals { a = issensitive(1) }", VERSION),
        ("locals { a = provider::terraform::encode_expr(1) }", VERSION),
        ("removed { from = terraform_data.old }", VERSION),
        ('variable "a" {\n default = 1\n ephemeral = true\n}', VERSION),
        ('terraform { required_version = ">= 1.11" }', VERSION),
        ('terraform { required_version = "~> 1.5.0" }', VERSION),
        (validated("var.a == var.b"), VERSION),
        (validated("length(var.a) <= local.most"), VERSION),
        (validated('alltrue([for i, x in var["a"] : x > i])'), []),
        ('terraform { required_version = ">= 0.13, < 2.0" }', []),
        ('resource "terraform_data" "a" { input = { enabled = false, ephemeral = urlencode("a") } }', []),
    ],
    ids=range(17),
)
def test_what_rfs_may_not_read_warns(rules, source, expected):
    assert rules(source) == expected


@pytest.mark.parametrize("header", ['resource "terraform_data" "a" {', 'module "m" {\n source = "./m"'])
@pytest.mark.parametrize("enabled", ["false", "1 > 2"])
def test_what_enabled_turns_off_is_no_pass(preflight, header, enabled):
    hits = preflight({"main.tf": f"{header}\n lifecycle {{ enabled = {enabled} }}\n}}", "m/main.tf": ""})
    assert [(hit.rule, hit.status) for hit in hits] == [("rfs-lifecycle-enabled", "unknown")]


def test_json_syntax_is_held_to_the_same(rules):
    validation = {"condition": "${var.a == local.one}", "error_message": "No."}
    template = {
        "locals": {"one": 1, "text": '${urldecode("a")}'},
        "variable": {"a": {"default": 1, "validation": validation}},
        "resource": {"terraform_data": {"a": {"lifecycle": {"enabled": False}}}},
        "removed": {"from": "terraform_data.old"},
    }
    assert rules({"main.tf.json": json.dumps(template)}) == ["lifecycle-enabled", *TOFU, *VERSION * 2]


def test_a_finding_in_a_json_output_keeps_the_key_that_baselines_hold(preflight):
    [hit] = preflight({"main.tf.json": json.dumps({"output": {"o": {"value": '${dirname("a/b")}'}}})})
    assert hit.key == "output:dirname"


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        *((each, []) for each in (">= 1.70.0", "~> 1.60", ">= 1.36.0, < 2.0.0")),
        *((each, DOUBT) for each in ("~> 1.41.0", ">= 9.0.0", "< 1.60", "~> 1.72.0", "= 1.72.1", "soon")),
    ],
)
def test_the_provider_needs_a_version_that_rfs_keeps(rules, version, expected):
    assert (
        rules(requiring(f'{{ source = "huawei.com/provider/huaweicloud", version = "{version}" }}'))
        == expected
    )


@pytest.mark.parametrize(
    ("version", "is_exact"),
    [("1.0.0", True), ("= 1.0.0-rc.1", True), (">= 1.0.0", False), ("~> 1.0", False), ("1.0.0, < 2", False)],
)
def test_a_private_provider_needs_an_exact_version(rules, version, is_exact):
    expected = [] if is_exact else ["provider-version"]
    assert rules(requiring(f'{{ {PRIVATE}, version = "{version}" }}', "acme")) == expected
    assert (
        rules(requiring(f"{{ {PRIVATE} }}", "acme") + f'provider "acme" {{ version = "{version}" }}')
        == expected
    )


def test_one_module_may_give_a_private_providers_version_for_all(rules):
    bare = requiring(f"{{ {PRIVATE} }}", "acme")
    call = 'module "m" { source = "./m" }'
    assert rules({"main.tf": bare + call, "m/main.tf": bare}) == DOUBT
    assert (
        rules({"main.tf": requiring(f'{{ {PRIVATE}, version = "1.0.0" }}', "acme") + call, "m/main.tf": bare})
        == []
    )
