"""Write the table of arguments whose change replaces a resource.

    python -m tools.provider_replacing SCHEMA CHECKOUT

SCHEMA is the digest that `tools.provider_facts` takes, which marks `ForceNew`. CHECKOUT is the provider's
source at the same version: only there can one see the arguments that it refuses to update in place.
Without CHECKOUT nothing is written, and the table is checked for all that SCHEMA marks.
"""

import argparse
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from policy_gate.terraform.provider.replacing import TABLE_PATH, replaces
from tools.provider_facts import read_schema

HEADER = """\
# For each resource type of the Huawei Cloud provider (1.97.1), what cannot change in place.
# A type whose source could not be followed is left out. `python -m tools.provider_replacing` writes this.
"""


def forced(block: dict[str, Any], above: str = "") -> Iterator[str]:
    members = {**block.get("attributes", {}), **block.get("blocks", {})}
    for name, member in members.items():
        yield from [above + name] if member.get("force_new") else forced(member, f"{above}{name}.")


@cache
def package_source(folder: Path) -> str:
    return "\n".join(path.read_text("utf-8") for path in sorted(folder.glob("*.go")))


def function_body(source: str, name: str) -> str | None:
    found = re.search(rf"^func {name}\(\).*?^}}", source, re.MULTILINE | re.DOTALL)
    return found and found[0]


def not_updatable(source: str, constructor: str) -> list[str] | None:
    body = function_body(source, constructor)
    if body is None:
        return None
    paths = []
    for written, name in re.findall(r"FlexibleForceNew\(\s*(?:\[\]string\{([^}]*)|(\w+))", body):
        declared = name and re.search(rf"\b{name}\s*:?=\s*\[\]string\{{([^}}]*)", source)
        if name and not declared:
            return None
        paths += re.findall(r'"([^"]+)"', declared[1] if declared else written)
    return [re.sub(r"\.(\d+|\*|#)", "", path) for path in paths]


def constructors(checkout: Path) -> dict[str, tuple[str, str]]:
    """For each resource type, its package's source and the function that declares it."""
    provider = (checkout / "huaweicloud/provider.go").read_text("utf-8")
    imports = re.findall(r'^\t(\w+ )?"[^"]+/(huaweicloud/services/[^"]+)"', provider, re.MULTILINE)
    folders = {alias.strip() or Path(path).name: checkout / path for alias, path in imports}
    resources = provider.partition("ResourcesMap:")[2]
    return {
        name: (package_source(folders[package]), function)
        for name, package, function in re.findall(r'"(\w+)":\s+(\w+)\.(\w+)\(\)', resources)
        if package in folders
    }


def table(schema: dict[str, Any], checkout: Path) -> Iterator[str]:
    made_by = constructors(checkout)
    for name, block in sorted(schema["resources"].items()):
        fixed = not_updatable(*made_by[name]) if name in made_by else None
        if fixed is not None:
            yield " ".join([name.removeprefix("huaweicloud_"), *sorted({*forced(block), *fixed})])


def unlisted(schema: dict[str, Any]) -> Iterator[str]:
    """A type that the table lacks is no gap, since every fix to it is unsafe."""
    for name, block in sorted(schema["resources"].items()):
        for path in forced(block):
            if replaces(name, tuple(path.split("."))) is False:
                yield f"{name}.{path}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("schema", type=Path)
    parser.add_argument("checkout", type=Path, nargs="?")
    options = parser.parse_args()
    if options.checkout is None:
        missing = ", ".join(unlisted(read_schema(options.schema)))
        print(f"{TABLE_PATH.name} {f'lacks {missing} of' if missing else 'agrees with'} {options.schema}")
        raise SystemExit(bool(missing))
    lines = table(read_schema(options.schema), options.checkout)
    TABLE_PATH.write_text(HEADER + "".join(f"{line}\n" for line in lines), "utf-8")
