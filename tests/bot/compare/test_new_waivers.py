"""A waiver that a stack did not have at the base excuses nothing yet, wherever it or its finding lies."""

import json

import pytest

from tests.support.cli import PUBLIC_ACL_RULE, bucket, gate, write
from tests.support.clone import CONFIG, sorted_names
from tests.support.hcl_text import block

WAIVE = "# policy-gate:waive public-acl It serves the website\n"
REGISTRY = "acme/store/cloud"
ON_CORS_TOO = f"""{PUBLIC_ACL_RULE}
deny contains {{"resource": r.address, "path": ["cors_rule", i], "message": "It is open"}} if {{
	some r in input.resources.huaweicloud_obs_bucket
	r.values.cors_rule[i].allowed_origins[_] == "*"
}}
"""
CORS = block("cors_rule", "allowed_origins = [var.x]")


def site(on_resource="", on_acl="", rest=""):
    text = bucket("b", extra=rest).replace("  acl", f"{on_acl}  acl")
    return {"rules/public_acl.rego": ON_CORS_TOO, "main.tf": f'variable "x" {{}}\n{on_resource}{text}'}


def call(source, *lines):
    return block('module "m"', f'source = "{source}"', *lines)


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (site(), site(rest=CORS), 1),
        (site(), site(rest=WAIVE + CORS), 1),
        (site(), site(WAIVE, rest=CORS), 1),
        (site(on_acl=WAIVE), site(on_acl=WAIVE, rest=WAIVE + CORS), 1),
        (site(rest=CORS), site(WAIVE, rest=CORS), 0),
        (site(rest=WAIVE + CORS), site(rest=WAIVE.replace("serves", "hosts") + CORS), 0),
        (site(WAIVE), site(WAIVE, rest=CORS), 0),
    ],
)
def test_an_unknown_that_a_failure_conceals(clone, before, after, status):
    assert clone.propose(before, after).review().status == status


def test_check_shows_one_finding_for_a_waived_failure_and_its_unknown(clone):
    clone.start(site(WAIVE, rest=CORS))
    assert [each["status"] for each in gate("check", "-f", "json", cwd=clone.folder).findings] == ["waived"]


@pytest.mark.parametrize(
    ("before", "after", "data", "status"),
    [
        ("", call(REGISTRY), ".terraform", 1),
        ("", call(REGISTRY), "data", 1),
        (call(REGISTRY, 'version = "1.0.0"'), call(REGISTRY, 'version = "2.0.0"'), ".terraform", 1),
        (call(REGISTRY, 'version = ">= 1.0"'), call(REGISTRY, 'version = ">= 2.0"'), ".terraform", 1),
        (call(REGISTRY), call(REGISTRY) + "# A remark\n", "data", 0),
        (call(REGISTRY, "count = 0"), call(REGISTRY), ".terraform", 0),
    ],
)
def test_a_waiver_in_an_installed_module(clone, monkeypatch, before, after, data, status):
    monkeypatch.setenv("TF_DATA_DIR", data)
    clone.propose({"main.tf": before}, {"main.tf": after})
    entry = {"Key": "m", "Source": REGISTRY, "Version": "2.0.0", "Dir": f"{data}/modules/m"}
    files = {"modules.json": json.dumps({"Modules": [entry]}), "m/main.tf": WAIVE + bucket("b")}
    write(clone.folder / data / "modules", files)
    run = clone.review()
    assert (run.status, len(run.report["change"]["new_waivers"])) == (status, status)


@pytest.mark.parametrize(
    ("folder", "is_called", "new"),
    [
        ("old", False, True),
        ("node_modules/m", False, True),
        ("old", True, False),
        ("modules/m", False, False),
    ],
)
def test_a_waiver_in_a_folder_that_the_search_leaves_out(clone, folder, is_called, new):
    base = {"policy-gate.toml": f'{CONFIG}exclude = ["old"]\n', f"{folder}/main.tf": WAIVE + bucket("b")}
    base["app/main.tf"] = call(f"../{folder}") * is_called
    run = clone.propose(base, {"app/main.tf": call(f"../{folder}") + "# A remark\n"}).review()
    assert sorted_names(run) == ({"new": ["b"]} if new else {})


def test_a_stack_that_is_no_longer_excluded_keeps_its_waivers(clone):
    base = {"policy-gate.toml": f'{CONFIG}exclude = ["old"]\n', "app/main.tf": ""}
    base |= {"old/main.tf": WAIVE + bucket("own") + call("./m"), "old/m/main.tf": WAIVE + bucket("b")}
    run = clone.propose(base, {"policy-gate.toml": CONFIG}).review()
    assert (run.status, len(run.findings)) == (0, 2)


def cors(origin, method, waiver=""):
    return block("cors_rule", f'{waiver}allowed_origins = ["{origin}"]', f'allowed_methods = ["{method}"]')


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        (WAIVE + cors("*", "GET") + cors("a", "PUT"), WAIVE + cors("*", "PUT"), 1),
        (WAIVE + cors("*", "GET") + cors("a", "PUT"), WAIVE + cors("*", "PUT") + cors("b", "GET"), 1),
        (cors("*", "GET", WAIVE) + cors("a", "PUT"), cors("*", "PUT", WAIVE), 1),
        (WAIVE + cors("a", "GET"), WAIVE + cors("*", "PUT") + cors("a", "GET"), 1),
        (WAIVE + cors("*", "GET") + cors("a", "PUT"), WAIVE + cors("*", "HEAD") + cors("a", "PUT"), 0),
        (WAIVE + cors("*", "GET") + cors("a", "PUT"), WAIVE + cors("*", "GET"), 0),
    ],
)
def test_a_waiver_does_not_slide_to_the_next_nested_block(clone, before, after, status):
    assert clone.propose(site(rest=before), site(rest=after)).review().status == status


def test_nor_to_the_next_item(clone):
    def listing(**acls):
        items = "".join(f'{{\n name = "{name}"\n acl = "{acl}"\n}},\n' for name, acl in acls.items())
        return {"main.tf": call("./m", f"all = [\n{WAIVE}{items}]")}

    each = "for_each = { for one in var.all : one.name => one }\n"
    module = {"m/main.tf": 'variable "all" {}\n' + bucket("b", "each.value.acl", each)}
    clone.propose(module | listing(site="public-read", data="private"), listing(site="public-read"))
    assert [each["status"] for each in clone.review().findings] == ["waived"]
    clone.commit(listing(data="public-read"))
    assert clone.review().status == 1


def test_a_new_waiver_does_not_take_effect_through_an_old_one_beside_it(clone):
    waive = "# policy-gate:waive public-acl Why"
    call = f'module "m" {{{{\n source = "./m"\n a = ["private"] {waive}\n {{}}\n}}}}\n'
    module = 'variable "a" {}\nvariable "b" { default = [] }\n'
    module += bucket("b", 'reverse(formatlist("%s", concat(var.a, var.b)))[0]')
    base = {"main.tf": call.format(""), "m/main.tf": module}
    run = clone.propose(base, {"main.tf": call.format(f'b = ["public-read"] {waive}')}).review()
    assert (run.status, [each["location"]["line"] for each in run.report["change"]["new_waivers"]]) == (
        1,
        [4],
    )


@pytest.mark.parametrize("before", ["var.x", '"public-read"'])
def test_an_edited_waiver_does_not_cover_a_finding_that_got_worse(clone, before):
    def files(acl, waiver):
        return {"main.tf": 'variable "x" {}\n' + waiver + bucket("b", acl)}

    clone.propose(files(before, WAIVE), files('"public-read-write"', WAIVE.replace("serves", "hosts")))
    assert sorted_names(clone.review()) == {"new": ["b"]}


@pytest.mark.parametrize(("source", "status"), [("./modules/data", 1), ("./modules/moved", 0)])
def test_a_waiver_on_a_call_does_not_pass_to_another_source(clone, source, status):
    base = {"main.tf": WAIVE + call("./modules/site"), "modules/site/main.tf": bucket("site")}
    code = bucket("data" if status else "site")
    assert (
        clone.propose(base, {"main.tf": WAIVE + call(source), f"{source}/main.tf": code}).review().status
        == status
    )


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("main.tf", 'locals { m = "site" }\n' + WAIVE + call("../modules/${local.m}", 'acl = "public-read"')),
        (
            "terragrunt.hcl",
            block("terraform", 'source = "../modules/site"') + f'inputs = {{\n{WAIVE}acl = "public-read"\n}}',
        ),
    ],
)
def test_nor_if_the_source_changes_on_another_line(clone, file, text):
    base = {
        f"modules/{name}/main.tf": 'variable "acl" {}\n' + bucket(name, "var.acl")
        for name in ("site", "data")
    }
    base["policy-gate.toml"] = f'{CONFIG}exclude = ["modules"]'
    edit = {f"app/{file}": text.replace('site"', 'data"')}
    run = clone.propose(base | {f"app/{file}": text}, edit).review()
    assert [each["resource"].rpartition(".")[2] for each in run.findings if each["blocking"]] == ["data"]


@pytest.mark.parametrize(("folder", "status"), [("dev", 1), ("modules/site", 0)])
def test_a_stack_outside_the_paths_lends_no_waiver(clone, folder, status):
    base = {f"{folder}/main.tf": WAIVE + bucket("b"), "prod/main.tf": bucket("own", '"private"')}
    assert clone.propose(base, {"prod/call.tf": call(f"../{folder}")}).review("prod").status == status
