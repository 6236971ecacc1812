"""A fix on a sister's resource has that provider's names, or there is none."""

import pytest

OTC = "opentelekomcloud"


def template(type, body):
    return {"main.tf": f'resource "{OTC}_{type}" "a" {{\n  {body}\n}}\n'}


@pytest.mark.parametrize(
    ("rule", "type", "before", "after"),
    [
        ("cts-tracker-disabled", "cts_tracker_v3", 'status = "disabled"', 'status = "enabled"'),
        (
            "elb-deletion-protection",
            "lb_loadbalancer_v3",
            "deletion_protection = false",
            "deletion_protection = true",
        ),
    ],
)
def test_a_fix_has_the_sisters_argument_and_value(repository, rule, type, before, after):
    assert repository.fix(template(type, before), rule, "--unsafe").changed == template(type, after)


def test_a_remedy_without_a_counterpart_is_not_offered(repository):
    done = repository.fix(template("obs_bucket", 'bucket = "a"'), "obs-encryption", "--unsafe")
    assert (done.changed, done.reasons) == ({}, [f"The remedy has no counterpart in {OTC}_obs_bucket."])
