"""Asking for many rules at once, and finding out which one is to blame when that fails."""

import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from policy_gate.model.stack import Json
from policy_gate.rego.opa.client import OpaNoAnswerError
from policy_gate.rego.opa.sidecar import AbortedError, CrashedError, Question, Sidecar
from policy_gate.rego.program.assemble import Assembly, Complaint

_WAYS = 4
_SHORTEST_PROBE_SECONDS = 1


class Fault(NamedTuple):
    kind: Literal["aborted", "timeout", "crashed"]
    complaint: Complaint = Complaint("")


@dataclass
class Answers:
    values: dict[str, list[list[Json]]] = field(default_factory=dict)
    faults: dict[str, Fault] = field(default_factory=dict)
    printed: list[str] = field(default_factory=list)


def ask_all(
    sidecar: Sidecar, assembly: Assembly, question: Question, seconds: float, files: Mapping[str, str]
) -> Answers:
    """A value or a fault for everything wanted, from one query unless it fails.

    After a timeout the smaller groups get a fraction of the time each, and `seconds` more in all.
    `files` says where each entry is written.
    """
    answers = Answers()
    groups = deque([list(question.wanted)])
    patience, deadline = seconds, float("inf")
    while groups:
        group = groups.popleft()
        try:
            if time.monotonic() > deadline:
                answers.faults.update(dict.fromkeys(group, Fault("timeout")))
                continue
            reply = sidecar.ask(assembly, question._replace(wanted=group), patience)
        except AbortedError as error:
            fault = Fault("aborted", error.complaint)
        except (OpaNoAnswerError, CrashedError) as error:
            fault = Fault("timeout" if isinstance(error, OpaNoAnswerError) else "crashed")
            patience = min(seconds, max(seconds / 16, _SHORTEST_PROBE_SECONDS))
            deadline = min(deadline, time.monotonic() + max(seconds, 16 * patience))
        else:
            answers.values.update(reply.values)
            answers.printed += reply.printed
            continue
        if len(group) == 1:
            answers.faults[group[0]] = fault
        else:
            groups += _split(group, fault, files)
    return answers


def _split(group: list[str], fault: Fault, files: Mapping[str, str]) -> list[list[str]]:
    file = fault.complaint.unit and fault.complaint.unit.file
    suspects = [key for key in group if files[key] == file]
    if 0 < len(suspects) < len(group):
        return [suspects, [key for key in group if files[key] != file]]
    size = -(-len(group) // _WAYS)
    return [group[start : start + size] for start in range(0, len(group), size)]
