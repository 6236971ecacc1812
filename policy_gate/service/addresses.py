"""Where a caller may send the service. Besides the bucket's name, the host and the path count."""

from urllib.parse import quote, urlsplit

from policy_gate.config.settings import Settings
from policy_gate.errors import UsageError
from policy_gate.storage.address import Address, endpoint_of_region, is_remote, parse_address, parse_endpoint
from policy_gate.storage.client import BucketNotAllowedError


def confined(name: str, uri: str, region: str | None, settings: Settings) -> str:
    """The address to read for the field `name`. It is never a local path."""
    if not is_remote(uri):
        raise UsageError(f"{name} is not an OBS address", "Write obs://BUCKET/KEY, or the object's URL.")
    endpoint = parse_endpoint(settings.obs_endpoint) if settings.obs_endpoint else None
    address = parse_address(uri, endpoint)
    if address.bucket not in settings.serve.allowed_buckets:
        hint = "Send the content itself, or have the bucket added with `serve --allow-bucket`."
        raise BucketNotAllowedError(f"{name} is not in a bucket that this service may read", hint)
    if endpoint is not None:
        return uri if _names_one_bucket(address, endpoint) else _without_signature(address, endpoint)
    # Anyone can take the same name on another operator's cloud.
    own = _cloud(endpoint_of_region(settings.region))
    if not all(each.endswith(own) for each in (endpoint_of_region(region), address.endpoint or own)):
        raise BucketNotAllowedError(f"{name} is not on this service's cloud, {own[1:]}")
    return uri


def _cloud(endpoint: str) -> str:
    return "." + ".".join(endpoint.split(".")[-2:])


def _names_one_bucket(address: Address, endpoint: str) -> bool:
    """A pre-signed URL is sent as written, and a path-style server reads the bucket from its path."""
    return (
        address.url is None
        or address.url.startswith(f"{endpoint}/{address.bucket}/")
        or urlsplit(endpoint).netloc.startswith(("obs.", "oss."))
    )


def _without_signature(address: Address, endpoint: str) -> str:
    version = f"?versionId={quote(address.version)}" if address.version else ""
    host = address.endpoint or endpoint
    return f"{host}/{address.bucket}/{quote(address.key)}{version}"
