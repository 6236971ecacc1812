"""A rule's one message may stand for several resources."""

import json

import pytest

from tests.support import excuses
from tests.support.cli import bucket, gate, write
from tests.support.excuses import denying
from tests.support.hcl_text import block
from tests.support.plans import resource

EACH_BUCKET = "some name, buckets in input.resource.huaweicloud_obs_bucket\nsome b in buckets"
BY_NAME = f'{EACH_BUCKET}\nb.acl != "private"\nmsg := sprintf("The bucket %s is public", [name])'
BY_TYPE_AND_NAME = BY_NAME.replace("bucket %s", "huaweicloud_obs_bucket.%s")
CONSTANT = 'some r in input.resource_changes\nr.change.after.acl != "private"\nmsg := "Keep buckets private"'
OPEN, WIDER, SHUT = '"public-read"', '"public-read-write"', '"private"'
MANY = "abcdefghijklmnopqrstuvwx"


def stack(*acls):
    calls = (block(f'module "m{at}"', 'source = "./m"', f"acl = {acl}") for at, acl in enumerate(acls[1:]))
    return bucket("this", acls[0]) + "".join(calls)


def status_after(folder, body, before, after):
    module = 'variable "acl" {}\n' + bucket("this", "var.acl")
    files = {"policy/p.rego": denying(body), "m/main.tf": module, "main.tf": before}
    return excuses.status_after(folder, files, {"main.tf": after})


@pytest.mark.parametrize("body", [BY_NAME, BY_TYPE_AND_NAME, CONSTANT])
@pytest.mark.parametrize(
    ("acls", "status"),
    [
        ((OPEN, OPEN, OPEN), 1),
        ((OPEN, SHUT, OPEN), 1),
        ((OPEN, WIDER, SHUT), 1),
        ((OPEN, SHUT, SHUT), 0),
        ((OPEN, OPEN, SHUT, SHUT), 0),
    ],
)
def test_it_is_excused_only_for_those_that_gave_it(tmp_path, body, acls, status):
    assert status_after(tmp_path, body, stack(OPEN, OPEN, SHUT), stack(*acls)) == status


@pytest.mark.parametrize(("count", "status"), [(3, 0), (4, 1)])
def test_what_only_several_give_together_is_new_with_one_more(tmp_path, count, status):
    body = 'count(input.resources.huaweicloud_obs_bucket) > 2\nmsg := "Too many buckets"'
    other = 'resource "huaweicloud_vpc" "v" {}\n'
    assert status_after(tmp_path, body, stack(*[SHUT] * 3), stack(*[SHUT] * count) + other) == status


@pytest.mark.parametrize(("sizes", "status"), [([2000, 10], 0), ([2000, 900], 1), ([2000, 10, 10], 1)])
def test_a_total_rests_on_all_its_parts_even_if_one_is_too_large_alone(tmp_path, sizes, status):
    def volumes(sizes):
        return "".join(
            excuses.resource("evs_volume", f"size = {size}", f"v{at}") for at, size in enumerate(sizes)
        )

    body = 'sum([r.values.size | some r in input.resources.huaweicloud_evs_volume]) > 1000\nmsg := "Too much"'
    assert status_after(tmp_path, body, volumes([2000, 10]), volumes(sizes) + bucket("b")) == status


def test_what_is_missing_from_any_stack_rests_on_no_resource(tmp_path):
    body = 'not input.resources.huaweicloud_cts_tracker\nmsg := "There is no tracker"'
    assert status_after(tmp_path, body, stack(SHUT), stack(SHUT, OPEN)) == 0


@pytest.mark.parametrize(
    ("acls", "status"), [((OPEN, SHUT), 0), ((OPEN,), 0), ((OPEN, OPEN), 1), ((OPEN, SHUT, OPEN), 1)]
)
def test_one_message_for_a_missing_and_for_a_bad_resource_covers_no_further_one(tmp_path, acls, status):
    missing = 'not input.resource.huaweicloud_obs_bucket\nmsg := "Keep buckets private"'
    body = f'{missing}\n}}\n\ndeny contains msg if {{\n{CONSTANT}\nr.type == "huaweicloud_obs_bucket"'
    assert status_after(tmp_path, body, stack(OPEN, SHUT), stack(*acls)) == status


def test_what_is_missing_rests_on_no_resource_of_another_body(tmp_path):
    missing = 'not input.resource.huaweicloud_cts_tracker\nmsg := "There is no tracker"'
    body = f"{missing}\n}}\n\ndeny contains msg if {{\n{BY_NAME}"
    assert status_after(tmp_path, body, stack(SHUT), stack(SHUT, SHUT)) == 0


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("ab", "abz", 1),
        ("a", "az", 1),
        ("abc", "ab", 0),
        ("ab", "a", 0),
        ("ab", "ab", 0),
        (MANY, f"{MANY}z", 1),
    ],
)
@pytest.mark.parametrize("told", ["address", "name"])
def test_a_message_about_the_first_offender_covers_no_later_one(tmp_path, told, before, after, status):
    public = '[r | some r in input.resources.huaweicloud_obs_bucket; r.values.acl != "private"]'
    body = f'bad := {public}\nmsg := sprintf("%s is public", [bad[0].{told}])'
    templates = "".join(map(bucket, before)), "".join(map(bucket, after)) + bucket("y", SHUT)
    assert status_after(tmp_path, body, *templates) == status


def test_many_findings_stay_excused_when_their_positions_shift(tmp_path):
    buckets = "".join(bucket(f"b{at}", SHUT if at % 3 else OPEN) for at in range(70))
    assert status_after(tmp_path, BY_NAME, buckets, bucket("a", SHUT) + buckets) == 0


@pytest.mark.parametrize(("second", "status"), [("private", 0), ("public-read", 1)])
def test_so_it_is_in_a_plan(tmp_path, second, status):
    def check(acls, *options):
        changes = [resource(f"huaweicloud_obs_bucket.b{at}", {"acl": acl})[0] for at, acl in enumerate(acls)]
        plan = json.dumps({"format_version": "1.2", "resource_changes": changes})
        write(tmp_path, {"policy/p.rego": denying(CONSTANT), "plan.json": plan})
        return gate("check", "plan.json", "--policy", "policy", *options, cwd=tmp_path).status

    assert check(["public-read"], "-o", "baseline=known.json") == 1
    assert check(["public-read", second], "--baseline", "known.json") == status


@pytest.mark.parametrize(("last", "status"), [(SHUT, 0), (OPEN, 1)])
def test_a_rule_that_breaks_on_a_part_of_the_stack_hides_no_offender(tmp_path, last, status):
    rule = """package main
buckets := input.resources.huaweicloud_obs_bucket
open := sort([b.address | some b in buckets; b.values.acl != "private"])
audited := true if count(buckets) > 0
audited := false if count(buckets) < 2
deny contains sprintf("%s is public", [open[0]]) if audited
"""
    files = {"policy/p.rego": rule, "main.tf": bucket("a", OPEN) + bucket("b", SHUT)}
    edit = {"main.tf": bucket("a", OPEN) + bucket("b", last)}
    assert excuses.status_after(tmp_path, files, edit) == status
