"""The requests for one address, and what their answers say about its region."""

import dataclasses
import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Literal
from urllib.parse import quote, urlsplit

from policy_gate.config.settings import Settings
from policy_gate.errors import RegionError, StorageError
from policy_gate.model.origin import RegionEvidence
from policy_gate.storage import failures
from policy_gate.storage.address import Address, endpoint_of_region, region_of_endpoint
from policy_gate.storage.bucket import Bucket
from policy_gate.storage.credentials import Credentials
from policy_gate.storage.region import require_established, require_region
from policy_gate.storage.transport import (
    ObsNoAnswerError,
    ObsRefusedError,
    ObsReply,
    TooLargeError,
    Transport,
)

log = logging.getLogger(__name__)

_REGION_HEADERS = ("x-amz-bucket-region", "x-obs-bucket-location")
_REGION_OF_GLOBAL_ENDPOINT = "cn-north-1"


class Visit:
    """Making one checks what the address claims, and sends nothing."""

    def __init__(
        self,
        address: Address,
        stack_region: str | None,
        settings: Settings,
        endpoint: str | None,
        credentials: Callable[[], Credentials | None],
        transport: Transport,
    ) -> None:
        self.address = address
        self.evidence = RegionEvidence(address.shown, None, "unverified")
        self._stack_region, self._settings, self._endpoint = stack_region, settings, endpoint
        self._transport = transport
        self._learn(address.region, "address")
        if address.bucket is None:
            self.require_region()
        elif endpoint:
            self._learn(region_of_endpoint(endpoint), "address")
        self._credentials = credentials() if address.bucket else None

    @property
    def bucket(self) -> Bucket:
        """Keys go to the configured endpoint or to OBS's own, and never to a host as it was written."""
        assert self.address.bucket is not None
        region = self.evidence.region or self._stack_region
        claimed = self.address.endpoint if self.address.region == region else None
        return Bucket(
            self.address.bucket,
            self._endpoint or claimed or endpoint_of_region(region),
            region or _REGION_OF_GLOBAL_ENDPOINT,
            self._credentials,
            self._transport,
        )

    def ask_bucket(self) -> None:
        """Have the bucket say where it is, by each way in turn that the caller may have the right to."""
        if self.address.bucket is None:
            return
        bucket = self.bucket
        for ask in (bucket.head, lambda: bucket.first_page(self.address.key), bucket.location):
            try:
                reply = ask()
            except ObsRefusedError as refusal:
                reply = refusal.reply
                lacks_bucket = reply.word("Code") == "NoSuchBucket"
                if reply.status in (500, 502, 503, 504) or lacks_bucket:
                    raise
                if failures.is_about_keys(reply) and self.address.url is None:
                    raise
                if reply.status == 404:
                    continue  # a server names its own region even for a bucket that it does not have
            region = _region_in(reply) or reply.word("LocationConstraint") or reply.word("Location")
            if region and _is_region(region):
                self._learn(region, "bucket")
                return

    def require_region(self) -> None:
        require_established(self.evidence, self._settings.allow_unverified_region)

    def get(self, key: str, etag: str | None = None) -> ObsReply:
        """The object; or status 304 if it still has that ETag."""
        try:
            reply = self._get(key, etag)
        except ObsRefusedError as refusal:
            reply = refusal.reply
            if not (etag and reply.status == 304):
                if reply.status != 404:
                    self._heed(reply)
                raise
        self._heed(reply)
        if reply.status not in (200, 304):
            raise ObsRefusedError(reply)
        return reply

    def find(self, key: str) -> bytes | None:
        try:
            return self.get(key).content
        except ObsRefusedError as refusal:
            if failures.is_missing_object(refusal.reply):
                return None
            raise

    @contextmanager
    def explaining(self, verb: str, key: str | None = None) -> Iterator[None]:
        """Turn the transport's errors into ours. `key` is for an object under the address."""
        what = f"{key} in {self.address.shown}" if key else self.address.shown
        try:
            yield
        except ObsRefusedError as refusal:
            raise failures.explain(refusal.reply, f"{verb} {what}", self._access_hint()) from None
        except ObsNoAnswerError as error:
            server = self.bucket.endpoint if self.address.bucket else "its server"
            raise StorageError(f"Cannot {verb} {what}: no usable answer from {server}: {error}") from None
        except TooLargeError:
            raise self._settings.limits.exceeded("file_bytes", f"The size of {what}") from None

    def _get(self, key: str, etag: str | None) -> ObsReply:
        url, most = self.address.url, self._settings.limits.file_bytes
        if url is None:
            return self.bucket.get(key, self.address.version, etag, most)
        headers = {"If-None-Match": etag} if etag else {}
        if self._endpoint is None or self.address.endpoint is None:
            return self._transport.fetch(url, most, headers)
        # The configured endpoint stands in for the host that the address was signed for.
        written = urlsplit(url)
        path = f"/{self.address.bucket}/{quote(key)}"
        if "x-amz-signature=" in written.query.lower():  # covers the host and the path as written
            path, headers["Host"] = written.path, written.netloc
        try:
            return self._transport.fetch(f"{self._endpoint}{path}?{written.query}", most, headers)
        except ObsRefusedError as refusal:
            if 400 <= refusal.reply.status < 500:
                with suppress(ObsRefusedError):
                    return self.bucket.get(key, self.address.version, etag, most)
            raise

    def _heed(self, reply: ObsReply) -> None:
        """A custom domain's word is enough to refuse an object, but not to vouch for it."""
        region = _region_in(reply)
        if self.address.bucket is not None:
            self._learn(region, "bucket")
        elif region and self._stack_region:
            require_region(RegionEvidence(self.address.shown, region, "bucket"), self._stack_region, True)

    def _learn(self, region: str | None, source: Literal["address", "bucket"]) -> None:
        if region is None:
            return
        evidence = dataclasses.replace(self.evidence, region=region, established_by=source)
        if self._stack_region is not None:
            require_region(evidence, self._stack_region, True)
        elif self.evidence.region not in (None, region):
            named = self.evidence.region
            raise RegionError(f"{evidence.address} is in region {region}, but its address names {named}")
        if evidence != self.evidence:
            log.debug("%s is in %s, by its %s", evidence.address, region, source)
        self.evidence = evidence

    def _access_hint(self) -> str:
        if self.address.bucket is None:
            return "No keys are sent to a host that is not OBS. If it is your S3 server, give --obs-endpoint."
        if self.address.url is not None:
            return "The pre-signed address may have expired, or been changed."
        if self._credentials is None:
            return "No keys were found, so the request was anonymous. Set HW_ACCESS_KEY and HW_SECRET_KEY."
        return (
            f"The keys came from {self._credentials.origin}. Check them, and what they may do in the bucket."
        )


def _region_in(reply: ObsReply) -> str | None:
    named = [reply.headers.get(name, "").strip() for name in _REGION_HEADERS]
    if reply.status >= 300:
        named.append(reply.word("Region") or "")
    return next(filter(_is_region, named), None)


def _is_region(text: str) -> bool:
    return (
        re.fullmatch(r"[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?", text) is not None
        and not text.isdigit()
    )
