"""A rule that states no extent may rest on other resources than the one that it names."""

import pytest

from tests.support.excuses import resource, status_after

VOLUME = 'some volume in tf.refs(r, "volume_id")\nvolume.values.size > 500'
ATTACHED = resource("compute_volume_attach", "volume_id = huaweicloud_evs_volume.r.id")
SIZED = ATTACHED + resource("evs_volume", "size = %s")
COUNTED = resource("compute_volume_attach", "") + resource("vpc", "count = %s")
VPCS = 'sprintf("There are %d", [count(input.resources.huaweicloud_vpc)])'


def rule(body, message):
    finding = f"tf.finding(r, [], {message})"
    start = "some r in input.resources.huaweicloud_compute_volume_attach"
    return f"package main\n\nimport data.gate.tf\n\ndeny contains {finding} if {{\n{start}\n{body}\n}}\n"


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


def on_bucket(body, message='"Wrong"'):
    return rule(body, message).replace("compute_volume_attach", "obs_bucket")


TAGS = on_bucket('some key in ["a", "b"]\nnot tf.is_set(r, ["tags", key])')
LOGGED = on_bucket(
    'some each in tf.referrers(r, "huaweicloud_obs_bucket", "logging.target_bucket")\neach.values.acl'
)
LOGGING = resource("obs_bucket", "logging {\ntarget_bucket = huaweicloud_obs_bucket.r.id\n}", "%s")
STARTS = on_bucket("some each in r.values.user_domain_names", 'sprintf("Not %s", [split(each, ".")[0]])')


@pytest.mark.parametrize(
    ("policy", "before", "after", "status"),
    [
        (TAGS, 'tags = { a = "x" }', "tags = {}", 1),
        (TAGS, 'tags = { a = "x" }', 'tags = { a = "y", other = "z" }', 0),
        (on_bucket('r.values.tags.a == "x"'), 'tags = { a = "x" }', 'tags = { a = "x", other = "z" }', 0),
        (on_bucket('not tf.is_set(r, "logging")\nnot tf.is_set(r, "policy")'), "", "quota = 1", 0),
        (STARTS, 'user_domain_names = ["a.one"]', 'user_domain_names = ["a.two"]', 1),
    ],
)
def test_whether_it_is_set_counts_and_other_keys_do_not(tmp_path, policy, before, after, status):
    files = {"policy/p.rego": policy, "main.tf": resource("obs_bucket", before)}
    assert status_after(tmp_path, files, {"main.tf": resource("obs_bucket", after)}) == status


def test_a_referrer_of_its_own_type_counts(tmp_path):
    first = resource("obs_bucket", "") + LOGGING % "a"
    before = {"policy/p.rego": LOGGED, "main.tf": first}
    assert status_after(tmp_path, before, {"main.tf": first + LOGGING % "b"}) == 1


def test_a_link_that_is_removed_counts(tmp_path):
    policy = rule('count([1 | some each in tf.refs(r, "volume_id"); each.values.size > 500]) == 0', '"Small"')
    before = {"policy/p.rego": policy, "main.tf": SIZED % 9}
    assert status_after(tmp_path, before, {"main.tf": resource("compute_volume_attach", "")}) == 1


def conftest(body):
    message = 'msg := "huaweicloud_obs_bucket.r is wrong"'
    return f"package main\n\ndeny contains msg if {{\n{body}\n{message}\n}}\n"


BUCKET = "some r in input.resource.huaweicloud_obs_bucket\n"
COMMAND = 'provisioner "local-exec" {\ncommand = "%s"\n}'
TOTAL = rule("sum([each.size | some each in r.values.data_disks]) > 9", '"Large"')


@pytest.mark.parametrize(("value", "status"), [("10", 0), ("20", 1)])
@pytest.mark.parametrize(
    ("policy", "template"),
    [
        (conftest(BUCKET + 'r.provisioner["local-exec"][_].command'), resource("obs_bucket", COMMAND)),
        *(
            (
                conftest(BUCKET + "r.provisioner"),
                'variable "v10" {}\nvariable "v20" {}\n' + resource("obs_bucket", COMMAND % command),
            )
            for command in ("rm ${var.v10}/%s", "rm ${var.v%s}", "${var.v%s}")
        ),
        (
            conftest(BUCKET + "r.lifecycle[_].ignore_changes"),
            resource("obs_bucket", 'lifecycle {\nignore_changes = [tags["%s"]]\n}'),
        ),
        (
            on_bucket('r.values.region != "cn-north-4"'),
            'provider "huaweicloud" { region = "cn-east-%s" }\n' + resource("obs_bucket", ""),
        ),
        (
            conftest('input.terraform[_].required_version != "1"'),
            'terraform { required_version = "< %s" }\n',
        ),
        (
            TOTAL.replace("volume_attach", "instance").replace("[], ", '["data_disks", 1, "size"], '),
            resource("compute_instance", "data_disks {\nsize = %s\n}\ndata_disks {\nsize = 1\n}"),
        ),
    ],
)
def test_what_it_read_beside_the_findings_own_argument_counts(tmp_path, policy, template, value, status):
    before = {"policy/p.rego": policy, "main.tf": template % 10}
    assert status_after(tmp_path, before, {"main.tf": "# Edited\n" + template % value}) == status
