"""Starting the service, and ending it in good order."""

import asyncio
import os
import signal
import socket
from contextlib import ExitStack
from dataclasses import replace
from types import FrameType

import uvicorn
from pydantic import SecretStr

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, UsageError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.modules import lock_path
from policy_gate.inputs.load import snapshot_of_folder
from policy_gate.modules.lock import parse_lock, read_lock
from policy_gate.rego.opa.binary import find_opa
from policy_gate.rego.opa.process import OwnOpa
from policy_gate.service.access import TOKEN_VARIABLE, TokenCheck, bind
from policy_gate.service.app import Endpoints
from policy_gate.service.checking import Setup
from policy_gate.service.logs import event, log_as_json
from policy_gate.service.metrics import Metrics
from policy_gate.service.policies import PolicyKeeper
from policy_gate.service.pool import Pool
from policy_gate.storage.address import endpoint_of_region, parse_address, parse_endpoint

_FEWEST_WORKERS, _MOST_WORKERS = 2, 8  # by default; with two, a heavy template leaves one free
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep an idle connection, so that they close it first


def serve(settings: Settings, environment: Environment, *, verbose: bool = False) -> bool:
    """Runs until SIGTERM or Ctrl-C. Returns whether every request that had begun was answered."""
    access = TokenCheck(environment.get(TOKEN_VARIABLE), settings.serve.host)
    environment = Environment({k: v for k, v in environment.variables.items() if k != TOKEN_VARIABLE})
    with ExitStack() as stack:
        listener = stack.enter_context(bind(settings.serve.host, settings.serve.port, access))
        _check_settings(settings)
        log_as_json(verbose)
        settings, opa = _for_callers(settings), None
        if not settings.opa_url:  # the service's own OPA is then its workers' sidecar
            opa = OwnOpa(find_opa(settings, environment), environment, settings.limits.opa_bytes)
            stack.callback(opa.close)
            opa.launch()
            settings = settings.model_copy(update={"opa_url": opa.url, "opa_token": SecretStr(opa.token)})
        metrics = Metrics()
        pipeline = stack.enter_context(Pipeline(settings, environment=environment))
        setup = Setup(settings, environment, pipeline.load_baseline(), verbose, _pins(settings))
        keeper = PolicyKeeper(pipeline, opa, metrics)
        stack.callback(keeper.stop)
        keeper.start()
        pool = Pool(setup, _worker_count(settings), lambda: keeper.current, metrics)
        config = uvicorn.Config(
            Endpoints(setup, access, keeper, pool, metrics).app,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            # A request may take that long three times: to arrive, in the queue, and in a worker.
            timeout_graceful_shutdown=int(3 * settings.serve.timeout_seconds) + 1,
        )
        return asyncio.run(_run(_Server(config), listener, pool))


async def _run(server: "_Server", listener: socket.socket, pool: Pool) -> bool:
    try:
        await pool.start()
        if not pool.running:
            raise GateError("No worker process could be started", "Is worker_bytes too low?")
        await server.serve([listener])
        is_drained = not server.server_state.tasks
    finally:
        await pool.close()
    event("stopped", drained=is_drained)
    return is_drained


class _Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        for listener in sockets or ():
            host, port = listener.getsockname()[:2]
            event("listening", url=f"http://{f'[{host}]' if ':' in host else host}:{port}")

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        event("draining", requests=len(self.server_state.tasks))
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """uvicorn's own raises the signal again, which would make a clean drain an interruption."""
        self.force_exit = self.should_exit and sig == signal.SIGINT
        self.should_exit = True


def _for_callers(settings: Settings) -> Settings:
    """A comment in a caller's template waives nothing unless the config says so. One clock bounds a check."""
    policy = settings.waiver_policy
    inline = policy.inline and "inline" in policy.model_fields_set
    seconds = min(settings.serve.timeout_seconds, settings.limits.evaluation_seconds)
    # Fetching gives up before the worker is killed, so that it can end git and tidy up.
    limits = replace(settings.limits, fetch_seconds=min(settings.limits.fetch_seconds, 0.8 * seconds))
    return settings.model_copy(
        update={
            "limits": limits,
            "waiver_policy": policy.model_copy(update={"inline": inline}),
            "serve": settings.serve.model_copy(update={"timeout_seconds": seconds}),
        }
    )


def _pins(settings: Settings) -> bytes | None:
    path = lock_path(settings)
    content = read_lock(path) if settings.fetches_modules else None
    parse_lock(content, str(path))
    return content


def _check_settings(settings: Settings) -> None:
    """The operator's mistakes must show now, and not in the answers to callers."""
    for folder in settings.modules.sources.values():
        snapshot_of_folder(folder, settings.limits)
    if settings.obs_endpoint:
        parse_endpoint(settings.obs_endpoint)
    elif settings.serve.allowed_buckets:
        endpoint_of_region(settings.region)
    for bucket in settings.serve.allowed_buckets:
        try:
            is_name = parse_address(f"obs://{bucket}").bucket == bucket
        except UsageError:
            is_name = False
        if not is_name:
            raise UsageError("An allowed bucket must be a bucket's bare name, such as acme-templates")


def _worker_count(settings: Settings) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return settings.serve.workers or max(_FEWEST_WORKERS, min(cores, _MOST_WORKERS))
