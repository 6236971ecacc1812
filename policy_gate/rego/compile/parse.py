"""Parsing Rego v0 and v1 with OPA's own parser, in a handful of processes however many files there are.

`opa parse` takes one file, and nothing else gives lines. So files of one dialect are joined into one
module, in which each package clause has become a marker rule.
"""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, Self

from policy_gate.errors import PolicyError
from policy_gate.limits import active_limits
from policy_gate.rego.opa.binary import reported_errors, run_opa, scratch_folder, unexpected_failure
from policy_gate.rego.tree import Module, Node, constant_prefix, nodes_in

_MARKER = "__gate_package"
_COMMENT_OR_STRING = re.compile(r'^[ \t]*#(?P<comment>.*)|#.*|"(?:\\.|[^"\\\n])*"|`[^`]*`', re.MULTILINE)
_PACKAGE = re.compile(r"\A(\s*)package[ \t]+")
_FUTURE_IMPORT = re.compile(r"\bimport\s+(future\.keywords[.\w]*|rego\.v1)")
_V1_DEMAND = re.compile(r"keyword is required|must not be used as|cannot be used for rule name")


class Decimal(float):
    """A number that remembers how it was written."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = str(text)
        return number


class _Source(NamedTuple):
    file: str
    code: str  # without whole-line comments, so that OPA never acts on METADATA
    comments: list[tuple[int, str]]


def parse_modules(opa: Path, files: Mapping[str, str]) -> list[Module]:
    """The modules in these texts, by file name. A file is Rego v1 unless only v0 accepts it."""
    for file, text in files.items():
        _check_nesting(file, text)
    sources = [_without_comments(file, text) for file, text in files.items()]
    modules = _parse_all(opa, sources, v0=False)
    if modules is None:
        refusals = _syntax_errors(opa, sources, v0=False)
        older = [source for source in sources if source.file in refusals]
        old_modules = _parse_all(opa, older, v0=True)
        if old_modules is None:
            raise _likeliest_error(refusals, _syntax_errors(opa, older, v0=True))
        new_modules = _parse_all(opa, [source for source in sources if source.file not in refusals], v0=False)
        if new_modules is None:
            raise _likeliest_error({}, {})
        modules = new_modules + old_modules
    return sorted(modules, key=lambda module: module.file)


def _without_comments(file: str, text: str) -> _Source:
    text = text.replace("\r\n", "\n")
    comments = []
    row, offset = 1, 0

    def remove(match: re.Match[str]) -> str:
        nonlocal row, offset
        if match["comment"] is None:
            return match[0]
        row, offset = row + text.count("\n", offset, match.start()), match.start()
        comments.append((row, match["comment"]))
        return ""

    return _Source(file, _COMMENT_OR_STRING.sub(remove, text), comments)


def _check_nesting(file: str, text: str) -> None:
    """OPA's output grows with the square of the depth."""
    brackets = re.findall(r"[\[\](){}]", _COMMENT_OR_STRING.sub("", text))
    depth = max(accumulate(1 if bracket in "[({" else -1 for bracket in brackets), default=0)
    active_limits().check("nesting", depth, "The nesting of the Rego", file)


def _parse_all(opa: Path, sources: list[_Source], *, v0: bool) -> list[Module] | None:
    dialects: dict[frozenset[str], list[_Source]] = defaultdict(list)
    for source in sources:
        imports = frozenset(_FUTURE_IMPORT.findall(source.code))
        dialects[imports if v0 else imports & {"future.keywords", "future.keywords.not"}].append(source)
    modules = []
    for group in dialects.values():
        parsed = _parse_joined(opa, group, v0=v0)
        if parsed is None:
            return None
        modules += parsed
    return modules


def _parse_joined(opa: Path, sources: list[_Source], *, v0: bool) -> list[Module] | None:
    parts, starts, marker_rows, rows = ["package joined"], [], [], 1
    for source in sources:
        clause = _PACKAGE.match(source.code)
        if clause is None:
            return None
        parts.append(f"{clause[1]}{_MARKER} = data.{source.code[clause.end() :]}")
        starts.append(rows)
        marker_rows.append(rows + clause[1].count("\n") + 1)
        rows += source.code.count("\n") + 1
    flags = ["--format=json", "--json-include=locations,-comments", *(["--v0-compatible"] if v0 else [])]
    with scratch_folder({"joined.rego": "\n".join(parts)}) as folder:
        outcome = run_opa(opa, "parse", *flags, "joined.rego", folder=folder)
    if outcome.returncode != 0:
        return None
    try:
        tree = json.loads(outcome.stdout, object_hook=_keep_row, parse_float=Decimal)
        markers = [rule for rule in tree["rules"] if rule["head"].get("name") == _MARKER]
    except (ValueError, KeyError):
        raise unexpected_failure(outcome) from None
    # An unclosed bracket or raw string may have swallowed the next file.
    if [rule["row"] for rule in markers] != marker_rows or not all(map(_is_package_clause, markers)):
        return None
    return _split(tree, sources, starts, markers)


def _keep_row(node: dict[str, Any]) -> Any:
    if "row" in node and "col" in node:
        return node["row"]
    row = node.pop("location", None)
    if row is not None and (
        "terms" in node or "head" in node or "path" in node or node.get("type") == "call"
    ):
        node["row"] = row
    return node


def _is_package_clause(marker: Node) -> bool:
    name = marker["head"]["value"]
    return (
        marker.keys() <= {"head", "body", "row"}
        and name["type"] == "ref"
        and all(step["type"] == "string" for step in name["value"][1:])
        and [expression["terms"] for expression in marker["body"]] == [{"type": "boolean", "value": True}]
    )


def _split(tree: Node, sources: list[_Source], starts: list[int], markers: list[Node]) -> list[Module]:
    modules = []
    for source, start, marker in zip(sources, starts, markers, strict=True):
        package = constant_prefix(marker["head"]["value"]["value"][1:])
        modules.append(Module(source.file, package, marker["row"] - start, [], [], source.comments))
    for kind in ("imports", "rules"):
        for statement in tree.get(kind, ()):
            if kind == "rules" and statement["head"].get("name") == _MARKER:
                continue
            index = bisect_right(starts, statement["row"] - 1) - 1
            for node in nodes_in(statement):
                if "row" in node:
                    node["row"] -= starts[index]
            getattr(modules[index], kind).append(statement)
    return modules


def _syntax_errors(opa: Path, sources: list[_Source], *, v0: bool) -> dict[str, list[PolicyError]]:
    """What OPA's parser says of each file on its own."""
    names = {f"{index}.rego": source for index, source in enumerate(sources)}
    flags = ["--format=json", "--max-errors=0", *(["--v0-compatible"] if v0 else [])]
    with scratch_folder({name: source.code for name, source in names.items()}) as folder:
        reported = reported_errors(run_opa(opa, "check", *flags, ".", folder=folder))
    errors = defaultdict(list)
    for error in reported:
        place = error.get("location") or {}
        if error.get("code") == "rego_parse_error" and (
            source := names.get(Path(place.get("file", "")).name)
        ):
            line = max(1, min(place.get("row", 1), source.code.rstrip().count("\n") + 1))
            message = error["message"].partition("\n")[0]
            errors[source.file].append(PolicyError(f"Invalid Rego: {message}", None, source.file, line))
    return errors


def _likeliest_error(
    as_v1: Mapping[str, list[PolicyError]], as_v0: Mapping[str, list[PolicyError]]
) -> PolicyError:
    """Of the first file that neither version accepts, the complaint of the parser that got further."""
    if not as_v0:
        return PolicyError("OPA cannot parse the policies", "`opa check` may say why.")
    file = min(as_v0)
    new, old = as_v1[file][0], as_v0[file][0]
    if _V1_DEMAND.search(new.message) and _V1_DEMAND.search(old.message) is None:
        new.hint = "A file must be Rego v1 or v0 throughout."
        return new
    return old if (old.line or 0) > (new.line or 0) else new
