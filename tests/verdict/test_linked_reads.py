"""A rule that states no extent may rest on other resources than the one that it names."""

import pytest

from tests.support.cli import gate, write
from tests.support.excuses import resource

VOLUME = 'some volume in tf.refs(r, "volume_id")\nvolume.values.size > 500'
ATTACHED = resource("compute_volume_attach", "volume_id = huaweicloud_evs_volume.r.id")
SIZED = ATTACHED + resource("evs_volume", "size = %s")
COUNTED = resource("compute_volume_attach", "") + resource("vpc", "count = %s")
VPCS = 'sprintf("There are %d", [count(input.resources.huaweicloud_vpc)])'


def rule(body, message):
    finding = f"tf.finding(r, [], {message})"
    start = "some r in input.resources.huaweicloud_compute_volume_attach"
    return f"package main\n\nimport data.gate.tf\n\ndeny contains {finding} if {{\n{start}\n{body}\n}}\n"


def status_after(folder, before, after):
    options = ("check", "--policy", "policy")
    assert gate(*options, "-o", "baseline=known.json", cwd=write(folder, before)).status == 1
    return gate(*options, "--baseline", "known.json", cwd=write(folder, after)).status


@pytest.mark.parametrize(("value", "status"), [(600, 0), (601, 1)])
@pytest.mark.parametrize(
    ("policy", "template"), [(rule(VOLUME, '"Too large"'), SIZED), (rule("", VPCS), COUNTED)]
)
def test_what_it_follows_or_quotes_counts(tmp_path, policy, template, value, status):
    before = {"policy/p.rego": policy, "main.tf": template % 600}
    assert status_after(tmp_path, before, {"main.tf": template % value}) == status


def test_the_first_link_of_a_type_counts(tmp_path):
    sizes = '[each.values.size | some each in tf.referrers(r, "huaweicloud_evs_volume", "description")]'
    first = resource("compute_volume_attach", "")
    linked = resource("evs_volume", "size = 9\ndescription = huaweicloud_compute_volume_attach.r.id")
    before = {"policy/p.rego": rule(f"sum({sizes}) >= 0", '"Too large"'), "main.tf": first}
    assert status_after(tmp_path, before, {"main.tf": first + linked}) == 1


def test_a_rule_may_still_be_reworded(tmp_path):
    before = {"policy/p.rego": rule(VOLUME, '"Too large"'), "main.tf": SIZED % 600}
    assert status_after(tmp_path, before, {"policy/p.rego": rule(VOLUME, '"It is too large"')}) == 0
