"""The routes."""

import json
import time
import uuid
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from policy_gate.model.result import Problem
from policy_gate.service import openapi
from policy_gate.service.access import TokenCheck
from policy_gate.service.answers import Answer, RequestRefusedError, answer_with, refusal
from policy_gate.service.bodies import read_order
from policy_gate.service.checking import Setup
from policy_gate.service.logs import event
from policy_gate.service.metrics import Metrics
from policy_gate.service.policies import PolicyKeeper, Version
from policy_gate.service.pool import Pool
from policy_gate.service.schema import Health, Readiness, RuleList
from policy_gate.verdict.decide import conclude
from policy_gate.version import __version__

_JSON = "application/json"
_PROBES = ("/healthz", "/readyz")
_HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_HEADERS_BY_STATUS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "5"},
}


class Endpoints:
    def __init__(self, setup: Setup, access: TokenCheck, keeper: PolicyKeeper, pool: Pool, metrics: Metrics):
        self._serve = setup.settings.serve
        self._access, self._keeper, self._pool, self._metrics = access, keeper, pool, metrics
        self.app = app = FastAPI(
            title="policy-gate",
            version=__version__,
            summary="Checks Terraform templates for Huawei Cloud against centrally held policies.",
            openapi_url=None,  # which also leaves out the pages that load scripts from a CDN
            redirect_slashes=False,
            telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
            exception_handlers={RequestRefusedError: _refused, HTTPException: _no_route},
            generate_unique_id_function=lambda route: route.name,
        )
        errors = openapi.error_responses
        app.post("/v1/checks", responses=openapi.check_responses())(self.check)
        app.get("/v1/rules", response_model=RuleList, responses=errors(401, 503))(self.list_rules)
        app.get("/healthz")(self.health)
        app.get("/readyz", responses={503: {"model": Readiness}})(self.readiness)
        app.get("/metrics", response_class=PlainTextResponse)(self.metrics)
        app.get("/openapi.json", include_in_schema=False)(self.describe)
        self._description = json.dumps(openapi.describe(app, _PROBES))

    async def check(self, request: Request) -> Response:
        """Check one template. Deploy only on status 200 with the verdict `pass`."""
        started, request_id = time.monotonic(), str(uuid.uuid4())
        try:
            answer = await self._answer(request)
        except RequestRefusedError as error:
            answer = refusal(error)
        except Exception as error:
            answer = answer_with(conclude(errors=[Problem.from_error(error)]))
        seconds = time.monotonic() - started
        self._metrics.responses.labels(answer.status).inc()
        self._metrics.checks.labels(answer.verdict).inc()
        self._metrics.seconds.observe(seconds)
        event(
            "decision",
            request_id=request_id,
            client=request.client and request.client.host,
            status=answer.status,
            verdict=answer.verdict,
            seconds=round(seconds, 4),
            **answer.record,
        )
        response = _response(answer)
        response.headers["X-Request-Id"] = request_id
        return response

    async def list_rules(self, request: Request) -> Response:
        """The policy sets in use, and their rules."""
        self._access.require(request.headers)
        return Response(self._version().listing, media_type=_JSON)

    async def health(self) -> Health:
        """The process is answering."""
        return Health()

    async def readiness(self, response: Response) -> Readiness:
        """Checks can be made."""
        parts = {
            "policies": self._keeper.current is not None,
            "opa": self._keeper.opa_is_up,
            "workers": self._pool.running > 0,
        }
        if not all(parts.values()):
            response.status_code = HTTPStatus.SERVICE_UNAVAILABLE
        return Readiness(ready=all(parts.values()), **parts)

    async def metrics(self, request: Request) -> Response:
        """In Prometheus's text format."""
        self._access.require(request.headers)
        return Response(generate_latest(self._metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def describe(self, request: Request) -> Response:
        self._access.require(request.headers)
        return Response(self._description, media_type=_JSON)

    async def _answer(self, request: Request) -> Answer:
        self._access.require(request.headers)
        self._version()
        with self._pool.admission():
            order = await read_order(request, self._serve.body_bytes, self._serve.timeout_seconds)
            return await self._pool.check(order)

    def _version(self) -> Version:
        if self._keeper.current is None:
            raise RequestRefusedError(
                HTTPStatus.SERVICE_UNAVAILABLE, "No policies are loaded yet", kind="policy"
            )
        return self._keeper.current


def _response(answer: Answer) -> Response:
    headers = {
        "X-Policy-Gate-Verdict": answer.verdict,
        **_HEADERS,
        **_HEADERS_BY_STATUS.get(answer.status, {}),
    }
    return Response(answer.body, answer.status, headers, answer.media_type)


async def _refused(request: Request, error: RequestRefusedError) -> Response:
    return _response(refusal(error))


async def _no_route(request: Request, error: HTTPException) -> Response:
    status = HTTPStatus(error.status_code)
    response = _response(
        refusal(RequestRefusedError(status, status.phrase, "/openapi.json lists the routes."))
    )
    response.headers.update(error.headers or {})
    return response
