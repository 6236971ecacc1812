"""`--value` and `[values]` give what only the cloud knows."""

import pytest

from tests.support.cli import bucket
from tests.support.project import statuses

DATA = 'data "thing" "main" {\n name = "a"\n}\ndata "terraform_remote_state" "net" {}\n'
BY_DATA = {"main.tf": DATA + bucket("b", "data.thing.main.acl")}
OUTPUTS = "data.terraform_remote_state.net.outputs"


def errors(run):
    return [f"{each['message']} {each['hint']}" for each in run.report["errors"]]


def test_a_value_decides_the_rule_and_shows_in_the_trace_and_as_an_assumption(project):
    undecided = project.check(BY_DATA)
    assert "--value 'data.thing.main.acl=" in undecided.findings[0]["hint"]
    flags = ["--value", 'data.thing.main.acl="public-read"']
    run = project.check({}, *flags)
    assert statuses(run) == {"b": "fail"}
    assert [(step["what"], step["value"]) for step in run.findings[0]["trace"]] == [
        ("--value data.thing.main.acl", '"public-read"')
    ]
    assert run.report["stacks"][0]["assumptions"] == {"data.thing.main.acl": '"public-read"'}
    for name in ("text", "markdown", "html"):
        assert "Assumed" in project.run({}, "--value", 'data.thing.main.acl="private"', "-f", name).out


@pytest.mark.parametrize(
    "config",
    [
        f'[values]\n"{OUTPUTS}.acl" = "private"',
        f'[values]\n{OUTPUTS}.acl = "private"',
        f'[values]\n"{OUTPUTS}" = {{ acl = "private" }}',
        f'[values]\n"{OUTPUTS}.acl" = \'"private"\'',
    ],
)
def test_one_output_of_a_remote_state_leaves_the_others_unknown(project, config):
    main = DATA + bucket("a", f"{OUTPUTS}.acl") + bucket("b", f"{OUTPUTS}.other")
    run = project.check({"main.tf": main, "policy-gate.toml": config})
    assert (errors(run), statuses(run)) == ([], {"b": "unknown"})


def test_an_address_without_a_key_is_about_every_instance(project):
    files = {"main.tf": 'module "m" {\n source = "./m"\n count = 2\n}', "m/main.tf": BY_DATA["main.tf"]}
    values = ['module.m.data.thing.main.acl="private"', 'module.m[1].data.thing.main.acl="public-read"']
    assert statuses(project.check(files, *(f"--value={each}" for each in values))) == {
        "module.m[1].b": "fail"
    }


def test_the_working_folder_can_be_given(project):
    run = project.check(
        {"main.tf": bucket("b", "basename(path.cwd)")}, "--value", 'path.cwd="/a/public-read"'
    )
    assert statuses(run) == {"b": "fail"}
    assert run.findings[0]["trace"][-1]["what"] == "--value path.cwd"


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ('data.thing.mian.acl="a"', 'Did you mean "data.thing.main.acl"?'),
        ('data.thing.main.alc="a"', 'Did you mean "data.thing.main.acl"?'),
        ('path.cwd="/a"', "matches nothing"),
        ('data.thing.main.name="b"', "the template sets itself"),
        ('huaweicloud_obs_bucket.b.acl="private"', "cannot be given"),
        ("data.thing.main.acl=Xk29-fq7/16", "in double quotes"),
    ],
)
def test_a_wrong_value_is_an_error(project, value, words):
    run = project.run(BY_DATA, "--value", value)
    assert (run.status, words in run.out + run.err, "Xk29" in run.out + run.err) == (2, True, False)


def test_a_value_need_match_only_one_of_the_stacks(project):
    files = {"a/main.tf": BY_DATA["main.tf"], "b/main.tf": bucket("b", '"private"')}
    flags = ["-r", "--value", 'data.thing.main.acl="private"']
    assert [project.check(files, *flags, *shard).status for shard in ([], ["--shard", "2/2"])] == [0, 0]


def test_a_secret_value_is_hidden(project):
    files = {"main.tf": DATA + bucket("b", f'"public-${{{OUTPUTS}.db_password}}"')}
    run = project.check(files, "--value", f'{OUTPUTS}.db_password="Xk29-fq7"')
    assert (statuses(run), "Xk29-fq7" in run.out) == ({"b": "fail"}, False)


@pytest.mark.parametrize(
    ("type", "argument", "read", "status"),
    [
        ("compute_instance", 'tags = { role = "web" }', 'tags["acl"]', "unknown"),
        ("compute_instance", 'name = "private"', "name", "unknown"),
        ("compute_instances", 'name = "public-read"', "name", "fail"),
        ("compute_instances", 'tags = { acl = "public-read" }', "tags.acl", "unknown"),
        ("dms_product", 'availability_zones = ["a"]', "availability_zones[1]", "unknown"),
        ("vpc", 'name = ""', "name", "unknown"),
        ("vpc", 'name = "public-read"', "name", "fail"),
    ],
)
def test_a_filter_is_not_taken_for_the_result(project, type, argument, read, status):
    data = f'data "huaweicloud_{type}" "a" {{ {argument} }}\n'
    run = project.check({"main.tf": data + bucket("b", f"data.huaweicloud_{type}.a.{read}")})
    assert (errors(run), statuses(run)) == ([], {"b": status})


@pytest.mark.parametrize("value", ['tags={acl="public-read"}', 'tags.acl="public-read"'])
def test_the_result_of_a_filter_can_be_given(project, value):
    server = "data.huaweicloud_compute_instance.a"
    data = 'data "huaweicloud_compute_instance" "a" { tags = { role = "web" } }\n'
    files = {"main.tf": data + bucket("b", f'lookup({server}.tags, "acl", "private")')}
    assert f"--value '{server}.tags" in project.check(files).findings[0]["hint"]
    run = project.check({}, "--value", f"{server}.{value}")
    assert (errors(run), statuses(run)) == ([], {"b": "fail"})
    assert run.findings[0]["trace"][-1]["what"].startswith(f"--value {server}.tags")
