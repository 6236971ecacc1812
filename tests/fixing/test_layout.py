"""Edits keep every other byte, and a file that `tofu fmt` accepted is still accepted."""

import json
import random

import pytest

from tests.support import tofu
from tests.support.cli import write

RULES = "obs-versioning,obs-force-destroy,obs-block-*,dcs-backup,rds-backup,cce-public-api,as-public-ip"
BUCKET = 'resource "huaweicloud_obs_bucket" "a" '
CLUSTER = 'resource "huaweicloud_cce_cluster" "a" '

EDITS = {
    "an empty block": (BUCKET + "{}\n", BUCKET + "{\n  versioning = true\n}\n"),
    "a block on one line": (
        BUCKET + '{ bucket = "a" } # c',
        BUCKET + '{\n  bucket = "a"\n\n  versioning = true\n} # c',
    ),
    "a name that fits": (
        BUCKET + '{\n  storage_class = "WARM"\n  tags = {\n  }\n}\n',
        BUCKET + '{\n  storage_class = "WARM"\n  versioning    = true\n  tags = {\n  }\n}\n',
    ),
    "a heredoc is parted from the line above": (
        BUCKET + '{\n  bucket = "a"\n  acl    = <<E\nE\n}\n',
        BUCKET + '{\n  bucket = "a"\n\n  versioning = true\n\n  acl = <<E\nE\n}\n',
    ),
    "tabs and no alignment": (
        BUCKET + '{\n\tbucket="a"\n\tversioning=false   # c\n}\n',
        BUCKET + '{\n\tbucket="a"\n\tversioning=true   # c\n}\n',
    ),
    "comments in a column": (
        BUCKET + '{\n  bucket     = "#"   # a\n  versioning = false // b\n}\n',
        BUCKET + '{\n  bucket     = "#"  # a\n  versioning = true // b\n}\n',
    ),
    "the longest name goes, and its comment stays": (
        CLUSTER + '{\n  a   = 1\n  eip = "1.2.3.4" # c\n  bb  = 2\n}\n',
        CLUSTER + "{\n  a = 1\n  # c\n  bb = 2\n}\n",
    ),
    "a paragraph goes": (CLUSTER + '{\n  a = 1\n\n  eip = "1.2.3.4"\n}\n', CLUSTER + "{\n  a = 1\n}\n"),
}


def test_the_text_of_each_edit(repository):
    files = {f"{number}/main.tf": before for number, (before, _) in enumerate(EDITS.values())}
    done = repository.fix(files, "obs-versioning,cce-public-api", "-r", "--unsafe")
    assert dict(zip(EDITS, map(done.changed.get, files), strict=True)) == {
        name: after for name, (_, after) in EDITS.items()
    }


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_keeps_its_layout(repository, indent):
    def template(bucket, cluster, **more):
        resources = {
            "huaweicloud_cce_cluster": {"a": cluster},
            "huaweicloud_obs_bucket": {"a": bucket},
            **more,
        }
        return json.dumps({"resource": resources}, indent=indent)

    before = template({"count": 2, "bucket": "a"}, {"name": "a", "eip": "1.2.3.4"})
    done = repository.fix({"main.tf.json": before}, RULES, "--unsafe")
    companion = json.loads(done.changed["main.tf.json"])["resource"]["huaweicloud_obs_bucket_bpa"]
    assert companion["a"]["count"] == "${length(huaweicloud_obs_bucket.a)}"
    assert companion["a"]["bucket"] == "${huaweicloud_obs_bucket.a[count.index].bucket}"
    bucket = {"count": 2, "bucket": "a", "versioning": True}
    assert done.changed["main.tf.json"] == template(
        bucket, {"name": "a"}, huaweicloud_obs_bucket_bpa=companion
    )
    assert done.findings == []


FILLERS = [
    'name = "a = b # c"',
    'description = "${lower("#{")} $${"',
    'enterprise_project_id = "0"',
    "tags = {\na = 1\nbbb = 2 # }\n}",
    "policy = <<-E\n  a = 1\n\n  # b\n  E",
    'region = [\n"a",\n][0]',
    "timeouts {\n}",
    "# a = 1",
    "/* a\n = 1 */",
    "for_each = { a = 1 }",
    "depends_on = []",
    "user_data = <<E\nE",
    "zone = 1 /* a */",
    "",
    " ",
]
FAULTS = {
    "obs_bucket": ['bucket = "a"', "force_destroy = true", "versioning = anytrue([\nfalse,\n])"],
    "cce_cluster": ['eip = "1.2.3.4"'],
    "dcs_instance": ['flavor = "redis.ha.xu1"', 'engine = "Redis"'],
    "rds_instance": ['backup_strategy {\nstart_time = "a" # b\nkeep_days = 1 # c\n}'],
    "as_configuration": ['instance_config {\nimage = "a"\n\npublic_ip {\neip {\nip_type = "a"\n}\n}\n}'],
}


def test_generated_files_stay_formatted(repository):
    chance, blocks = random.Random(1), []
    for number in range(120):
        type, faults = chance.choice(list(FAULTS.items()))
        items = [*faults[: chance.randint(2, 3)], *chance.sample(FILLERS, chance.randint(0, 7))]
        chance.shuffle(items)
        lines = (item + chance.choice(["", "", " # why", " // so"]) * ("<<" not in item) for item in items)
        blocks.append(f'resource "huaweicloud_{type}" "r{number}" {{\n' + "\n".join(lines) + "\n}\n")
    write(repository.folder, {"main.tf": "\n".join(blocks)})
    tofu.run(repository.folder, "fmt")
    comments = repository.contents()["main.tf"].count("# why")
    done = repository.fix({}, RULES, "--unsafe")
    assert (done.report["errors"], done.reasons) == ([], [])
    assert len(done.report["fixed"]) > 120
    assert done.changed["main.tf"].count("# why") == comments
    tofu.run(repository.folder, "fmt")
    assert repository.contents()["main.tf"] == done.changed["main.tf"]
