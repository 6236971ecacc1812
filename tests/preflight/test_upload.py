import codecs
import random

import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.inputs.load import snapshot_of_bytes
from policy_gate.limits import MIB, Limits
from policy_gate.model.variables import GivenVariables
from policy_gate.preflight import check_for_rfs
from policy_gate.preflight.packing import files_to_pack
from policy_gate.terraform.plan.reader import read_plan
from policy_gate.terraform.provider.facts import ProviderFacts
from tests.support.stacks import snapshot_of

MAIN = 'resource "terraform_data" "a" {}\n'


def notes(count):
    return {f"{number}.txt": "" for number in range(count)}


@pytest.mark.parametrize(
    ("beside_main", "expected"),
    [
        ({"README.md": "", "modules/": "", "模块/说明.txt": ""}, []),
        (notes(99), []),
        (notes(100), ["zip-file-count"]),
        ({**notes(99), "folder/": ""}, ["near-limit?"]),
        ({"a.txt": "x" * (MIB - len(MAIN))}, ["near-limit?"]),
        ({"a.txt": "x" * (MIB - len(MAIN) + 1)}, ["zip-size"]),
        ({"a.bin": random.Random(1).randbytes(MIB)}, ["zip-size", "zip-size"]),
        ({"x" * 255: ""}, []),
        ({"桶" * 86: ""}, ["zip-path"]),
        ({"/".join(["x" * 200] * 11): ""}, ["zip-path"]),
        ({"./a.txt": ""}, ["zip-path"]),
        ({"a//b.txt": ""}, ["zip-path"]),
        ({"docs\\a.txt": "", "docs\\b.txt": ""}, ["zip-names?"]),
        ({"terraform.tfvars": ""}, ["zip-tfvars"]),
        ({"env/prod.tfvars": ""}, ["zip-tfvars"]),
        ({"a.auto.tfvars": "", "a.tfvars.json": "{}", "a_override.tf": ""}, ["special-file?"] * 3),
        ({"unused/a.tf": "# 网络说明".encode("gbk")}, ["encoding"]),
        ({"a.tf.json": codecs.BOM_UTF8 + b"{}"}, ["encoding"]),
        ({"a.tf": codecs.BOM_UTF8}, []),
        ({"a.tf": '{"locals": {}}'}, ["file-type"]),
        ({"a.tf.json": "locals {}"}, ["file-type"]),
        ({"main.tofu": MAIN}, ["file-type"]),
    ],
    ids=range(22),
)
def test_a_zip_is_held_to_the_limits(rules, zipped, beside_main, expected):
    assert rules(zipped({"main.tf": MAIN, **beside_main})) == expected


def test_a_folder_zipped_by_macos_has_no_template_at_its_root(preflight, zipped):
    [hit] = preflight(zipped({"stack/": "", "stack/main.tf": MAIN, "__MACOSX/stack/._main.tf": b"\0\5\xff"}))
    assert (hit.rule, hit.status) == ("rfs-zip-root", "fail")
    assert "RF.10011157" in hit.message


def test_gbk_names_are_reported(preflight, zipped):
    snapshot = zipped({"NAME.tf": MAIN}, lambda data: data.replace(b"NAME", "网络".encode("gbk")))
    [hit] = preflight(snapshot)
    assert (hit.rule, '"网络.tf"' in hit.message) == ("rfs-zip-names", True)


@pytest.mark.parametrize(
    ("size", "expected"), [(51_200, []), (51_201, ["inline-size?"]), (MIB + 1, ["file-size"])]
)
def test_a_lone_file_has_limits_of_its_own(rules, size, expected):
    assert rules(snapshot_of_bytes("main.tf", b"#" * size, Limits())) == expected


REPOSITORY = {
    "live/main.tf": 'module "a" { source = "./modules/a" }\nmodule "b" { source = "../shared" }\n',
    "live/more.tf.json": '{"module": {"c": {"source": "./modules/c"}}}',
    "live/terraform.tfvars": "",
    "live/.hidden.tf": "",
    "live/.terraform/modules/x/main.tf": "",
    "live/big.bin": "x" * 2 * MIB,
    "live/modules/a/main.tf": 'module "b" { source = "../b" }\n',
    "live/modules/b/main.tf": MAIN,
    "live/modules/c/main.tf": MAIN,
    "live/modules/unused/main.tf": MAIN,
    "shared/main.tf": MAIN,
}


def test_a_directory_is_packed_with_its_templates_and_modules_alone():
    files = files_to_pack(snapshot_of(REPOSITORY, root="live"))
    assert list(files) == ["main.tf", *(f"modules/{name}/main.tf" for name in "abc"), "more.tf.json"]
    assert files["modules/b/main.tf"] == MAIN.encode()


def test_a_directory_is_judged_as_it_would_be_packed(preflight, rules):
    [hit] = preflight(snapshot_of(REPOSITORY, root="live"))
    assert (hit.rule, hit.span.text) == ("rfs-module-source", '"../shared"')
    assert rules({f"{number}.tf": "" for number in range(101)}) == ["zip-file-count"]


def test_a_directory_whose_modules_cannot_be_told_is_not_packed():
    with pytest.raises(TemplateError):
        files_to_pack(snapshot_of('module "a" {'))


def test_a_plan_is_an_error_and_not_a_pass():
    snapshot = snapshot_of_bytes("plan.json", b'{"format_version": "1.2", "planned_values": {}}', Limits())
    evaluation = check_for_rfs(snapshot, read_plan(snapshot, ProviderFacts()), GivenVariables(), "cn-north-4")
    assert [error.kind for error in evaluation.errors] == ["usage"]
