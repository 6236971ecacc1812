"""Stored templates, modules and policies, which RFS hands out as a redirect to a pre-signed address."""

from typing import Any
from urllib.parse import urlsplit

from policy_gate.errors import RfsError
from policy_gate.limits import Limits
from policy_gate.rfs.connection import Connection, strange_answer
from policy_gate.storage.transport import ObsNoAnswerError, ObsRefusedError, TooLargeError, Transport


def download(connection: Connection, limits: Limits, what: str, operation: str, **fields: Any) -> bytes:
    """The address is fetched with none of our keys, and no error quotes it."""
    doing, account = f"download {what}", connection.account
    location = connection.call(doing, operation, **fields).location or ""
    if not _is_as_safe(location, account.endpoint):
        raise strange_answer(doing, "its answer does not lead to an HTTPS address")
    try:
        reply = Transport(account.ca_file).fetch(location, limits.file_bytes, {})
    except TooLargeError:
        raise limits.exceeded("file_bytes", f"The size of {what}") from None
    except (ObsRefusedError, ObsNoAnswerError) as error:
        raise RfsError(f"Cannot {doing} from {urlsplit(location).hostname}: {error}") from None
    if reply.status != 200 or not reply.content:
        raise strange_answer(doing, "what came is empty, or only a part")
    return reply.content


def _is_as_safe(location: str, endpoint: str) -> bool:
    """Plain HTTP only to the host that RFS itself is reached on in that way."""
    try:
        url, rfs = urlsplit(location), urlsplit(endpoint)
    except ValueError:
        return False
    return bool(url.hostname) and (
        url.scheme == "https" or (url.scheme, url.hostname) == (rfs.scheme, rfs.hostname)
    )
