"""What does not fit in a request waits in an OBS bucket of the stack's region, where RFS fetches it."""

import hashlib
import secrets
from dataclasses import dataclass, field

from policy_gate.deploy.parcel import Parcel
from policy_gate.errors import StorageError, UsageError
from policy_gate.storage.address import is_remote, parse_address
from policy_gate.storage.client import AlreadyExistsError, Storage

_SIGNED_SECONDS = 12 * 3600  # a deployment can be queued for 6 hours
_LONGEST_URI = 2048


@dataclass(frozen=True)
class StagedObject:
    address: str
    content: bytes = field(repr=False)

    def inspect(self, storage: Storage, region: str) -> None:
        """Raise what `upload` would, as far as reading can tell."""
        found = storage.find(self.address, region)
        if found is not None and found.content != self.content:
            raise self._tampered()
        self.presign(storage, region)

    def upload(self, storage: Storage, region: str) -> None:
        """The object is read back, whether it is new or was there."""
        try:
            storage.put(self.address, self.content, region)
        except AlreadyExistsError:
            raise self._tampered() from None

    def presign(self, storage: Storage, region: str) -> str:
        uri = storage.presign(self.address, region, _SIGNED_SECONDS)
        if len(uri) > _LONGEST_URI:
            message = f"The pre-signed address has {len(uri):,} characters, and RFS takes {_LONGEST_URI:,}"
            hint = (
                "The address holds the keys' security token. Use permanent "
                "keys, a shorter token or a shorter prefix."
            )
            raise UsageError(message, hint)
        return uri

    def _tampered(self) -> StorageError:
        return StorageError(
            f"{self.address} already exists, and its content does not match its digest",
            "Someone else has written to the staging bucket. Find out who, and delete the object.",
        )


def objects_to_stage(parcel: Parcel, bucket: str | None, endpoint: str | None) -> dict[str, StagedObject]:
    """By the field of the request that names each."""
    files = {}
    if not parcel.is_inline:
        files["template_uri"] = (f"{parcel.sha256}.zip", parcel.content)
    if content := parcel.variables.file:
        # The name goes in the record, and the digest of a weak secret can be searched for.
        stem = secrets.token_hex() if parcel.variables.file_is_secret else hashlib.sha256(content).hexdigest()
        files["vars_uri"] = (f"{stem}.tfvars", content)
    if not files:
        return {}
    if bucket is None:
        what = "The variables do not fit in" if parcel.is_inline else "The template is not one file that fits"
        raise UsageError(
            f"{what} a request, so a staging bucket is needed",
            "Name a bucket in the stack's region with --staging-bucket.",
        )
    prefix = _prefix(bucket, endpoint)
    return {form: StagedObject(f"{prefix}/{name}", content) for form, (name, content) in files.items()}


def _prefix(bucket: str, endpoint: str | None) -> str:
    address = parse_address(bucket if is_remote(bucket) else f"obs://{bucket}", endpoint)
    if address.url is not None or address.version is not None:
        raise UsageError("The staging bucket must be BUCKET or obs://BUCKET/PREFIX")
    return address.shown.rstrip("/")
