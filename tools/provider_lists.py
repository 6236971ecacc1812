"""Derive the lists of types and arguments that the rules share from the provider's schema.

    python -m tools.provider_lists write SCHEMA
    python -m tools.provider_lists check SCHEMA

`write` also adds the listed types to the table of provider facts. SCHEMA is as for tools.provider_facts.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from policy_gate.terraform.secrets.nature import is_secret_name
from tools import provider_facts

LISTS_PATH = Path(__file__).resolve().parent.parent / "policies" / "general" / "provider_lists.rego"
HEADER = """\
# METADATA
# title: Types and arguments, by what they hold
# description: Generated from the provider's schema by `python -m tools.provider_lists`.
package huawei.provider_lists
"""
STRING_MAP = ["map", "string"]
SERVERS = {
    f"huaweicloud_{name}"
    for name in ("as_configuration", "bms_instance", "compute_instance", "compute_template")
}


class Argument(NamedTuple):
    type: str
    path: tuple[str, ...]
    facts: dict[str, Any]

    def is_text(self, name_pattern: str) -> bool:
        return self.facts["type"] == "string" and bool(re.fullmatch(name_pattern, self.path[-1]))


def arguments_of(type_name: str, block: dict[str, Any], path: tuple[str, ...] = ()) -> Iterator[Argument]:
    for name, facts in sorted(block.get("attributes", {}).items()):
        if facts.get("required") or facts.get("optional"):
            yield Argument(type_name, (*path, name), facts)
    for name, nested in sorted(block.get("blocks", {}).items()):
        yield from arguments_of(type_name, nested, (*path, name))


def is_password(argument: Argument) -> bool:
    return argument.is_text(
        r"(?!.*encrypted).*(password|passphrase|_pass|adminpass|pwd|psk|admin_secret|bgp_md5)"
    )


def is_private_key(argument: Argument) -> bool:
    is_certificates = argument.type.endswith("_certificate") and argument.is_text("key|cert_key_file")
    return is_certificates or argument.is_text(r".*(private|certificate)_key")


def is_credential(argument: Argument) -> bool:
    """The half of a key pair that only names it is left out, and so is what has a rule of its own."""
    if argument.is_text("app_secret|authentication_key|integration_key"):
        return True  # the provider does not mark them everywhere
    if not argument.facts.get("sensitive") or is_password(argument) or is_private_key(argument):
        return False
    if argument.is_text("app_key") and argument.type.startswith("huaweicloud_meeting_"):
        return True  # there, `app_id` is the half that names it
    if argument.is_text(r"(.*_)?(ak|access_key|app_key|cert_key)|.*encrypted_p.*|secret_(text|binary)"):
        return False
    is_key = argument.is_text("(backup_|watermark_)?key|login_cookie") or (
        argument.type.endswith("_key") and argument.is_text("value")
    )
    return is_key or (argument.facts["type"] == "string" and is_secret_name(argument.path[-1]))


def is_script(argument: Argument) -> bool:
    """The `user_data` of a function or an authorizer is its settings."""
    is_settings = argument.type in ("huaweicloud_fgs_function", "huaweicloud_apig_custom_authorizer")
    return argument.is_text(r"user_data|(pre|post)_?install") and not is_settings


def is_environment_value(argument: Argument) -> bool:
    """Those under `task_env` have no `name`, so the rule reads them itself."""
    return bool(
        re.fullmatch(r"(?!.*task_env)(.*\.)?(envs?|(env_)?variables?)\.value", ".".join(argument.path))
    )


def is_environment_map(argument: Argument) -> bool:
    is_metadata = argument.path[-1] == "metadata" and argument.type in SERVERS
    is_environment = argument.path[-1] in ("envs", "environments")
    return (is_metadata or is_environment) and argument.facts["type"] == STRING_MAP


def is_own_tags(argument: Argument) -> bool:
    tags_another = argument.type.endswith(("_resource_tag", "_resource_tags"))
    return argument.path == ("tags",) and argument.facts["type"] == STRING_MAP and not tags_another


def lists_from(schema: dict[str, Any]) -> dict[str, Any]:
    arguments = [each for item in sorted(schema["resources"].items()) for each in arguments_of(*item)]
    lookups = [each for item in sorted(schema["data_sources"].items()) for each in arguments_of(*item)]

    def by_type(
        is_wanted: Callable[[Argument], bool], last: int | None = None, among: list[Argument] = arguments
    ) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for argument in filter(is_wanted, among):
            found.setdefault(argument.type, []).append(".".join(argument.path[:last]))
        return found

    return {
        "passwords": by_type(is_password),
        "private_keys": by_type(is_private_key),
        "credentials": by_type(is_credential),
        "lookup_passwords": by_type(is_password, among=lookups),
        "lookup_credentials": by_type(is_credential, among=lookups),
        "scripts": by_type(is_script),
        "environment_blocks": by_type(is_environment_value, -1),
        "environment_maps": by_type(is_environment_map),
        "taggable": list(by_type(is_own_tags)),
    }


def as_rego(lists: dict[str, Any]) -> str:
    parts = [HEADER]
    for name, entries in lists.items():
        lines = [_entry(key, entries[key]) if isinstance(entries, dict) else f'"{key}"' for key in entries]
        parts.append(f"{name} := {{\n" + "".join(f"\t{line},\n" for line in lines) + "}\n")
    return "\n".join(parts)


def _entry(type_name: str, paths: list[str]) -> str:
    line = f'"{type_name}": {json.dumps(paths)}'
    if len(line) < 110:
        return line
    return f'"{type_name}": [\n' + "".join(f'\t\t"{path}",\n' for path in paths) + "\t]"


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["check", "write"])
    parser.add_argument("schema", type=Path)
    options = parser.parse_args(arguments)
    lists = lists_from(provider_facts.read_schema(options.schema))
    if options.command == "write":
        LISTS_PATH.write_text(as_rego(lists), "utf-8")
        types = {
            f"data.{name}" if key.startswith("lookup_") else name for key in lists for name in lists[key]
        }
        return provider_facts.main(["add", str(options.schema), *types])
    is_current = LISTS_PATH.read_text("utf-8") == as_rego(lists)
    print(f"{LISTS_PATH.name} {'agrees with' if is_current else 'is out of date for'} {options.schema}")
    return 0 if is_current else 1


if __name__ == "__main__":
    sys.exit(main())
