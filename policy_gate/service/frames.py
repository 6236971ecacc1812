"""What passes between the service and its workers: pickles, each after its length."""

import pickle
import struct
from typing import NamedTuple

from policy_gate.service.answers import Answer
from policy_gate.service.schema import CheckOrder

LENGTH = struct.Struct("!Q")


class Job(NamedTuple):
    order: CheckOrder | None  # None only asks whether the worker is up
    policies: bytes | None  # pickled; None if the worker has them already


class WorkerReply(NamedTuple):
    answer: Answer | None
    is_spent: bool  # it has grown, and Python seldom gives memory back


def frame(message: object) -> bytes:
    content = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(content)) + content
