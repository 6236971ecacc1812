"""Templates to check. Each writer fills a folder, and returns the names of the public buckets in it."""

import os
import shutil
import subprocess
from pathlib import Path

BUCKETS_IN_A_FILE = 100
PLANTED_EVERY = 20
GIT_CONFIG = "gitconfig"  # in a workload's folder, it stands for the user's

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

_UNKNOWNS = (
    "acl",
    "encryption",
    "force_destroy",
    "kms_key_id",
    "policy",
    "sse_algorithm",
    "storage_class",
    "versioning",
)

_SWITCHED_BUCKET = """
resource "huaweicloud_obs_bucket" "{name}" {{
  bucket     = format("%s-%05d", local.prefix, {number})
  acl        = var.is_shared ? var.acls.{acl} : "private"
  versioning = var.tier != "dev"
  encryption = var.is_encrypted
}}
"""

_SWITCHES = """\
variable "is_shared" {
  default = false
}

variable "is_encrypted" {
  default = true
}

variable "tier" {
  default = "prod"
  validation {
    condition     = contains(["dev", "test", "prod"], var.tier)
    error_message = "Use dev, test or prod."
  }
}
"""

_ROOT_OF_UNITS = """\
inputs = {
  tags = { owner = "platform", unit = path_relative_to_include() }
}
"""

_UNIT = """\
include "root" {{
  path = find_in_parent_folders("root.hcl")
}}

terraform {{
  source = "../../bucket"
}}

dependency "naming" {{
  config_path = "../naming"
}}

inputs = {{
  name = "${{dependency.naming.outputs.prefix}}-{number}"
  acl  = "{acl}"
}}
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


def unknown_buckets(folder: Path, count: int) -> set[str]:
    """None is surely public."""
    arguments = "".join(f"  {name} = var.{name}\n" for name in _UNKNOWNS)
    block = 'resource "huaweicloud_obs_bucket" "{name}" {{\n  bucket = "b{number}"\n' + arguments + "}}\n"
    _write_blocks(folder, block, range(count), PLANTED_EVERY)
    (folder / "unknowns.tf").write_text("".join(f'variable "{name}" {{}}\n' for name in _UNKNOWNS))
    return set()


def switched_buckets(folder: Path, count: int) -> set[str]:
    """They are public only if a variable leaves its default."""
    planted = _write_blocks(folder, _SWITCHED_BUCKET, range(count), PLANTED_EVERY)
    (folder / "switches.tf").write_text(_SWITCHES)
    return planted


def remote_modules(folder: Path, count: int) -> set[str]:
    """Each call has a repository of its own. `insteadOf` leads to a folder, so no request is made."""
    repositories = folder.with_name("repositories")
    (repositories / "bucket").mkdir(parents=True)
    (repositories / "bucket" / "main.tf").write_text(_MODULE)
    git = [
        "git",
        "-C",
        repositories / "bucket",
        "-c",
        "user.name=benchmark",
        "-c",
        "user.email=benchmark@localhost",
    ]
    for arguments in (
        ["init", "--quiet"],
        ["add", "."],
        ["commit", "--quiet", "--message=Bucket"],
        ["tag", "v1"],
    ):
        subprocess.run([*git, *arguments], check=True, env={"PATH": os.defpath})
    for number in range(count):
        (repositories / f"bucket_{number}").symlink_to("bucket")
    call = _CALL.replace("./bucket", "git::https://127.0.0.1/bucket_{number}?ref=v1")
    planted = _write_blocks(folder, call, range(count), PLANTED_EVERY)
    (folder / GIT_CONFIG).write_text(f'[url "{repositories.as_uri()}/"]\ninsteadOf = https://127.0.0.1/\n')
    (folder / "policy-gate.toml").write_text('[modules]\nallow_hosts = ["127.0.0.1"]\n')
    return planted


def units(folder: Path, count: int) -> set[str]:
    """Terragrunt units that share a module, an included file and a dependency."""
    planted = {number: f"planted_{number}" for number in range(0, count, PLANTED_EVERY)}
    files = {
        "root.hcl": _ROOT_OF_UNITS,
        "bucket/main.tf": _MODULE,
        "live/naming/terragrunt.hcl": "",
        "live/naming/main.tf": 'output "prefix" {\n  value = "acme"\n}\n',
    }
    for number in range(count):
        text = _UNIT.format(number=number, acl="public-read" if number in planted else "private")
        files[f"live/{planted.get(number, f'private_{number}')}/terragrunt.hcl"] = text
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return set(planted.values())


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
