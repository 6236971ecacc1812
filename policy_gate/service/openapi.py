"""The OpenAPI document. A check's body has three forms, which FastAPI cannot derive from a signature."""

from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from policy_gate.model.result import Result
from policy_gate.reports import FORMATS
from policy_gate.service.bodies import QUERY_FIELDS
from policy_gate.service.formats import FORMAT_OF_MEDIA_TYPE
from policy_gate.service.schema import CheckRequest

_SCHEMAS = "#/components/schemas/"
_BINARY = {"type": "string", "format": "binary"}
_MEANINGS = {
    400: "The request is malformed, or gives a variable twice.",
    401: "The token is missing or wrong.",
    403: "An address lies outside the allowed buckets.",
    406: "No report has an accepted media type.",
    408: "The body came too slowly.",
    413: "The body is too large.",
    415: "The Content-Type is none of the three.",
    422: "The template or its variables could not be checked in full.",
    429: "The queue is full.",
    500: "A rule broke, or the service did.",
    502: "OBS could not be read.",
    503: "The service is not ready, OPA is down, or the check ran out of time.",
}


def error_responses(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"model": Result, "description": f"{_MEANINGS[status]} The verdict is `error`."}
        for status in statuses
    }


def check_responses() -> dict[int | str, dict[str, Any]]:
    others: dict[str, Any] = {name: {} for name in FORMAT_OF_MEDIA_TYPE if name != "application/json"}
    finished = "The check was finished. The verdict is `pass` or `fail`."
    return {200: {"model": Result, "description": finished, "content": others}, **error_responses(*_MEANINGS)}


def describe(app: FastAPI, probes: tuple[str, ...]) -> dict[str, Any]:
    document = get_openapi(title=app.title, version=app.version, summary=app.summary, routes=app.routes)
    request = CheckRequest.model_json_schema(ref_template=_SCHEMAS + "{model}")
    document["components"]["schemas"] |= {**request.pop("$defs"), "CheckRequest": request}
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{"token": []}]
    for path in probes:
        document["paths"][path]["get"]["security"] = []
    fields = request["properties"]
    query = {"format": {"type": "string", "enum": list(FORMATS)}}
    query |= {name: fields[name]["anyOf"][0] for name in QUERY_FIELDS}
    document["paths"]["/v1/checks"]["post"] |= {
        "parameters": [{"name": name, "in": "query", "schema": schema} for name, schema in query.items()],
        "requestBody": {
            "required": True,
            "content": {
                "application/json": {"schema": {"$ref": f"{_SCHEMAS}CheckRequest"}},
                "application/zip": {"schema": _BINARY},
                "multipart/form-data": {"schema": _form_of(fields)},
            },
        },
    }
    return document


def _form_of(fields: dict[str, Any]) -> dict[str, Any]:
    kept = {name: schema for name, schema in fields.items() if not name.startswith("template_")}
    return {
        "type": "object",
        "required": ["template"],
        "properties": {
            "template": {**_BINARY, "description": "A .zip, .tf or .tf.json file."},
            **kept,
            "vars_structure": {"type": "string", "description": "The list, as JSON."},
        },
    }
