"""Having OPA compile policies against capabilities that leave no way to the network or the environment.

`opa run` takes no capabilities, so this happens beforehand, on the very text that will be loaded.
"""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from policy_gate.disk import Cache
from policy_gate.errors import PolicyError
from policy_gate.rego.opa.binary import (
    identity_of,
    reported_errors,
    run_opa,
    scratch_folder,
    unexpected_failure,
)
from policy_gate.rego.program.assemble import Complaint, assemble
from policy_gate.rego.program.model import Code, Unit

_FORBIDDEN = {
    "http.send": "use the network",
    "net.lookup_ip_addr": "use the network",
    "opa.runtime": "read the environment",
    "json.match_schema": "use the network or read files, as a schema's $ref would",
    "json.verify_schema": "use the network or read files, as a schema's $ref would",
    "internal.print": "write to OPA's log",
}
# Any other built-in that a later OPA calls nondeterministic may reach outside, and stays off.
_HARMLESS = ("io.jwt.", "rand.", "time.", "uuid.")
_NAME = "checked"


class Sandbox:
    def __init__(self, opa: Path, cache: Cache) -> None:
        self._opa = opa
        self._cache = cache

    def complaints(self, units: Sequence[Unit]) -> list[Complaint]:
        """What OPA's compiler objects to in these units."""
        assembly = assemble(_NAME, Code(), units, {})
        files = {f"{_NAME}.rego": assembly.text, "capabilities.json": self._capabilities}
        flags = ("--format=json", "--max-errors=0", "--capabilities=capabilities.json")
        with scratch_folder(files) as folder:
            errors = reported_errors(run_opa(self._opa, "check", *flags, f"{_NAME}.rego", folder=folder))
        return [_explained(_placed(assembly.translate(error), units)) for error in errors]

    def check(self, units: Sequence[Unit]) -> None:
        if complaints := self.complaints(units):
            first, *others = sorted(complaints, key=_position)
            listed = "; ".join(
                f"{each.unit.file}:{each.line}: {each.message}" for each in others[:5] if each.unit
            )
            raise PolicyError(
                first.message,
                f"Also {listed}" if listed else None,
                first.unit and first.unit.file,
                first.line,
            )

    @cached_property
    def _capabilities(self) -> str:
        key = identity_of(self._opa)
        offered = self._cache.get("capabilities", key)
        if offered is None:
            outcome = run_opa(self._opa, "capabilities", "--current")
            if outcome.returncode != 0 or b'"builtins"' not in outcome.stdout:
                raise unexpected_failure(outcome)
            self._cache.put("capabilities", key, offered := outcome.stdout)
        capabilities = json.loads(offered)
        allowed = [
            builtin
            for builtin in capabilities["builtins"]
            if builtin["name"] not in _FORBIDDEN
            and (not builtin.get("nondeterministic") or builtin["name"].startswith(_HARMLESS))
        ]
        return json.dumps({**capabilities, "builtins": allowed, "allow_net": []})


def _position(complaint: Complaint) -> tuple[bool, str, int]:
    return complaint.unit is None, complaint.unit.file if complaint.unit else "", complaint.line or 0


def _placed(complaint: Complaint, units: Sequence[Unit]) -> Complaint:
    """OPA gives no place for an undefined function within a template string."""
    name = complaint.message.removeprefix("undefined function ")
    if complaint.unit is None and name != complaint.message:
        for unit in units:
            for row, line in zip(unit.rows, unit.text.split("\n"), strict=True):
                if f"{name.removeprefix('data.')}(" in line:
                    return Complaint(complaint.message, unit, row)
    return complaint


def _explained(complaint: Complaint) -> Complaint:
    """OPA calls a forbidden built-in undefined, or its first word unsafe where `with` names it."""
    text = complaint.unit.text if complaint.unit else ""
    for name, reason in _FORBIDDEN.items():
        disguises = (f"undefined function {name}", f"var {name.partition('.')[0]} is unsafe")
        if name in text and complaint.message in disguises:
            return complaint._replace(message=f"{name} is not allowed: a policy cannot {reason}")
    return complaint._replace(message=f"Invalid Rego: {complaint.message}")
