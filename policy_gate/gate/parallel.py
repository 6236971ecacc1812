"""Spread stacks over the cores. Workers are forked, so they start with the policies and OPA at hand."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

from policy_gate.errors import GateError
from policy_gate.gate.outcome import StackOutcome

_work: Callable[[int], StackOutcome]


def check_in_parallel(
    check: Callable[[int], StackOutcome], names: Sequence[str], jobs: int | None
) -> Iterator[StackOutcome]:
    """The outcome for the index of each stack's name, in order. Forking is only safe on Linux."""
    jobs = min(len(names), jobs or len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
    if jobs == 1:
        yield from (_check_and_free(check, index) for index in range(len(names)))
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (check,))
    others = set(multiprocessing.active_children())
    try:
        futures = [pool.submit(_run, index) for index in range(len(names))]
        for name, future in zip(names, futures, strict=True):
            try:
                yield future.result()
            except BrokenExecutor:
                error = GateError("A worker process died", "If memory ran out, try --jobs 1.")
                yield StackOutcome.unchecked(name, error)
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], StackOutcome]) -> None:
    global _work
    _work = work
    gc.freeze()  # collecting would copy every page that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_follow_parent, args=(os.getppid(),), daemon=True).start()


def _follow_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os.kill(os.getpid(), signal.SIGKILL)


def _run(index: int) -> StackOutcome:
    return _check_and_free(_work, index)


def _check_and_free(check: Callable[[int], StackOutcome], index: int) -> StackOutcome:
    outcome = check(index)
    gc.collect(1)  # a stack is full of cycles, and the command line seldom collects otherwise
    return outcome
