"""Worker processes that can be killed and replaced. They are started afresh: the service has threads."""

import asyncio
import logging
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus

from policy_gate.service.answers import Answer, RequestRefusedError
from policy_gate.service.checking import Setup
from policy_gate.service.frames import LENGTH, Job, WorkerReply, frame
from policy_gate.service.logs import event
from policy_gate.service.metrics import Metrics
from policy_gate.service.policies import Version
from policy_gate.service.schema import CheckOrder

_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from policy_gate.service.worker import main; main()"
_START_SECONDS = 120
_PAUSE_AFTER_FAILED_START = 1
_BROKEN_PIPE = (ConnectionError, asyncio.IncompleteReadError)
_UNAVAILABLE = HTTPStatus.SERVICE_UNAVAILABLE


class _Worker:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process
        self.ending: str | None = None  # why it was killed
        self._version: int | None = None

    @property
    def is_usable(self) -> bool:
        return self.ending is None and self.process.returncode is None

    def send(self, message: object) -> None:
        assert self.process.stdin is not None
        self.process.stdin.write(frame(message))

    async def ask(self, order: CheckOrder | None, version: Version | None) -> WorkerReply:
        """The policies travel with the first job that needs them, so a check never sees two versions."""
        assert self.process.stdout is not None
        policies = None
        if version is not None and version.number != self._version:
            self._version, policies = version.number, version.pickled
        self.send(Job(order, policies))
        [length] = LENGTH.unpack(await self.process.stdout.readexactly(LENGTH.size))
        reply: WorkerReply = pickle.loads(await self.process.stdout.readexactly(length))
        return reply

    def kill(self, reason: str) -> None:
        self.ending = self.ending or reason
        with suppress(ProcessLookupError):
            self.process.kill()


class Pool:
    def __init__(self, setup: Setup, size: int, current: Callable[[], Version | None], metrics: Metrics):
        self._setup, self._size, self._current, self._metrics = setup, size, current, metrics
        self._seconds = setup.settings.serve.timeout_seconds
        self._idle: asyncio.Queue[_Worker] = asyncio.Queue()
        self._keepers: list[asyncio.Task[None]] = []
        self._admitted = 0
        self.running = 0
        metrics.admitted.set_function(lambda: self._admitted)
        metrics.workers.set_function(lambda: self.running)

    async def start(self) -> None:
        """Returns once each worker is up, or has failed to come up once."""
        tried = [asyncio.Event() for _ in range(self._size)]
        self._keepers = [asyncio.create_task(self._keep_one_running(each)) for each in tried]
        for each in tried:
            await each.wait()

    async def close(self) -> None:
        for keeper in self._keepers:
            keeper.cancel()
        await asyncio.gather(*self._keepers, return_exceptions=True)

    @contextmanager
    def admission(self) -> Iterator[None]:
        """A place, held from before the body is read, so that the queue's bound is one on memory too."""
        if self._admitted >= self._size + self._setup.settings.serve.queue:
            raise RequestRefusedError(
                HTTPStatus.TOO_MANY_REQUESTS, "The queue is full", "Try again.", "limit"
            )
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def check(self, order: CheckOrder) -> Answer:
        worker = await self._free_worker()
        ending: str | None = "abandoned"
        try:
            async with asyncio.timeout(self._seconds):
                answer, is_spent = await worker.ask(order, self._current())
            assert answer is not None
            ending = "memory" if is_spent else None
            return answer
        except TimeoutError:
            ending = "timeout"
            message = f"The check's time is over the limit (timeout_seconds = {self._seconds:g})"
            raise RequestRefusedError(_UNAVAILABLE, message, kind="limit") from None
        except _BROKEN_PIPE:
            ending = "died"
            raise RequestRefusedError(
                _UNAVAILABLE, "The worker died during the check", kind="internal"
            ) from None
        finally:
            if ending is None:
                self._idle.put_nowait(worker)
            else:
                worker.kill(ending)

    async def _free_worker(self) -> _Worker:
        try:
            async with asyncio.timeout(self._seconds):
                while not (worker := await self._idle.get()).is_usable:
                    pass
        except TimeoutError:
            message = f"No worker came free within {self._seconds:g} seconds"
            raise RequestRefusedError(_UNAVAILABLE, message, "Try again.", "limit") from None
        return worker

    async def _keep_one_running(self, tried: asyncio.Event) -> None:
        while True:
            try:
                reason = await self._run_worker(tried)
            except (OSError, asyncio.IncompleteReadError):  # TimeoutError is an OSError
                reason = "failed_start"
            self._metrics.worker_restarts.labels(reason).inc()
            event("worker_replaced", logging.WARNING, reason=reason)
            if reason == "failed_start":
                tried.set()
                await asyncio.sleep(_PAUSE_AFTER_FAILED_START)

    async def _run_worker(self, started: asyncio.Event) -> str:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", _PROGRAM, *sys.path),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=self._setup.environment.variables,
            start_new_session=True,  # Ctrl-C is for the service, which drains first
        )
        worker = _Worker(process)
        try:
            worker.send(self._setup)
            async with asyncio.timeout(_START_SECONDS):
                await worker.ask(None, self._current())
            self._idle.put_nowait(worker)
            started.set()
            self.running += 1
            try:
                await process.wait()
            finally:
                self.running -= 1
            return worker.ending or "died"
        finally:
            worker.kill("died")
            await process.communicate()
