"""Reading and writing OBS, with the region check. boto3 is imported on the first request."""

import hashlib
import logging
import posixpath
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.disk import Cache
from policy_gate.errors import StorageError, UsageError
from policy_gate.model.origin import RegionEvidence
from policy_gate.storage.address import parse_address, parse_endpoint
from policy_gate.storage.credentials import Credentials, credentials_in
from policy_gate.storage.region import require_region

if TYPE_CHECKING:
    from policy_gate.storage.visit import Visit

log = logging.getLogger(__name__)

_METADATA_KEYS_SECONDS = 60


class BucketNotAllowedError(StorageError):
    """The address lies outside the buckets that this Storage may touch."""


class AlreadyExistsError(StorageError):
    """Other content is already stored under the key."""


@dataclass(frozen=True, slots=True)
class Fetched:
    name: str  # the object's key
    content: bytes = field(repr=False)
    evidence: RegionEvidence


@dataclass(frozen=True, slots=True)
class FetchedPrefix:
    prefix: str
    files: dict[str, bytes] = field(repr=False)  # by key, less the prefix
    evidence: RegionEvidence


class Stored(NamedTuple):
    evidence: RegionEvidence
    created: bool  # False if the same content was there already


class Storage:
    """Safe to use from threads and from forked children.

    `region` is the stack's. If it is None, reading still establishes the object's region, and the caller
    compares the two later with `require_region`.
    """

    def __init__(
        self,
        settings: Settings,
        environment: Environment,
        cache: Cache,
        allowed_buckets: Collection[str] | None = None,
    ) -> None:
        self.limits = settings.limits
        self._settings, self._environment, self._cache = settings, environment, cache
        self._allowed_buckets = allowed_buckets
        self._from_metadata: tuple[float, Credentials] | None = None

    def get(self, address: str, region: str | None) -> Fetched:
        """One object. It is never cached, since templates and variable files hold secrets."""
        visit = self._visit(address, region)
        key = _key_of_object(visit)
        with visit.explaining("read"):
            visit.ask_bucket()
            content = visit.get(key).content
        visit.require_region()
        return Fetched(key, content, visit.evidence)

    def get_object_or_prefix(
        self, address: str, region: str | None, wanted: Callable[[str], bool]
    ) -> Fetched | FetchedPrefix:
        """The object; or if there is none, the wanted objects under that prefix. These are cached."""
        visit = self._visit(address, region)
        key = visit.address.key
        can_list = visit.address.url is None and visit.address.version is None
        with visit.explaining("read"):
            visit.ask_bucket()
            if can_list and (not key or key.endswith("/")):
                return self._get_prefix(visit, key, self._list(visit, key, wanted))
            found = self._object_or_names(visit, wanted if can_list else None)
        if isinstance(found, list):
            return self._get_prefix(visit, f"{key}/", found)
        visit.require_region()
        return Fetched(key, found, visit.evidence)

    def find(self, address: str, region: str | None) -> Fetched | None:
        """Like `get`, but None if the bucket holds no such object."""
        visit = self._visit(address, region)
        key = _key_of_object(visit)
        with visit.explaining("read"):
            visit.ask_bucket()
            content = visit.find(key)
        visit.require_region()
        return None if content is None else Fetched(key, content, visit.evidence)

    def put(self, address: str, content: bytes, region: str | None) -> Stored:
        """Store an object, but never in place of different content."""
        visit = self._visit_to_sign(address, region)
        key = visit.address.key
        self.limits.check("file_bytes", len(content), f"The size of {visit.address.shown}")
        with visit.explaining("write"):
            # Reading before and after is the only guard on servers that ignore a conditional write.
            stored, created = visit.find(key), False
            if stored is None:
                created = visit.bucket.create(key, content)
                stored = visit.get(key).content
        if stored != content:
            raise AlreadyExistsError(f"{visit.address.shown} already exists, with different content")
        return Stored(visit.evidence, created)

    def presign(self, address: str, region: str | None, seconds: int = 3600) -> str:
        """An address that lets anyone read the object for a time. It is a secret."""
        visit = self._visit_to_sign(address, region)
        if visit.bucket.credentials is None:
            raise UsageError("Pre-signing an address needs keys", "Set HW_ACCESS_KEY and HW_SECRET_KEY.")
        return visit.bucket.presign(visit.address.key, visit.address.version, seconds)

    def _visit(self, text: str, region: str | None) -> "Visit":
        endpoint = parse_endpoint(self._settings.obs_endpoint) if self._settings.obs_endpoint else None
        address = parse_address(text, endpoint)
        if self._allowed_buckets is not None and address.bucket not in self._allowed_buckets:
            raise BucketNotAllowedError(f"{address.shown} is not in one of the allowed buckets")

        from policy_gate.storage.transport import Transport
        from policy_gate.storage.visit import Visit

        transport = Transport(self._environment.get("AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE"))
        return Visit(address, region, self._settings, endpoint, self._credentials, transport)

    def _visit_to_sign(self, address: str, region: str | None) -> "Visit":
        visit = self._visit(address, region)
        _key_of_object(visit)
        if visit.address.url is not None:
            raise UsageError(
                f"{visit.address.shown} can only be read: it is pre-signed, or names no bucket",
                "Write obs://BUCKET/KEY.",
            )
        with visit.explaining("reach"):
            visit.ask_bucket()
        require_region(visit.evidence, region, self._settings.allow_unverified_region)
        return visit

    def _credentials(self) -> Credentials | None:
        found = credentials_in(self._environment)
        if found is not None or not self._settings.use_metadata_service:
            return found
        if self._from_metadata is None or time.monotonic() > self._from_metadata[0]:
            from policy_gate.storage.metadata import credentials_from_metadata

            keys = credentials_from_metadata(self._environment)
            self._from_metadata = (time.monotonic() + _METADATA_KEYS_SECONDS, keys)
        return self._from_metadata[1]

    def _object_or_names(self, visit: "Visit", wanted: Callable[[str], bool] | None) -> bytes | list[str]:
        from policy_gate.storage.transport import ObsRefusedError

        def names() -> list[str]:
            try:
                return self._list(visit, f"{visit.address.key}/", wanted) if wanted else []
            except ObsRefusedError:
                return []  # what was said of the object is the better explanation

        try:
            # Some tools mark a folder with an empty object of its name.
            return self._get_cached(visit, visit.address.key) or names() or b""
        except ObsRefusedError as refusal:
            if refusal.reply.status in (403, 404) and (found := names()):
                return found
            raise

    def _list(self, visit: "Visit", prefix: str, wanted: Callable[[str], bool]) -> list[str]:
        shown, sizes = visit.address.shown, {}
        for count, (key, size) in enumerate(visit.bucket.objects(prefix), 1):
            self.limits.check("files", count, f"The number of objects under {shown}")
            name = key[len(prefix) :]
            if not {"", ".", ".."}.isdisjoint(name.split("/")):
                if wanted(posixpath.basename(name)):
                    raise StorageError(f'The key {key!r} in {shown} has an empty, "." or ".." part')
            elif wanted(name):
                sizes[name] = size
        self.limits.check("unpacked_bytes", sum(sizes.values()), f"The size of the objects under {shown}")
        return list(sizes)

    def _get_prefix(self, visit: "Visit", prefix: str, names: list[str]) -> FetchedPrefix:
        from concurrent.futures import ThreadPoolExecutor

        from policy_gate.storage.transport import CONNECTIONS

        sizes: list[int] = []
        what = f"The size of the objects under {visit.address.shown}"

        def get(name: str) -> bytes:
            with visit.explaining("read", name):
                content = self._get_cached(visit, prefix + name)
            sizes.append(len(content))
            self.limits.check("unpacked_bytes", sum(sizes), what)
            return content

        visit.require_region()
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            files = dict(zip(names, pool.map(get, names), strict=True))
        return FetchedPrefix(prefix, files, visit.evidence)

    def _get_cached(self, visit: "Visit", key: str) -> bytes:
        """A cached copy is used only when the server has just said that it is current."""
        # On a custom domain, the query may be what tells two objects apart. The cache keeps only its hash.
        address = visit.address.shown if visit.address.bucket else visit.address.url
        place = repr((self._settings.obs_endpoint, address, key))
        digest, _, etag = (self._cache.get("etags", place) or b"").decode().partition(" ")
        cached = self._cache.get("objects", digest) if etag else None
        if cached is not None and len(cached) > self.limits.file_bytes:
            cached = None
        reply = visit.get(key, None if cached is None else etag)
        if cached is not None and reply.status == 304:
            log.debug("The cached copy of %s is current", key)
            return cached
        etag = reply.headers.get("etag", "")
        if etag and etag.isascii() and etag.isprintable() and not etag.startswith("W/"):
            digest = hashlib.sha256(reply.content).hexdigest()
            self._cache.put("objects", digest, reply.content)
            self._cache.put("etags", place, f"{digest} {etag}".encode())
        return reply.content


def _key_of_object(visit: "Visit") -> str:
    key = visit.address.key
    if not key or key.endswith("/"):
        raise UsageError(f"{visit.address.shown} names a bucket or a prefix, where one object is needed")
    return key
