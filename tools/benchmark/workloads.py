"""Templates to check. Each writer fills a folder, and returns the names of the public buckets in it."""

import shutil
from pathlib import Path

BUCKETS_IN_A_FILE = 100
PLANTED_EVERY = 20

_INPUTS = """\
variable "environment" {
  default = "prod"
}

variable "acls" {
  default = { closed = "private", open = "public-read" }
}

locals {
  prefix = "acme-${var.environment}"
  tags   = { environment = var.environment, owner = "platform" }
}
"""

_BUCKET = """
resource "huaweicloud_obs_bucket" "{name}" {{
  bucket     = format("%s-%05d", local.prefix, {number})
  acl        = var.acls.{acl}
  versioning = var.environment == "prod"
  tags       = merge(local.tags, {{ name = "{name}" }})
}}
"""

_CALL = """
module "{name}" {{
  source = "./bucket"
  name   = format("%s-%05d", local.prefix, {number})
  acl    = var.acls.{acl}
  tags   = local.tags
}}
"""

_MODULE = """\
variable "name" {}
variable "acl" {}
variable "tags" {}

resource "huaweicloud_obs_bucket" "this" {
  bucket = var.name
  acl    = var.acl
  tags   = merge(var.tags, { name = var.name })
}
"""

_ADDED_TO_AN_EXAMPLE = """\
locals {{
  planted_acl = "public-read"
}}

resource "huaweicloud_obs_bucket" "{name}" {{
  bucket = "planted"
  acl    = local.planted_acl
}}
"""


def buckets(folder: Path, count: int) -> set[str]:
    return _write_blocks(folder, _BUCKET, range(count), PLANTED_EVERY)


def public_buckets(folder: Path, count: int) -> set[str]:
    return _write_blocks(folder, _BUCKET, range(count), 1)


def modules(folder: Path, count: int) -> set[str]:
    (folder / "bucket").mkdir(parents=True)
    (folder / "bucket" / "main.tf").write_text(_MODULE)
    return _write_blocks(folder, _CALL, range(count), PLANTED_EVERY)


def stacks(folder: Path, count: int) -> set[str]:
    planted = set()
    for first in range(0, count * PLANTED_EVERY, PLANTED_EVERY):
        numbers = range(first, first + PLANTED_EVERY)
        planted |= _write_blocks(folder / f"stack_{first}", _BUCKET, numbers, PLANTED_EVERY)
    return planted


def examples(folder: Path, source: Path) -> set[str]:
    """A copy of the source, with a public bucket added to some of its folders."""
    shutil.copytree(source, folder)
    holders = sorted({path.parent for path in folder.rglob("*.tf")})[::PLANTED_EVERY]
    names = [f"planted_{number}" for number in range(len(holders))]
    for holder, name in zip(holders, names, strict=True):
        (holder / "planted.tf").write_text(_ADDED_TO_AN_EXAMPLE.format(name=name))
    return set(names)


def _write_blocks(folder: Path, block: str, numbers: range, planted_every: int) -> set[str]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "variables.tf").write_text(_INPUTS)
    planted = {number: f"planted_{number}" for number in numbers[::planted_every]}
    for start in range(0, len(numbers), BUCKETS_IN_A_FILE):
        blocks = (
            block.format(
                name=planted.get(number, f"private_{number}"),
                number=number,
                acl="open" if number in planted else "closed",
            )
            for number in numbers[start : start + BUCKETS_IN_A_FILE]
        )
        (folder / f"main_{start}.tf").write_text("".join(blocks))
    return set(planted.values())
