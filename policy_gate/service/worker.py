"""A worker process: it reads pickled jobs on standard input, and writes each answer to standard output."""

import ctypes
import gc
import math
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from http import HTTPStatus
from typing import Any, BinaryIO

from policy_gate.errors import OpaError
from policy_gate.gate.checking.policies import Policies
from policy_gate.service.answers import Answer, RequestRefusedError, refusal
from policy_gate.service.checking import Checker, Setup
from policy_gate.service.frames import LENGTH, Job, WorkerReply, frame
from policy_gate.service.logs import log_as_json
from policy_gate.terraform.loading.files import forget_parsed_files

_PR_SET_PDEATHSIG = 1
_ALARM_MARGIN_SECONDS = 5
_OBJECTS_BETWEEN_COLLECTIONS = 200_000  # an ordinary check makes fewer, and is tidied up after its answer


def main() -> None:
    jobs, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)
    with suppress(EOFError, BrokenPipeError):  # the service has gone
        _end_with_the_service()
        _Worker(_receive(jobs)).serve(jobs, replies)


class _Worker:
    def __init__(self, setup: Setup) -> None:
        self._serve = setup.settings.serve
        log_as_json(setup.verbose)
        _bound_memory(self._serve.worker_bytes)
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        self._checker = Checker(setup)
        self._checker.warm_up()
        self._policies: Policies | None = None
        self._is_adopted = False

    def serve(self, jobs: BinaryIO, replies: BinaryIO) -> None:
        while True:
            _send(replies, self._run(_receive(jobs)))
            forget_parsed_files()
            gc.collect()

    def _run(self, job: Job) -> WorkerReply:
        # The service kills a slow worker. This ends one whose service is gone, on any system.
        signal.alarm(math.ceil(self._serve.timeout_seconds) + _ALARM_MARGIN_SECONDS if job.order else 0)
        try:
            return WorkerReply(self._answer(job), is_spent=_peak_bytes() > self._serve.worker_bytes // 2)
        except MemoryError:
            pass  # leaving the handler frees what the check held
        finally:
            signal.alarm(0)
        message = f"The check's memory is over the limit (worker_bytes = {self._serve.worker_bytes:,})"
        return WorkerReply(
            refusal(RequestRefusedError(HTTPStatus.UNPROCESSABLE_ENTITY, message, kind="limit")), True
        )

    def _answer(self, job: Job) -> Answer | None:
        if job.policies is not None:
            self._policies, self._is_adopted = pickle.loads(job.policies), False
            gc.unfreeze()
            gc.collect()
            gc.freeze()  # so that collecting after each check costs next to nothing
        if self._policies is None:
            return None
        if not self._is_adopted:
            with suppress(OpaError):  # the check meets the same trouble, and reports it
                self._checker.adopt(self._policies)
                self._is_adopted = True
        return self._checker.check(job.order, self._policies) if job.order else None


def _receive(stream: BinaryIO) -> Any:
    header = stream.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return pickle.loads(stream.read(*LENGTH.unpack(header)))


def _send(stream: BinaryIO, reply: WorkerReply) -> None:
    rest = memoryview(frame(reply))
    while rest:
        rest = rest[stream.write(rest) :]


def _end_with_the_service() -> None:
    """And no sooner: a signal to all of the service's processes must not cut a drain short."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _bound_memory(most: int) -> None:
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if sys.platform == "linux" and (ceiling == resource.RLIM_INFINITY or most < ceiling):
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))


def _peak_bytes() -> int:
    """From /proc, since getrusage carries the parent's peak across exec. Elsewhere, memory is not watched."""
    with suppress(OSError), open("/proc/self/status", "rb") as status:  # noqa: PTH123
        for line in status:
            if line.startswith(b"VmHWM:"):
                return int(line.split()[1]) * 1024
    return 0
