"""Printed rules joined into the one module that OPA loads, with the way back to the users' lines."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.program.link import CONFTEST
from policy_gate.rego.program.model import Code, Entry, Unit
from policy_gate.rego.program.printer import ROOT, helpers_for, path_text
from policy_gate.rego.tree import DataPath

PACKAGES = "policy_gate"
FIRST_POLICY = "dev/stdin"  # OPA's id for the module that it is started with
ANSWER = f"{ROOT}_answer"
STAMP = f"{ROOT}_stamp"  # lies in the data, so an answer that echoes it saw both the module and its data

_INTERNAL_NAMES = re.compile(rf'(?:{PACKAGES}\.\w+\.)?{ROOT}\b(?:\.set_[0-9a-f]+)?(?:\["#\d+"\])?')


class Complaint(NamedTuple):
    """One of OPA's errors, in the user's terms."""

    message: str
    unit: Unit | None = None
    line: int | None = None


class Assembly(NamedTuple):
    name: str
    text: str
    data: dict[str, Json]
    entries: frozenset[str]
    origins: Sequence[tuple[Unit, int] | None]  # for each line of the text

    def translate(self, problem: Mapping[str, Any]) -> Complaint:
        message = _INTERNAL_NAMES.sub("data", problem["message"]).replace("data.data", "data")
        place = problem.get("location") or {}
        is_ours = any(name in place.get("file", "") for name in (self.name, FIRST_POLICY))
        row = place.get("row", 0) if is_ours else 0
        origin = self.origins[row - 1] if 0 < row <= len(self.origins) else None
        return Complaint(message, *origin) if origin else Complaint(message)


def assemble(name: str, code: Code, units: Sequence[Unit], entries: Mapping[str, Entry]) -> Assembly:
    """A module of these units, whose `ANSWER` evaluates whichever of the entries it is asked for."""
    lines = [f"package {PACKAGES}.{name}", "import rego.v1"]
    origins: list[tuple[Unit, int] | None] = [None] * len(lines)
    for unit in units:
        lines.append(unit.text)
        origins += [(unit, row) for row in unit.rows]
    lines += helpers_for("\n".join(lines))
    needed = {path[:2] for unit in units for path in unit.needs}
    if entries:
        lines += [f"{ROOT}_entry[{json.dumps(key)}] := {_values(entry)}" for key, entry in entries.items()]
        lines.append(_answer(name, with_conftest=any(path[:1] == CONFTEST for path in needed)))
    data = {ROOT: _data_for(needed, code), STAMP: name}
    return Assembly(name, "\n".join(lines) + "\n", data, frozenset(entries), origins)


def _data_for(needed: set[DataPath], code: Code) -> dict[str, Json]:
    """Test fixtures and other stray files stay out of OPA."""
    return {
        namespace: {
            key: value for key, value in document.items() if needed & {(namespace,), (namespace, key)}
        }
        for namespace, document in code.data.items()
    }


def _values(entry: Entry) -> str:
    """For each of its documents a list, which is empty if the document is undefined."""
    return "[" + ", ".join(f"[value | value := {path_text(path)}]" for path in entry.paths) + "]"


def _answer(name: str, *, with_conftest: bool) -> str:
    conftest = f" with {path_text(CONFTEST)} as input.conftest" if with_conftest else ""
    return f"""{ANSWER} := {{"stamp": stamp, "resources": size, "values": values}} if {{
	stamp := data.{PACKAGES}.{name}.{STAMP}
	wanted := input.wanted
	size := sum([count(group) | some group in input.document.resources])
	values := {{key: {ROOT}_entry[key] | some key in wanted}} with input as input.document{conftest}
}}"""
