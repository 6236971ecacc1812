import json

import pytest

from policy_gate.terraform.calls import local_calls
from policy_gate.terraform.loading.files import forget_parsed_files, forget_unshared_files
from policy_gate.terraform.stack import ModuleSources
from policy_gate.values.marks import Cause
from tests.support.hcl_text import block, call, called, data
from tests.support.stacks import inputs_of, snapshot_of, stack_of, valid_stack
from tests.terraform.stack_cases import ECHO


def remote(source, *lines):
    return block('module "a"', f'source = "{source}"', *lines)


def installed(source, version=""):
    manifest = {
        "Modules": [{"Key": "a", "Source": source, "Version": version, "Dir": ".terraform/modules/a"}]
    }
    return {
        ".terraform/modules/modules.json": json.dumps(manifest),
        ".terraform/modules/a/main.tf": data("d", "input = path.module"),
    }


@pytest.mark.parametrize(
    ("written", "recorded"),
    [
        ("acme/vpc/huaweicloud", "registry.opentofu.org/acme/vpc/huaweicloud"),
        ("github.com/acme/vpc?ref=v1", "git::https://github.com/acme/vpc.git?ref=v1"),
        ("git@example.test:acme/vpc.git//a", "git::ssh://git@example.test/acme/vpc.git//a"),
    ],
)
def test_a_module_comes_from_where_init_put_it(written, recorded):
    stack = valid_stack({"main.tf": remote(written), **installed(recorded)})
    assert inputs_of(stack)["module.a.terraform_data.d"]["input"] == ".terraform/modules/a"


@pytest.mark.parametrize(
    ("source", "version", "is_stale"),
    [
        ("acme/vpc/huaweicloud", "~> 1.2", False),
        ("acme/vpc/huaweicloud", ">= 1, < 2", False),
        ("acme/vpc/huaweicloud", "~> 1.2.0", True),
        ("acme/vpc/huaweicloud", "2.0.0", True),
        ("other/vpc/huaweicloud", "1.3.0", True),
    ],
)
def test_what_init_installed_for_an_earlier_call_is_not_used(source, version, is_stale):
    files = {
        "main.tf": remote(source, f'version = "{version}"'),
        **installed("acme/vpc/huaweicloud", "1.3.0"),
    }
    assert [error.kind for error in stack_of(files).errors] == ["module"] * is_stale


@pytest.mark.parametrize(
    ("source", "mapped", "text"),
    [
        ("acme/vpc/huaweicloud", "acme/vpc/huaweicloud", "top"),
        ("acme/vpc/huaweicloud//sub", "acme/vpc/huaweicloud", "sub"),
        ("git::https://example.test/vpc.git//sub?ref=v1", "git::https://example.test/vpc.git?ref=v1", "sub"),
        ("github.com/acme/modules/sub", "github.com/acme/modules", "sub"),
        ("github.com/acme/modules/sub?ref=v1", "github.com/acme/modules", "sub"),
        ("github.com/acme/modules/vpc", "github.com/acme/modules/vpc", "top"),
        ("github.com/acme/modules/vpc//sub", "github.com/acme/modules/vpc", "sub"),
        ("rf://rfs.example.test/private/d/vpc?version==1.0.0", "rf://rfs.example.test/private/d/vpc", "top"),
    ],
)
def test_a_mapped_module_reads_its_own_files_and_its_callers(source, mapped, text):
    module = 'variable "f" {}\n' + data("d", 'input = [file("${path.module}/f.txt"), file(var.f)]')
    code = snapshot_of({"main.tf": module, "f.txt": "top", "sub/main.tf": module, "sub/f.txt": "sub"})
    files = {"main.tf": remote(source, 'f = "${path.module}/f.txt"'), "f.txt": "root"}
    stack = valid_stack(files, modules=ModuleSources({mapped: code}))
    assert inputs_of(stack)["module.a.terraform_data.d"]["input"] == [text, "root"]


@pytest.mark.parametrize(
    "order",
    [
        [f"git::https://example.test/m.git{end}" for end in ("//s?ref=v2", "?ref=v2", "//s", "")],
        [f"github.com/a/b{end}" for end in ("/c//d?ref=v2", "/c?ref=v2", "?ref=v2", "/c//d", "/c", "")],
    ],
)
def test_a_mapping_that_names_the_version_wins(order):
    for at, best in enumerate(order):
        mapped = {name: snapshot_of({"main.tf": ""}) for name in reversed(order[at:])}
        assert ModuleSources(mapped).folder(order[0]).snapshot is mapped[best]


def test_an_unread_module_is_an_error_unless_allowed():
    template = remote("acme/vpc/huaweicloud", "cidr = 1") + data("d", "input = try(module.a.id, 1)")
    [error] = stack_of(template, modules=ModuleSources({}, ["acme/vpc"])).errors
    assert (error.kind, error.line) == ("module", 2)
    assert "[modules.sources]" in error.hint

    stack = valid_stack(template, modules=ModuleSources({}, ["acme/vpc/huaweicloud"]))
    assert [warning.kind for warning in stack.warnings] == ["module"]
    assert stack.entities["module.a"].values == {"source": "acme/vpc/huaweicloud", "arguments": {"cidr": 1}}
    assert stack.entities["terraform_data.d"].holes[0].causes == {Cause("module", "module.a")}


def test_a_module_without_templates_does_not_pass_unseen():
    empty = ModuleSources({"acme/vpc/huaweicloud": snapshot_of({"README.md": ""})})
    assert [error.kind for error in stack_of(remote("acme/vpc/huaweicloud"), modules=empty).errors] == [
        "module"
    ]
    [warning] = valid_stack({"main.tf": call("a"), "m/README.md": ""}).warnings
    assert warning.message == "There is no template in m"


def test_credentials_in_a_source_are_not_shown():
    stack = stack_of(remote("git::https://me:hunter2@example.test/vpc.git?sshkey=hunter2&ref=v1"))
    assert "git::https://example.test/vpc.git?ref=v1" in stack.errors[0].message
    assert "hunter2" not in stack.errors[0].message + str(stack.entities["module.a"].values)


def test_a_module_outside_the_template_is_not_read():
    assert [error.kind for error in stack_of(remote("../outside")).errors] == ["module"]


def test_everything_in_a_module_of_unknown_count_is_a_stand_in():
    main = 'variable "n" {}\n' + call("a", "count = var.n", "x = 1") + data("d", "input = module.a[0].y")
    stack = valid_stack(called(main, ECHO + data("d", "input = var.x")))
    inner = stack.entities["module.a[*].terraform_data.d"]
    assert (inner.values, inner.module, bool(inner.stand_in)) == ({"input": 1}, "module.a[*]", True)
    assert inputs_of(stack)["terraform_data.d"]["unknown"] == [[]]


def test_local_module_folders_are_found_without_evaluation():
    files = {
        "env/a.tf": remote("../modules/a"),
        "env/d.tf": 'module "d" { source = "acme/vpc/huaweicloud" }',
        "env/b.tf.json": '{"module": {"b": {"source": "./b/"}}}',
        "env/c.tf": "module {{",
    }
    assert local_calls(snapshot_of(files, root="env")).folders == {"modules/a": True, "env/b": True}


def test_a_file_is_parsed_once_until_it_changes():
    first, again, changed = (valid_stack(data(name)).sources["main.tf"] for name in "aab")
    assert first is again
    assert changed is not first
    forget_parsed_files()
    assert valid_stack(data("a")).sources["main.tf"] is not first


def test_between_stacks_only_the_files_that_were_read_again_are_kept():
    forget_parsed_files()
    sources = []
    for _ in range(3):
        sources.append(valid_stack(data("a")).sources["main.tf"])
        forget_unshared_files()
    assert sources[0] is not sources[1] is sources[2]


def test_an_output_can_be_named_by_an_index():
    """OpenTofu misses this dependency, so its plan has the value on some runs and an unknown on others."""
    main = 'module "a" { source = "./m" }\nresource "terraform_data" "a" { input = module.a["y"].f }'
    stack = valid_stack({"main.tf": main, "m/main.tf": 'output "y" { value = { f = 5 } }'})
    assert stack.entities["terraform_data.a"].values["input"] == 5
