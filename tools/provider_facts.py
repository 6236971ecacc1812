"""Keep policy_gate/terraform/provider/facts.txt true to the Huawei Cloud provider.

    python -m tools.provider_facts check SCHEMA
    python -m tools.provider_facts add SCHEMA [TYPE]...

SCHEMA is a JSON digest of the provider (gzipped or not) with the keys `provider`, `resources`,
`data_sources` and `aliases`; unlike `tofu providers schema -json` it holds defaults. A TYPE is
such as `huaweicloud_vpc` or `data.huaweicloud_vpc`. `add` also refreshes the types already there.
"""

import argparse
import gzip
import json
import sys
from pathlib import Path
from typing import Any

from policy_gate.terraform.provider.facts import TABLE_PATH
from policy_gate.terraform.provider.spelling import likely_meant

PROVIDER = "huaweicloud"
LOOKALIKE = "exists"
SECTIONS = {"resource": "resources", "data": "data_sources"}

Table = dict[tuple[str, str], str]  # the rest of each line, by its keyword and type


def annotation(written: Any) -> str:
    return "" if written == "string" else f":{type_text(written)}"


def type_text(written: Any) -> str:
    if isinstance(written, str):
        return "any" if written == "dynamic" else written
    kind, inner = written
    if kind == "object":
        return f"object({' '.join(name + annotation(member) for name, member in sorted(inner.items()))})"
    return f"{kind}({type_text(inner)})"


def attribute_text(name: str, attribute: dict[str, Any]) -> str:
    text = name + annotation(attribute["type"])
    if attribute.get("required"):
        text += "!"
    elif attribute.get("computed"):
        text += "~" if attribute.get("optional") else "<"
    if attribute.get("sensitive"):
        text += "*"
    if "default" in attribute:
        text += "=" + json.dumps(attribute["default"], ensure_ascii=False)
    return text


def block_text(block: dict[str, Any]) -> str:
    attributes = [attribute_text(*item) for item in sorted(block.get("attributes", {}).items())]
    blocks = [f"{name}{{{block_text(nested)}}}" for name, nested in sorted(block.get("blocks", {}).items())]
    return " ".join(attributes + blocks)


def table_from(schema: dict[str, Any], wanted: set[tuple[str, str]]) -> Table:
    """The provider block, every alias, the wanted types that the schema has, and their lookalikes."""
    table = {("provider", PROVIDER): block_text(schema["provider"])}
    for keyword, section in SECTIONS.items():
        table |= {(keyword, old): f"-> {new}" for old, new in schema["aliases"][section].items()}
        table |= {
            (keyword, name): block_text(block)
            for name, block in schema[section].items()
            if (keyword, name) in wanted
        }
        described = [name for name in schema[section] if (keyword, name) in wanted]
        others = (name for name in schema[section] if (keyword, name) not in table)
        table |= {(keyword, name): LOOKALIKE for name in others if likely_meant(name, described)}
    return table


def read_table(path: Path) -> tuple[list[str], Table]:
    """The lines that no schema decides (the header and Terraform's own types), and the provider's."""
    kept, table = [], {}
    for line in path.read_text("utf-8").splitlines():
        words = line.split(" ", 2)
        if len(words) == 3 and words[0] != "#" and words[1].startswith(PROVIDER):
            table[words[0], words[1]] = words[2]
        elif line:
            kept.append(line)
    return kept, table


def differences(table: Table, expected: Table) -> list[str]:
    found = []
    for key in sorted(table.keys() | expected.keys()):
        ours, theirs = table.get(key, ""), expected.get(key, "")
        if ours != theirs:
            extra = [word for word in ours.split() if word not in theirs.split()]
            missing = [word for word in theirs.split() if word not in ours.split()]
            found.append(f"{' '.join(key)}: only in the table: {extra}; only in the schema: {missing}")
    return found


def key_of(name: str, schema: dict[str, Any]) -> tuple[str, str]:
    keyword = "data" if name.startswith("data.") else "resource"
    section, name = SECTIONS[keyword], name.removeprefix("data.")
    name = schema["aliases"][section].get(name, name)
    if name not in schema[section]:
        sys.exit(f"The schema has no {keyword} type {name}")
    return keyword, name


def read_schema(path: Path) -> dict[str, Any]:
    try:
        data = path.read_bytes()
        schema = json.loads(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        return {key: schema[key] for key in ("provider", "aliases", *SECTIONS.values())}
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"{path} is not a provider digest: {error!r}")


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("command", choices=["check", "add"])
    parser.add_argument("schema", type=Path)
    parser.add_argument("types", nargs="*")
    parser.add_argument("--table", type=Path, default=TABLE_PATH)
    options = parser.parse_args(arguments)
    schema = read_schema(options.schema)
    kept, table = read_table(options.table)
    described = (key for key, rest in table.items() if rest != LOOKALIKE)
    expected = table_from(schema, {*described, *(key_of(name, schema) for name in options.types)})
    if options.command == "check":
        found = differences(table, expected)
        print("\n".join(found) or f"{len(table)} types and aliases agree with {options.schema}")
        return 1 if found else 0
    order = sorted(
        expected,
        key=lambda key: (
            expected[key] == LOOKALIKE,
            expected[key].startswith("->"),
            key[0] != "provider",
            key,
        ),
    )
    lines = [*kept, *(" ".join([*key, expected[key]]) for key in order)]
    options.table.write_text("\n".join(lines) + "\n", "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
