"""A first rule and its test, ready to run and to edit."""

import re
from pathlib import Path
from string import Template

from policy_gate.errors import UsageError
from policy_gate.gate.search.discovery import TEST_SUFFIX

_RULE = Template("""\
# METADATA
# title: Buckets name their owner
# description: Nobody cleans up or secures a bucket that nobody owns.
# custom:
#   id: "$id"
#   severity: high
#   fix: Add an `owner` key to the bucket's `tags`.
package rules.$name

import data.gate.tf

deny contains tf.finding(r, ["tags"], "The bucket has no owner tag") if {
	some r in input.resources.huaweicloud_obs_bucket
	not tf.is_set(r, ["tags", "owner"])
}
""")
_TEST = """\
resource "huaweicloud_obs_bucket" "owned" {
  bucket = "owned"
  tags   = { owner = "payments" }
}

# expect: fail
resource "huaweicloud_obs_bucket" "untagged" {
  bucket = "untagged"
}

resource "huaweicloud_obs_bucket" "other_tags" {
  bucket = "other-tags"
  tags   = { env = "prod" } # expect: fail
}

variable "tags" {
  type = map(string)
}

resource "huaweicloud_obs_bucket" "undecided" {
  bucket = "undecided"
  tags   = var.tags # expect: unknown
}
"""


def scaffold(rule_id: str, folder: Path) -> list[Path]:
    """Write the two files, and return their paths. Nothing is overwritten."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", rule_id):
        raise UsageError(
            f'"{rule_id}" cannot be an id', "Use letters, digits and hyphens, as in bucket-owner."
        )
    name = rule_id.replace("-", "_")
    if name.endswith("_test"):
        name += "_rule"  # or it would be taken for a file of tests
    files = {
        folder / f"{name}.rego": _RULE.substitute(id=rule_id, name=name),
        folder / (name + TEST_SUFFIX): _TEST,
    }
    if taken := [path for path in files if path.exists()]:
        raise UsageError(f"{taken[0]} exists already")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in files.items():
            path.write_text(text, "utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}") from None
    return list(files)
