"""A module that is reached by a symbolic link lies where the link leads."""

import pytest

from policy_gate.model.snapshot import Snapshot
from policy_gate.modules.package import Package, PackageTree
from policy_gate.terraform.loading.files import Folder
from policy_gate.terraform.loading.sources import local_folder
from tests.support.cli import bucket, gate, write

PRIVATE, PUBLIC = '"private"', '"public-read"'
RULE = ("--select", "obs-acl-public-read", "-f", "json")


def call(source):
    return f'module "m" {{\n  source = "{source}"\n}}\n'


def linked(folder, module, source="./link"):
    files = {
        "prod/main.tf": call(source),
        "prod/x/main.tf": bucket("b", PRIVATE),
        "prod/acl": "private",
        "shared/m/main.tf": module,
        "shared/x/main.tf": bucket("b", PUBLIC),
        "shared/acl": "public-read",
        "shared/open": "",
    }
    write(folder, files)
    (folder / "prod/link").symlink_to("../shared/m")


def failing(folder, *arguments):
    run = gate("check", "prod", "--root", ".", *RULE, *arguments, cwd=folder)
    assert run.report["errors"] == []
    return [each["status"] for each in run.findings] == ["fail"]


@pytest.mark.parametrize(
    "module",
    [
        call("../x"),
        bucket("b", 'file("${path.module}/../acl")'),
        bucket("b", f'fileexists("${{path.module}}/../open") ? {PUBLIC} : {PRIVATE}'),
        bucket("b", f'length(fileset("${{path.module}}/..", "op*")) > 0 ? {PUBLIC} : {PRIVATE}'),
        bucket("b", f'path.module == "../shared/m" ? {PUBLIC} : {PRIVATE}'),
    ],
)
def test_a_linked_module_looks_around_from_where_it_lies(tmp_path, module):
    linked(tmp_path, module)
    assert failing(tmp_path, "--no-cache")


def test_a_written_path_is_tidied_before_its_links_are_followed(tmp_path):
    linked(tmp_path, "", source="./link/../x")
    write(tmp_path, {"prod/more.tf": bucket("c", 'file("link/../acl")')})
    assert gate("check", "prod", "--root", ".", *RULE, "--no-cache", cwd=tmp_path).findings == []


def test_terragrunt_copies_what_a_link_leads_to(tmp_path):
    linked(tmp_path, call("../x"))
    write(tmp_path, {"prod/terragrunt.hcl": ""})
    assert not failing(tmp_path, "--no-cache")


def test_a_kept_result_does_not_outlive_a_link(tmp_path):
    linked(tmp_path, call("../x"))
    write(tmp_path, {"prod/own/main.tf": call("../x")})
    for target, fails in [("own", False), ("../shared/m", True), ("own", False)]:
        (tmp_path / "prod/link").unlink()
        (tmp_path / "prod/link").symlink_to(target)
        assert failing(tmp_path) is fails


def test_a_fetched_package_has_links_too():
    tree = PackageTree(Package({"shared/m/main.tf": b""}, {"prod/link": "../shared/m"}), "p")
    assert local_folder(Folder(Snapshot("p", "directory", tree), "prod"), "./link").path == "shared/m"
