"""Spread stacks over the cores. Workers are forked, so they start with the policies and OPA at hand."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from policy_gate.errors import GateError
from policy_gate.terraform.loading.files import forget_unshared_files

T = TypeVar("T")

_work: Callable[[int], Any]


def in_parallel(
    work: Callable[[int], T], count: int, jobs: int | None, failed: Callable[[int, Exception], T]
) -> Iterator[T]:
    """The result for each index, in order, or `failed` if its worker dies. Forking is only safe on Linux."""
    jobs = min(count, jobs or len(os.sched_getaffinity(0))) if sys.platform == "linux" else 1
    if jobs <= 1:
        yield from (_work_and_free(work, index) for index in range(count))
        return
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (work,))
    others = set(multiprocessing.active_children())
    try:
        futures = [pool.submit(_run, index) for index in range(count)]
        for index, future in enumerate(futures):
            try:
                yield future.result()
            except BrokenExecutor:
                error = GateError("A worker process died", "If memory ran out, try --jobs 1.")
                yield failed(index, error)
    except BaseException:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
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


def _run(index: int) -> Any:
    return _work_and_free(_work, index)


def _work_and_free(work: Callable[[int], T], index: int) -> T:
    outcome = work(index)
    forget_unshared_files()
    gc.collect(1)  # a stack is full of cycles, and the command line seldom collects otherwise
    return outcome
