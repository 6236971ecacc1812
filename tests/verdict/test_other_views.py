"""What a rule for a plan or for conftest looked at, however it got there."""

import pytest

from tests.support.cli import bucket
from tests.support.excuses import denying, resource, status_after

CHANGE = 'some r in input.resource_changes\nr.type == "huaweicloud_obs_bucket"\n'
TAGGED = f"{CHANGE}r.change.after.tags.env\n"
PUBLIC = f'{CHANGE}r.change.after.acl != "private"\n'
NAMED = '\nmsg := sprintf("%s is public", [r.address])'
OPEN, WIDER, SHUT = '"public-read"', '"public-read-write"', '"private"'
VPC = resource("vpc", 'name = "v"')


def tagged(acl):
    return bucket("b", acl, 'tags = { env = "dev" }\n')


@pytest.mark.parametrize(("acl", "status"), [(OPEN, 0), (WIDER, 1)])
@pytest.mark.parametrize(
    "body",
    [
        TAGGED
        + 'r.address in {c.address | some c in input.resource_changes; c.change.after.acl != "private"}',
        TAGGED + 'not object.subset(r.change.after, {"acl": "private"})',
        TAGGED + 'walk(r.change.after, [_, value])\nstartswith(sprintf("%v", [value]), "public")',
        TAGGED + 'input.planned_values.root_module.resources[_].values.acl != "private"',
        TAGGED + 'input.configuration.root_module.resources[_].expressions.acl.constant_value != "private"',
        """some b in input.resource.huaweicloud_obs_bucket.b\nb.tags.env
        not object.subset(b, {"acl": "private"})
        r := {"address": "huaweicloud_obs_bucket.b"}""",
    ],
)
def test_an_argument_that_is_read_by_name_hides_no_other_read(tmp_path, body, acl, status):
    before = {"policy/p.rego": denying(body + NAMED), "main.tf": tagged(OPEN)}
    assert status_after(tmp_path, before, {"main.tf": tagged(acl) + VPC}) == status


def test_a_link_is_followed_to_a_type_that_is_one_of_several(tmp_path):
    body = TAGGED + 'some p in input.resource_changes\np.type in {"huaweicloud_obs_bucket_policy", "a_b"}\n'
    template = tagged(SHUT) + resource(
        "obs_bucket_policy", 'bucket = huaweicloud_obs_bucket.b.id\npolicy = "%s"'
    )
    before = {
        "policy/p.rego": denying(f'{body}p.change.after.policy != ""{NAMED}'),
        "main.tf": template % "a",
    }
    assert status_after(tmp_path, before, {"main.tf": template % "b"}) == 1


def test_false_is_not_the_same_as_left_out(tmp_path):
    body = (
        'some r in input.resources.huaweicloud_cce_node_pool\nobject.get(r.values, "scall_enable", 0) != true'
    )
    before = {"policy/p.rego": denying(body + NAMED), "main.tf": resource("cce_node_pool", "")}
    assert status_after(tmp_path, before, {"main.tf": resource("cce_node_pool", "scall_enable = false")}) == 1


FLAG = 'variable "on" {}\n' + resource("cts_tracker", "enabled = var.on")


@pytest.mark.parametrize(
    ("after", "status"),
    [(bucket("b", OPEN) + VPC, 0), (bucket("b", WIDER), 1), (bucket("b", OPEN) + bucket("c", OPEN), 1)],
)
@pytest.mark.parametrize(
    "body",
    [
        PUBLIC + "not input.prior_state.values",
        PUBLIC + 'input.tfrun.workspace.name != "sandbox"',
        PUBLIC + 'input.context.region == "cn-north-4"',
        PUBLIC + "input.resources.huaweicloud_cts_tracker[_].values.enabled == false",
        'some r in input.resorces.huaweicloud_obs_bucket\nr.values.acl != "private"',
    ],
)
def test_what_is_undecided_elsewhere_covers_only_the_resources_that_there_were(tmp_path, body, after, status):
    before = {"policy/p.rego": denying(body + NAMED), "main.tf": FLAG + bucket("b", OPEN)}
    assert status_after(tmp_path, before, {"main.tf": FLAG + after}) == status


@pytest.mark.parametrize(("fallback", "status"), [("a", 0), ("curl", 1)])
@pytest.mark.parametrize(
    ("read", "template"),
    [
        (
            'input.resource.huaweicloud_vpc[_][_].provisioner["local-exec"][_].command',
            resource("vpc", 'provisioner "local-exec" { command = %s }'),
        ),
        (
            "input.resource.huaweicloud_vpc[_][_].connection[_].user",
            resource("vpc", "connection { user = %s }"),
        ),
        ("input.locals[_].command", "locals { command = %s }"),
        ("input.settings.backend.s3.acl", 'terraform {\nbackend "s3" { acl = %s }\n}'),
    ],
)
def test_an_unknown_outside_any_argument_counts_by_its_expression(tmp_path, read, template, fallback, status):
    def stack(text):
        return 'variable "c" {}\n' + template % f'coalesce(var.c, "{text}")'

    before = {"policy/p.rego": denying(f'{read} == "curl"\nmsg := "bad"'), "main.tf": stack("a")}
    assert status_after(tmp_path, before, {"main.tf": "# A remark\n" + stack(fallback)}) == status
