"""What RFS needs of the variables, and the limits of its three ways to take them."""

import re
from collections.abc import Iterator

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import InputError
from policy_gate.hcl.json import parse_json
from policy_gate.hcl.native import parse_body
from policy_gate.hcl.syntax import ObjectOf
from policy_gate.model.policy import Hit
from policy_gate.model.stack import Stack
from policy_gate.model.variables import GivenVariables, VariableAssignment, VariableFile
from policy_gate.preflight.objections import objection
from policy_gate.preflight.templates import plain_string
from policy_gate.preflight.upload import MOST_INLINE_BYTES
from policy_gate.source import SourceFile, decode_text

MOST_PAIRS = 100
LONGEST_PAIR_VALUE = 2048
PAIR_NAME = r"[A-Za-z][A-Za-z0-9_-]{0,31}"


def check_variables(stack: Stack, given: GivenVariables) -> Iterator[Hit]:
    for entity in stack.entities.values():
        if entity.section == "variables" and entity.values.get("required") and not entity.values.get("given"):
            message = f"{entity.address} has neither a value nor a valid default, and RFS cannot ask for one"
            yield objection("rfs-variable-missing", message, "value", address=entity.address)
    pairs = {each.name: each.text for each in given.options if isinstance(each, VariableAssignment)}
    files = [each for each in given.options if isinstance(each, VariableFile)]
    for key, message in (*_pair_problems(pairs), *_file_problems(files, pairs)):
        yield objection("rfs-variable-limits", message, key)


def _pair_problems(pairs: dict[str, str]) -> Iterator[tuple[str, str]]:
    if len(pairs) > MOST_PAIRS:
        yield "count", f"{len(pairs)} variables are given one by one, and vars_structure takes {MOST_PAIRS}"
    for name, text in pairs.items():
        if not re.fullmatch(PAIR_NAME, name):
            rule = 'a letter, then up to 31 letters, digits, "_" or "-"'
            yield f"{name}:name", f"var.{name} cannot go in vars_structure, where a name is {rule}"
        if not 0 < len(text) <= LONGEST_PAIR_VALUE:
            rule = f"1 to {LONGEST_PAIR_VALUE} characters"
            yield f"{name}:value", f"var.{name} may not go in vars_structure, where a value has {rule}"


def _file_problems(files: list[VariableFile], pairs: dict[str, str]) -> Iterator[tuple[str, str]]:
    size = sum(len(file.content) for file in files)
    if size > MOST_INLINE_BYTES:
        yield "size", f"The variable files hold {size:,} bytes, and vars_body takes {MOST_INLINE_BYTES:,}"
    if pairs:
        for name in sorted(pairs.keys() & {name for file in files for name in names_in(file)}):
            yield f"{name}:twice", f"var.{name} is given alone and in a file; RFS refuses to get it both ways"


def names_in(file: VariableFile) -> list[str]:
    try:
        source = SourceFile(file.name, decode_text(file.content, file.name))
        if not file.name.endswith(".json"):
            return list(parse_body(source).attributes)
        tree = parse_json(source)
    except (InputError, TemplateError):
        return []  # evaluation has reported it
    return [plain_string(key) or "" for key, _ in tree.items] if isinstance(tree, ObjectOf) else []
