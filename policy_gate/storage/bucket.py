"""One bucket's calls, made through boto3 in the way that OBS needs."""

import base64
import hashlib
import io
import os
import threading
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urlsplit
from xml.etree.ElementTree import ParseError

import boto3
import botocore.handlers
import botocore.session
from botocore import UNSIGNED
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.parsers import ResponseParserError
from urllib3 import HTTPResponse

from policy_gate.limits import MIB
from policy_gate.storage.credentials import Credentials
from policy_gate.storage.transport import ObsNoAnswerError, ObsRefusedError, ObsReply, Transport
from policy_gate.unlogged import unlogged

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_LISTING_BYTES = 16 * MIB
_EMPTY_PAGES = 100
_NOT_S3 = "its answer is not one that OBS would give"

_sender: ContextVar[Callable[[AWSPreparedRequest], ObsReply]] = ContextVar("sender")
_creating = threading.Lock()  # a boto3 client may be shared by threads, but its session may not


class Listed(NamedTuple):
    key: str
    size: int


@dataclass(frozen=True, slots=True)
class Bucket:
    """Its calls raise the transport's errors."""

    name: str
    endpoint: str
    signing_region: str
    credentials: Credentials | None
    transport: Transport

    def head(self) -> ObsReply:
        return self._call("head_bucket")[1]

    def first_page(self, prefix: str) -> ObsReply:
        return self._call("list_objects", Prefix=prefix, MaxKeys=1)[1]

    def location(self) -> ObsReply:
        return self._call("get_bucket_location")[1]

    def get(self, key: str, version: str | None, unless_etag: str | None, most: int) -> ObsReply:
        return self._call("get_object", most, Key=key, VersionId=version, IfNoneMatch=unless_etag)[1]

    def create(self, key: str, content: bytes) -> bool:
        """False if the key is taken, on servers that know conditional writes."""
        checksum = base64.b64encode(hashlib.md5(content, usedforsecurity=False).digest()).decode()
        try:
            self._call("put_object", Key=key, Body=content, ContentMD5=checksum, IfNoneMatch="*")
        except ObsRefusedError as refusal:
            if refusal.reply.status in (409, 412):
                return False
            if refusal.reply.status != 501:
                raise
            self._call("put_object", Key=key, Body=content, ContentMD5=checksum)
        return True

    def objects(self, prefix: str) -> Iterator[Listed]:
        """By the first version of the listing call: some OBS buckets lack the second."""
        marker: str | None = None
        markers, empty_pages = {marker}, 0
        while True:
            page = self._call("list_objects", Prefix=prefix, Marker=marker)[0]
            found = [Listed(each.get("Key", ""), each.get("Size", 0)) for each in page.get("Contents", ())]
            if "IsTruncated" not in page or not all(each.key.startswith(prefix) for each in found):
                raise ObsNoAnswerError(_NOT_S3)
            yield from found
            if not page["IsTruncated"]:
                return
            marker = page.get("NextMarker") or (found[-1].key if found else None)
            empty_pages += not found
            if marker in markers or empty_pages > _EMPTY_PAGES:
                raise ObsNoAnswerError("its listing does not advance from page to page")
            markers.add(marker)

    def presign(self, key: str, version: str | None, seconds: int) -> str:
        arguments = {"Bucket": self.name, "Key": key} | ({"VersionId": version} if version else {})
        with unlogged():
            return self._client().generate_presigned_url("get_object", arguments, seconds)

    def _call(self, operation: str, most: int = _LISTING_BYTES, **arguments: Any) -> tuple[Any, ObsReply]:
        replies: list[ObsReply] = []

        def send(request: AWSPreparedRequest) -> ObsReply:
            replies.append(self.transport.send(request, most))
            return replies[-1]

        given = {name: value for name, value in arguments.items() if value is not None}
        token = _sender.set(send)
        try:
            with unlogged():
                return getattr(self._client(), operation)(Bucket=self.name, **given), replies[-1]
        except (BotoCoreError, ClientError, ResponseParserError, ParseError, ValueError, RuntimeError):
            raise ObsNoAnswerError(_NOT_S3 if replies else "the request cannot be made") from None
        finally:
            _sender.reset(token)

    def _client(self) -> "S3Client":
        with _creating:
            return _client(self.endpoint, self.signing_region, self.credentials)


@lru_cache(maxsize=16)
def _client(endpoint: str, region: str, keys: Credentials | None) -> "S3Client":
    host = urlsplit(endpoint).hostname or ""
    config = Config(
        signature_version="s3v4" if keys else UNSIGNED,
        # OBS refuses path-style requests; MinIO and its kind have no host name for each bucket.
        s3={"addressing_style": "virtual" if host.startswith(("obs.", "oss.")) else "path"},
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
        retries={"mode": "standard", "total_max_attempts": 1},  # the transport retries
        use_dualstack_endpoint=False,
        use_fips_endpoint=False,
    )
    client = _session().client(
        "s3",
        region_name=region,
        endpoint_url=endpoint,
        aws_access_key_id=keys.access_key if keys else None,
        aws_secret_access_key=keys.secret_key if keys else None,
        aws_session_token=keys.token if keys else None,
        config=config,
    )
    client.meta.events.register("before-send.s3", _send)
    # OBS can repeat one page for ever when a listing is URL-encoded.
    encode_listing = botocore.handlers.set_list_objects_encoding_type_url
    client.meta.events.unregister("before-parameter-build.s3.ListObjects", encode_listing)
    return client


def _send(request: AWSPreparedRequest, **_: object) -> Any:
    """A refusal is raised from here, so boto3 never gets to try again for another region."""
    reply = _sender.get()(request)
    body = HTTPResponse(io.BytesIO(reply.content), preload_content=False)
    return AWSResponse(request.url, reply.status, reply.headers, body)  # type: ignore[arg-type]


@cache
def _session() -> boto3.Session:
    """Blind to AWS's profiles and files, which are meant for another cloud and can run programs."""
    fixed = {
        "profile": None,
        "config_file": os.devnull,
        "credentials_file": os.devnull,
        "defaults_mode": "legacy",  # "auto" would ask the metadata service
        "csm_enabled": False,
    }
    variables = {name: (None, None, value, None) for name, value in fixed.items()}
    return boto3.Session(botocore_session=botocore.session.Session(variables))


def _unlock() -> None:
    global _creating
    _creating = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock)
