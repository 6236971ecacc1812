"""Reading a request into an `Order`. No message quotes a value: it may be a secret."""

import asyncio
import json
import posixpath
from collections import Counter
from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from pydantic import ValidationError
from python_multipart.multipart import parse_options_header
from starlette.requests import ClientDisconnect, Request

from policy_gate.errors import UsageError, did_you_mean
from policy_gate.reports import check_format
from policy_gate.service.answers import RequestRefusedError
from policy_gate.service.formats import FORMAT_OF_MEDIA_TYPE, accepted_format
from policy_gate.service.multipart import split_form
from policy_gate.service.schema import CheckOrder, CheckRequest, Upload

QUERY_FIELDS = ("stack_name", "region")
_ZIP_TYPES = ("application/zip", "application/x-zip-compressed", "application/octet-stream")
_ZIP_NAME = "template.zip"


async def read_order(request: Request, most_bytes: int, seconds: float) -> CheckOrder:
    try:
        query = _once_each(request.query_params.multi_items())
        format_name = _format(query.pop("format", None), request.headers.get("accept", ""))
        for name in query.keys() - set(QUERY_FIELDS):
            hint = f"It may hold format, {' and '.join(QUERY_FIELDS)}."
            raise UsageError(f"The query cannot set {_named(name)}", hint)
        given, upload = _decode(request, await _read_body(request, most_bytes, seconds))
        fields = _validated(_once_each([*query.items(), *given.items()]))
        if sum(each is not None for each in (fields.template_body, fields.template_uri, upload)) != 1:
            raise UsageError("Give exactly one template: template_body, template_uri or an uploaded file")
    except UsageError as error:
        raise RequestRefusedError.because_of(error, HTTPStatus.BAD_REQUEST) from None
    return CheckOrder(fields, upload, format_name)


def _format(named: str | None, accept: str) -> str:
    if named is not None:
        check_format(named[:40])
        return named
    if accepted := accepted_format(accept):
        return accepted
    hint = f"Accept one of {', '.join(sorted(FORMAT_OF_MEDIA_TYPE))}, or give ?format=NAME."
    raise RequestRefusedError(HTTPStatus.NOT_ACCEPTABLE, "No report has a media type that is accepted", hint)


async def _read_body(request: Request, most_bytes: int, seconds: float) -> bytes:
    def check_size(size: int) -> None:
        if size > most_bytes:
            message = f"The body is over the limit (body_bytes = {most_bytes:,})"
            raise RequestRefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message, kind="limit")

    check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                check_size(len(body) + len(chunk))
                body += chunk
    except TimeoutError:
        message = f"The body did not arrive within {seconds:g} seconds"
        raise RequestRefusedError(HTTPStatus.REQUEST_TIMEOUT, message, kind="limit") from None
    except ClientDisconnect:
        raise UsageError("The body was cut short") from None
    return bytes(body)


def _decode(request: Request, body: bytes) -> tuple[dict[str, Any], Upload | None]:
    stated, options = parse_options_header(request.headers.get("content-type"))
    media_type = stated.decode("latin-1").lower()
    if request.headers.get("content-encoding", "identity").lower() != "identity":
        raise RequestRefusedError(
            HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "The body cannot have a Content-Encoding"
        )
    if media_type in _ZIP_TYPES:
        return {}, Upload(_ZIP_NAME, body)
    if media_type == "multipart/form-data":
        return _form(body, options.get(b"boundary", b""))
    if media_type != "application/json":
        message = "The Content-Type must be application/json, application/zip or multipart/form-data"
        raise RequestRefusedError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, message)
    document = _json(_text(body, "The body"), "The body")
    if not isinstance(document, dict):
        raise UsageError("The body must be a JSON object")
    return document, None


def _form(body: bytes, boundary: bytes) -> tuple[dict[str, Any], Upload | None]:
    """The file that is none of the fields is the template, whatever its part is called."""
    fields: list[tuple[str, Any]] = []
    uploads = []
    for part in split_form(body, boundary):
        if part.file_name is not None and part.name not in CheckRequest.model_fields:
            name = posixpath.basename(part.file_name.replace("\\", "/"))[-255:]
            uploads.append(Upload(name or _ZIP_NAME, part.content))
        else:
            text = _text(part.content, _named(part.name))
            fields.append((part.name, _json(text, part.name) if part.name == "vars_structure" else text))
    if len(uploads) > 1:
        raise UsageError("Only one file can be uploaded", "Zip the root module's folder.")
    return _once_each(fields), next(iter(uploads), None)


def _text(content: bytes, what: str) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError:
        raise UsageError(f"{what} is not UTF-8") from None


def _json(text: str, what: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_once_each)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise UsageError(f"{what} is not valid JSON: {error.msg} ({place})") from None
    except (ValueError, RecursionError):
        raise UsageError(f"{what} is nested too deeply, or holds too long a number") from None


def _once_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Two readers of a repeated field may each take another one."""
    pairs = list(pairs)
    unique = dict(pairs)
    if len(unique) < len(pairs):
        [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
        raise UsageError(f"The field {_named(name)} is given twice")
    return unique


def _validated(given: dict[str, Any]) -> CheckRequest:
    known = CheckRequest.model_fields
    for name in given:
        if name not in known:
            hint = did_you_mean(name[:40], known) or f"Fields: {', '.join(known)}."
            raise UsageError(f"There is no field {_named(name)}", hint)
    try:
        return CheckRequest.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in first["loc"])
        raise UsageError(f"{_named(place[1:])}: {first['msg']}") from None


def _named(name: str) -> str:
    return json.dumps(name[:60])
