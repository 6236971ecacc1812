import json

import pytest

from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import Limits
from policy_gate.model.variables import VariableAssignment, VariableFile

CHINA, ABROAD = "cn-north-4", "ap-southeast-3"
PRIVATE = "rf://rfs.cn-north-4.myhuaweicloud.com/private/0a1b/network?version=="


def requiring(requirement, name="huaweicloud"):
    return f"terraform {{\n  required_providers {{\n    {name} = {requirement}\n  }}\n}}\n"


HEAD = requiring('{ source = "huawei.com/provider/huaweicloud", version = ">= 1.70.0" }')


def statuses(hits):
    return [hit.status for hit in hits]


def test_an_ordinary_template_passes_on_either_site(preflight):
    source = HEAD + 'resource "huaweicloud_vpc" "file" { name = "file(x)" } # file("x")\n'
    assert preflight(source, region=None) == []


def test_banned_functions_are_found_though_never_evaluated(preflight):
    hits = preflight(
        {
            "main.tf": """
                locals { a = true ? "" : "${core::file("a")}" }
                module "m" {
                  source = "./m"
                  count  = 0
                }
            """,
            "m/main.tf": 'output "o" {\n  value = [for x in [] : upper(basename(x))]\n}\n',
        }
    )
    assert [(hit.rule, hit.span.file.path, hit.span.line, hit.span.text) for hit in hits] == [
        ("rfs-banned-function", "main.tf", 1, 'core::file("a")'),
        ("rfs-banned-function", "m/main.tf", 2, "basename(x)"),
        ("rfs-terraform-version", "main.tf", 1, 'core::file("a")'),
    ]


def test_json_syntax_is_held_to_the_same(rules):
    template = {
        "//": "${file(1)}",
        "terraform": {"backend": {"local": {}}},
        "variable": {"v": {"default": "${file(1)}"}},
        "locals": {"a": ["${dirname(var.v)}", "$${file(1)}", "${nonsensitive(sensitive(1))}"]},
        "resource": {"terraform_data": {"a": {"provisioner": [{"local-exec": {"command": "true"}}]}}},
    }
    expected = ["backend", "banned-function", "discouraged-function?", "provisioner"]
    assert rules({"main.tf.json": json.dumps(template)}) == expected


def test_provisioners_and_cloud_blocks_are_pointed_at(preflight):
    hits = preflight("""
        terraform {
          cloud {}
        }
        resource "terraform_data" "a" {
          provisioner "local-exec" { command = "true" }
        }
    """)
    assert [(hit.rule, hit.span.line, hit.address) for hit in hits] == [
        ("rfs-backend", 2, None),
        ("rfs-provisioner", 5, "terraform_data.a"),
    ]


@pytest.mark.parametrize(
    ("kind", "in_china", "abroad", "anywhere"),
    [
        ("obs_bucket_object", ["fail"], ["fail"], ["fail"]),
        ("vod_watermark_template", ["fail"], ["fail"], ["fail"]),
        ("dis_stream", ["fail"], [], ["unknown"]),
        ("obs_bucket_object_acl", [], [], []),
    ],
)
@pytest.mark.parametrize("count", [0, 3])
def test_banned_types_depend_on_the_site(preflight, kind, count, in_china, abroad, anywhere):
    source = f'{HEAD}resource "huaweicloud_{kind}" "a" {{ count = {count} }}\n'
    found = [statuses(preflight(source, region=region)) for region in (CHINA, ABROAD, None)]
    assert found == [in_china, abroad, anywhere]


def test_another_name_for_a_banned_type_only_warns(rules):
    assert rules(HEAD + 'resource "huaweicloud_compute_keypair_v2" "a" {}') == ["resource-alias?"]


@pytest.mark.parametrize(
    ("count", "region", "expected"),
    [(1024, CHINA, []), (1025, CHINA, ["fail"]), (1025, ABROAD, []), (1025, None, ["unknown"])],
)
def test_only_china_limits_repetition(preflight, count, region, expected):
    assert (
        statuses(preflight(f'resource "terraform_data" "a" {{ count = {count} }}', region=region)) == expected
    )


@pytest.mark.parametrize(
    ("source", "refused"),
    [
        ("./m", False),
        (PRIVATE + "1.2.3-rc.1", False),
        (PRIVATE[:-1] + "1.2.3", True),
        ("terraform-huaweicloud-modules/vpc/huaweicloud", True),
        ("git::https://user:Xk29@example.com/m.git", True),
        ("../m", True),
    ],
)
def test_modules_are_local_or_private(preflight, source, refused):
    hits = preflight({"main.tf": f'module "m" {{ source = "{source}" }}', "m/main.tf": ""})
    assert [hit.rule for hit in hits] == ["rfs-module-source"] * refused
    assert not any("Xk29" in hit.message for hit in hits)


def test_a_lone_file_cannot_bring_a_module(rules):
    assert rules(snapshot_of_bytes("main.tf", b'module "m" { source = "./m" }', Limits())) == [
        "module-source"
    ]


@pytest.mark.parametrize(("depth", "expected"), [(3, []), (4, ["m/m/m/main.tf"]), (5, ["m/m/m/main.tf"])])
def test_module_depth(preflight, depth, expected):
    files = {f"{'m/' * level}main.tf": 'module "m" { source = "./m" }' for level in range(depth)}
    hits = preflight({**files, f"{'m/' * depth}main.tf": ""})
    assert [hit.span.file.path for hit in hits if hit.rule == "rfs-module-depth"] == expected


def test_a_module_that_calls_itself_is_too_deep(rules):
    assert rules('module "m" { source = "./" }') == ["module-depth"]


@pytest.mark.parametrize(
    ("calls", "in_china", "abroad", "anywhere"),
    [
        (25, [], [], []),
        (26, [], ["fail"], ["unknown"]),
        (50, [], ["fail"], ["unknown"]),
        (51, ["fail"], ["fail"], ["fail"]),
    ],
)
def test_module_count_includes_nested_calls(preflight, calls, in_china, abroad, anywhere):
    inner = "".join(f'module "m{number}" {{ source = "./leaf" }}\n' for number in range(calls - 1))
    files = {"main.tf": 'module "m" { source = "./m" }', "m/main.tf": inner, "m/leaf/main.tf": ""}
    found = [statuses(preflight(files, region=region)) for region in (CHINA, ABROAD, None)]
    assert found == [in_china, abroad, anywhere]


def test_many_instances_of_one_module_only_warn(rules):
    assert rules({"main.tf": 'module "m" {\n source = "./m"\n count = 51\n}', "m/main.tf": ""}) == [
        "near-limit?"
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (requiring('{ source = "huaweicloud/huaweicloud" }'), ["provider-source"]),
        (
            requiring('{ source = "registry.terraform.io/huaweicloud/huaweicloud" }', "hw"),
            ["provider-source"],
        ),
        (requiring('{ source = "huawei.com/private-provider/acme", version = "1.0.0" }', "acme"), []),
        (requiring('{ source = "hashicorp/random" }', "random"), ["provider-requirement?"]),
        (requiring('">= 1.70.0"'), ["provider-requirement?"]),
        (HEAD.replace(">= ", ""), ["provider-requirement?"]),
        ('resource "huaweicloud_vpc" "a" {}\nresource "huaweicloud_vpc" "b" {}', ["provider-requirement?"]),
    ],
    ids=range(7),
)
def test_provider_sources(rules, source, expected):
    assert rules(source) == expected


def test_a_required_variable_needs_a_value(preflight):
    source = 'variable "a" {}\nvariable "b" {}\nvariable "c" { default = null }\n'
    hits = preflight(source, VariableAssignment("a", "x"))
    assert [(hit.rule, hit.address) for hit in hits] == [("rfs-variable-missing", "var.b")]


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([VariableAssignment("a", "x" * 2049)], "1 to 2048 characters"),
        ([VariableAssignment("a" * 33, "x")], "a name is"),
        ([VariableAssignment(f"v{number}", "x") for number in range(101)], "101 variables"),
        ([VariableFile("a.tfvars", b"#" * 51_201)], "51,201 bytes"),
        ([VariableFile("a.tfvars", b"a = 1"), VariableAssignment("a", "2")], "both ways"),
        ([VariableFile("a.tfvars.json", b'{"a": 1}'), VariableAssignment("a", "2")], "both ways"),
    ],
    ids=range(6),
)
def test_variables_beyond_one_of_rfs_ways_warn(preflight, options, complaint):
    [hit] = preflight("", *options)
    assert hit.rule == "rfs-variable-limits"
    assert complaint in hit.message
