"""What a test template's comments expect, and how the rules' hits differ from that."""

import re
import tomllib
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from policy_gate.errors import PolicyError, did_you_mean
from policy_gate.hcl.annotations import Annotation, annotated_lines, annotations
from policy_gate.model.policy import Hit
from policy_gate.model.stack import Stack
from policy_gate.source import SourceFile

_EXPECTATION = re.compile(r"(?P<status>fail|unknown|pass)(?:\s+(?P<rule>[^\s\[]+))?(?:\s+(?P<key>\[.+\]))?")
_FORM = 'Write: # expect: fail|unknown|pass [RULE] [["instance key"]]'


@dataclass(frozen=True)
class Expectation:
    status: str
    rule: str | None  # None for any rule under test
    instance: str  # such as `[0]`; empty for every instance
    annotation: Annotation

    def admits(self, hit: Hit, lines: Collection[int] | None) -> bool:
        """`lines` is None for a hit that names no resource, which any mark may stand for."""
        return (
            self.status == hit.status
            and self.rule in (None, hit.rule)
            and self.instance in (hit.address or "")
            and (lines is None or self.annotation.subject_line in lines)
        )


def read_expectations(file: SourceFile, rule_ids: Collection[str]) -> list[Expectation]:
    expectations = []
    for annotation in annotations(file, "expect"):
        parts = _EXPECTATION.fullmatch(annotation.text)
        if parts is None:
            raise PolicyError("Malformed expectation", _FORM, file.path, annotation.line)
        if parts["rule"] and parts["rule"] not in rule_ids:
            hint = did_you_mean(parts["rule"], rule_ids)
            raise PolicyError(f'There is no rule "{parts["rule"]}"', hint, file.path, annotation.line)
        expectations.append(Expectation(parts["status"], parts["rule"], parts["key"] or "", annotation))
    if not expectations:
        raise PolicyError("The test expects nothing", _FORM, file.path)
    return expectations


def read_parameters(file: SourceFile) -> dict[str, Any]:
    """From comments such as `# parameter: required_tags = ["env"]`."""
    parameters: dict[str, Any] = {}
    for annotation in annotations(file, "parameter"):
        try:
            parameters |= tomllib.loads(annotation.text)
        except tomllib.TOMLDecodeError:
            hint = 'Write TOML, such as: # parameter: required_tags = ["env"]'
            raise PolicyError("Malformed parameter", hint, file.path, annotation.line) from None
    return parameters


def differences(
    expectations: Sequence[Expectation], hits: Sequence[Hit], stack: Stack, file: SourceFile
) -> list[str]:
    """Every hit must be expected, and every expected failure or unknown must happen."""
    unmet = {expectation for expectation in expectations if expectation.status != "pass"}
    found: list[tuple[int, str]] = []
    for hit in hits:
        lines = None
        if hit.address is not None:
            spans = stack.explainer.enclosing(hit.address, hit.path)
            lines = [line for span in spans if span.file.path == file.path for line in annotated_lines(span)]
        admitting = {expectation for expectation in expectations if expectation.admits(hit, lines)}
        unmet -= admitting
        if not admitting:
            subject = f" on {hit.address}" if hit.address else ""
            text = f"unexpected {hit.status} from {hit.rule}{subject}: {stack.masker.mask(hit.message)}"
            found.append((lines[0] if lines else 1, text))
    found += [
        (each.annotation.line, f'expected "{each.annotation.text}", which did not happen') for each in unmet
    ]
    return [f"{file.path}:{line}: {text}" for line, text in sorted(found)]
