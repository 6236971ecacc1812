"""Write the table of nested blocks that the provider never fills in.

    python -m tools.provider_blocks SCHEMA CHECKOUT

SCHEMA is the digest that `tools.provider_facts` takes. No schema says whether a block is computed,
so that is read from CHECKOUT, the provider's source at the same version.
"""

import argparse
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import Any

from policy_gate.terraform.provider.unfilled import TABLE_PATH
from tools.provider_facts import read_schema
from tools.provider_replacing import constructors, function_body

HEADER = """\
# For each resource type of the Huawei Cloud provider (1.97.1), the nested blocks that are not computed.
# A block whose source could not be followed is left out. `python -m tools.provider_blocks` writes this.
"""


@cache
def without_raw_strings(source: str) -> str:
    """In formatted Go, only their lines are not indented by their depth."""
    return re.sub(r"""(//.*|"(?:[^"\\\n]|\\.)*"|'.')|`[^`]*`""", lambda found: found[1] or '""', source)


def members(source: str, declaration: str) -> str:
    """The entries of the outermost schema, which may stand in a variable or a function."""
    outermost = re.search(r"^\t*Schema: +(.*)", declaration, re.MULTILINE)
    if named := outermost and re.fullmatch(r"(\w+)(\(\))?,", outermost[1]):
        variable = re.search(rf"^var {named[1]} = .*?^\}}", source, re.MULTILINE | re.DOTALL)
        declaration = variable[0] if variable else function_body(source, named[1]) or ""
    elif outermost and not outermost[1].startswith("map["):
        return ""
    start = r"(?:Schema: +|return |var \w+ = )map\[string\]\*schema\.Schema\{"
    found = re.search(rf"^(\t*){start}\n(.*?)^\1\}}", declaration, re.MULTILINE | re.DOTALL)
    return dedent(found[2]) if found else ""


def fields(source: str, entries: str, name: str) -> str:
    """The fields of one entry, whether it stands in place or a function returns it."""
    if found := re.search(rf'^"{name}": +\{{(?: //[^\n]*)?\n(.*?)^\}}', entries, re.MULTILINE | re.DOTALL):
        return dedent(found[1])
    call = re.search(rf'^"{name}": +(\w+)\(\),', entries, re.MULTILINE)
    body = function_body(source, call[1]) if call else None
    found = re.fullmatch(r"[^\n]*\n\treturn &schema\.Schema\{\n(.*)\n\t\}\n\}", body or "", re.DOTALL)
    return dedent(found[1]) if found else ""


def unfilled(block: dict[str, Any], source: str, declaration: str, above: str = "") -> Iterator[str]:
    entries = members(source, declaration)
    for name, nested in sorted(block.get("blocks", {}).items()):
        own = fields(source, entries, name)
        if re.search(r"^Optional: +true", own, re.MULTILINE) and not re.search(
            r"^Computed:", own, re.MULTILINE
        ):
            yield above + name
        call = re.search(r"^Elem: +(\w+)\(\),", own, re.MULTILINE)
        inner = function_body(source, call[1]) if call else own
        yield from unfilled(nested, source, inner or "", f"{above}{name}.")


def table(schema: dict[str, Any], checkout: Path) -> Iterator[str]:
    for name, (package, function) in sorted(constructors(checkout).items()):
        block, source = schema["resources"].get(name, {}), without_raw_strings(package)
        if block.get("blocks") and (
            paths := [*unfilled(block, source, function_body(source, function) or "")]
        ):
            yield " ".join([name, *paths])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("schema", type=Path)
    parser.add_argument("checkout", type=Path)
    options = parser.parse_args()
    lines = table(read_schema(options.schema), options.checkout)
    TABLE_PATH.write_text(HEADER + "".join(f"{line}\n" for line in lines), "utf-8")
