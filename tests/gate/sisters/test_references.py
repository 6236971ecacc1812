"""A reference to a type that has no provider facts reads what the provider would have made of it."""

import pytest

from tests.support.cli import bucket
from tests.support.hcl_text import block

SERVER = "opentelekomcloud_compute_instance_v2"


@pytest.mark.parametrize(
    ("type", "argument", "test"),
    [
        (SERVER, "tags = { public = true }", 'tags.public == "true"'),
        (SERVER, 'security_groups = ["b", "a"]', 'security_groups == toset(["a", "b"])'),
        ("opentelekomcloud_networking_secgroup_rule_v2", 'port_range_min = "22"', "port_range_min == 22"),
        ("null_resource", "triggers = { public = true }", 'triggers.public == "true"'),
        ("random_pet", "keepers = { n = 1 }", 'keepers.n == "1"'),
        ("other_thing", "tags = [1]", "tags[0] == 1"),
        ("other_thing", "labels = { a = { b = 1 } }", "labels.a.b == 1"),
    ],
)
def test_an_argument_is_read_in_the_providers_type(project, type, argument, test):
    acl = f'{type}.r.{test} ? "public-read" : "private"'
    run = project.check({"main.tf": block(f'resource "{type}" "r"', argument) + bucket("b", acl)})
    assert [each["status"] for each in run.findings] == ["fail"]
