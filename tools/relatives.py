"""Name the resource types that no rule reads, but that look like relatives of one that a rule does.

    python -m tools.relatives SCHEMA

A relative is another version or a copy of a type, a type that attaches to it or switches it, or a type with
much the same name and arguments. Judge each in the rules, or say why not in unjudged_relatives.toml.
SCHEMA is as for tools.provider_facts.
"""

import argparse
import re
import sys
import tomllib
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

from tools.provider_facts import read_schema
from tools.provider_lists import LISTS_PATH

POLICIES = LISTS_PATH.parent.parent
EXCUSES_PATH = Path(__file__).with_name("unjudged_relatives.toml")

_VERSION = re.compile(r"_?v\d+(?=_|$)|_copy$")
_ATTACHMENT = re.compile(r"_(attach|attachment|associate|bind|binding|switch|access|replica|public)(_|$)")
_COMMON_ARGUMENTS = {
    "id",
    "name",
    "region",
    "description",
    "tags",
    "enterprise_project_id",
    "enable_force_new",
}
_LEAST_SHARED = 3


def types_read(policies: Path) -> set[str]:
    """The derived lists do not count: a type whose password is judged may still be a twin that is not."""
    sources = (path for path in policies.rglob("*.rego") if path.name != LISTS_PATH.name)
    code = (re.sub(r"(?m)^\s*#.*", "", path.read_text("utf-8")) for path in sources)
    return {name for text in code for name in re.findall(r"huaweicloud_\w+", text)}


def relatives(resources: Mapping[str, Any], read: Set[str]) -> dict[str, str]:
    """Each type that is not read, with one that is read and that it is a relative of."""
    known = sorted(read & resources.keys(), key=lambda name: (-len(name), name))
    pairs = ((name, other) for name in sorted(resources.keys() - read) for other in known)
    found: dict[str, str] = {}
    for name, other in pairs:
        if name not in found and _is_relative(name, other, resources):
            found[name] = other
    return found


def _is_relative(name: str, other: str, resources: Mapping[str, Any]) -> bool:
    plain, other_plain = _VERSION.sub("", name), _VERSION.sub("", other)
    if plain == other_plain:
        return True
    if plain.startswith(f"{other_plain}_") and _ATTACHMENT.search(plain.removeprefix(other_plain)):
        return True
    words, other_words = plain.split("_"), other_plain.split("_")
    if words[1] == other_words[1] and {"eip", "replica", "public"} & set(words[2:]):
        return True
    if words[-1] != other_words[-1]:
        return False
    ours, theirs = _arguments(resources[name]), _arguments(resources[other])
    shared = len(ours & theirs)
    return shared >= _LEAST_SHARED and 3 * shared >= 2 * len(ours)


def _arguments(block: Mapping[str, Any]) -> set[str]:
    attributes = block.get("attributes", {}).items()
    names = {name for name, facts in attributes if facts.get("required") or facts.get("optional")}
    return (names | block.get("blocks", {}).keys()) - _COMMON_ARGUMENTS - {"timeouts"}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("schema", type=Path)
    parser.add_argument("--policies", type=Path, default=POLICIES)
    parser.add_argument("--excuses", type=Path, default=EXCUSES_PATH)
    options = parser.parse_args(arguments)
    found = relatives(read_schema(options.schema)["resources"], types_read(options.policies))
    groups = tomllib.loads(options.excuses.read_text("utf-8"))["unjudged"]
    excused = {name for group in groups for name in group["types"]}
    problems = [f"{name} looks like a relative of {found[name]}" for name in sorted(found.keys() - excused)]
    problems += [f"{name} no longer needs a reason" for name in sorted(excused - found.keys())]
    print("\n".join(problems) or f"Each of the {len(found)} relatives that no rule reads has a reason")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
