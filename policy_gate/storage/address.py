"""The ways to write the address of an object in OBS."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from policy_gate.errors import UsageError
from policy_gate.model.origin import REGION_ID

_SCHEME = re.compile(r"\s*([A-Za-z][A-Za-z0-9+.-]+)://")
_BUCKET = re.compile(r"(?!.*(?:\.\.|\.-|-\.))(?![0-9.]+\Z)[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]")
_HOST = re.compile(r"[a-z0-9_]([a-z0-9_-]{0,62})(\.[a-z0-9_][a-z0-9_-]{0,62})*|[0-9a-f:.]*:[0-9a-f:.]*")
# A query whose `?` was escaped or lost on the way here still holds a signature.
_STRAY_QUERY = re.compile(r"(?i)(?:%3F|%26|[&;])[\w-]*(?:signature|accesskeyid|credential|token)(?:=|%3D)")
_DEFAULT_PORTS = {"http": 80, "https": 443}

# Whole domains only, so that `myhuaweicloud.com.example.org` and `notmyhuaweicloud.com` are strangers.
_DOMAINS = {
    "myhuaweicloud.com": "obs",
    "myhuaweicloud.eu": "obs",
    "myhuaweicloud.cn": "obs",
    "myhwclouds.com": "obs",
    "otc.t-systems.com": "obs",
    "hc.sbercloud.ru": "obs",
    "prod-cloud-ocb.orange-business.com": "oss",
}
_DOMAIN_OF_REGION = {
    "eu-west-101": "myhuaweicloud.eu",
    "eu-de": "otc.t-systems.com",
    "eu-nl": "otc.t-systems.com",
    "ru-moscow-1": "hc.sbercloud.ru",
    "eu-west-0": "prod-cloud-ocb.orange-business.com",
}
_FORMS = "Write obs://BUCKET/KEY or https://BUCKET.obs.REGION.myhuaweicloud.com/KEY."


@dataclass(frozen=True, slots=True)
class Address:
    shown: str  # without keys or signatures
    bucket: str | None  # None on a custom domain
    key: str
    endpoint: str | None = None  # the OBS endpoint that the host belongs to
    region: str | None = None  # what the host claims
    version: str | None = None
    url: str | None = field(default=None, repr=False)  # set if it must be fetched as written, unsigned


class _ObsHost(NamedTuple):
    bucket: str | None
    endpoint: str
    region: str | None


def is_remote(text: str) -> bool:
    """Any URL counts, so that a wrong one is never taken for a path and shown with its signature."""
    return bool(_SCHEME.match(text) or re.search(r"[?&](?:X-Amz-)?Signature=", text))


def shown_address(text: str) -> str:
    """An address without keys or signatures, even one that is not valid."""
    try:
        return parse_address(text).shown
    except UsageError:
        return "(invalid address)"


def endpoint_of_region(region: str | None) -> str:
    if region is None:
        return "https://obs.myhuaweicloud.com"
    if not re.fullmatch(REGION_ID, region):
        raise UsageError(f"{region!r} is not a region id", "Region ids look like cn-north-4.")
    domain = _DOMAIN_OF_REGION.get(region, "myhuaweicloud.com")
    return f"https://{_DOMAINS[domain]}.{region}.{domain}"


def parse_endpoint(text: str) -> str:
    """An endpoint as `scheme://host[:port]`."""
    url, host, port = _split(text if is_remote(text) else f"https://{text}", "The OBS endpoint")
    if url.scheme not in _DEFAULT_PORTS or url.path.strip("/") or url.query or "@" in url.netloc:
        raise UsageError("The OBS endpoint must be http(s)://HOST[:PORT], and nothing more")
    return _origin(url.scheme, host, port)


def region_of_endpoint(endpoint: str) -> str | None:
    host = _obs_host(urlsplit(endpoint).hostname or "")
    return host.region if host else None


def parse_address(text: str, configured_endpoint: str | None = None) -> Address:
    """Errors never quote `text`, which may hold keys or a signature."""
    match = _SCHEME.match(text)
    scheme = match[1].lower() if match else ""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageError("The address is not valid UTF-8", _FORMS) from None
    if scheme in ("obs", "s3"):
        address = _bucket_address(scheme, text.strip().partition("://")[2])
    elif scheme in _DEFAULT_PORTS:
        address = _web_address(text.strip(), configured_endpoint)
    else:
        raise UsageError("An address must start with obs://, s3://, https:// or http://", _FORMS)
    # Something on the way might resolve them, and so reach another bucket than the one that was checked.
    if not {".", ".."}.isdisjoint(address.key.split("/")):
        raise UsageError('An address cannot have "." or ".." in its path')
    return address


def _bucket_address(scheme: str, rest: str) -> Address:
    """As in obsutil and the AWS CLI, the key is taken as written, with no percent-decoding."""
    if ":" in rest.partition("/")[0] and "@" in rest:
        raise _keys_in_address()
    rest, _, query = rest.partition("?")
    authority, _, key = rest.partition("/")
    version = _version(query)
    if query and (version is None or "&" in query):
        raise UsageError(
            f"An {scheme}:// address takes no query but ?versionId=", "Pre-signed ones are https."
        )
    shown = _shown(f"{scheme}://{rest}", version)
    host = _obs_host(authority.lower().removesuffix(":443"))
    if host is None:
        return Address(shown, _checked_bucket(authority), key, version=version)
    bucket, key = (host.bucket, key) if host.bucket else _first_segment(key)
    return Address(shown, _checked_bucket(bucket), key, host.endpoint, host.region, version)


def _web_address(text: str, configured_endpoint: str | None) -> Address:
    url, name, port = _split(text, "The address")
    if "@" in url.netloc:
        raise _keys_in_address()
    if "#" in text:
        raise UsageError('Only a policy source can end in "#..."', 'Write a "#" in a key as %23.')
    origin = _origin(url.scheme, name, port)
    version = _version(url.query)
    shown = _shown(origin + url.path, version)
    key = unquote(url.path[1:])
    target = url.path + (f"?{url.query}" if url.query else "")
    host = _obs_host(name) if port is None else None
    if host is not None:
        bucket, endpoint, region = host.bucket, host.endpoint, host.region
        origin = f"https://{name}"  # no signature covers the scheme
    elif configured_endpoint and (under := _under_endpoint(origin, configured_endpoint)) is not None:
        bucket, endpoint, region = under, None, None
    else:
        return Address(shown, None, key, url=origin + target)
    if not bucket:
        bucket, key = _first_segment(key)
    signed = any(name.lower().endswith("signature") for name, _ in parse_qsl(url.query))
    return Address(
        shown, _checked_bucket(bucket), key, endpoint, region, version, origin + target if signed else None
    )


def _shown(place: str, version: str | None) -> str:
    return _STRAY_QUERY.split(place, maxsplit=1)[0] + (f"?versionId={version}" if version else "")


def _split(text: str, what: str) -> tuple[SplitResult, str, int | None]:
    try:
        url = urlsplit(text)
        host, port = (url.hostname or "").removesuffix("."), url.port
    except ValueError:
        raise UsageError(f"{what} has an invalid host or port", _FORMS) from None
    if not _HOST.fullmatch(host):
        raise UsageError(f"{what} has an invalid host", _FORMS)
    return url, host, None if port == _DEFAULT_PORTS.get(url.scheme) else port


def _origin(scheme: str, host: str, port: int | None) -> str:
    return f"{scheme}://{f'[{host}]' if ':' in host else host}{'' if port is None else f':{port}'}"


def _obs_host(host: str) -> _ObsHost | None:
    """Read from the right, because a bucket's name may hold dots, and even `.obs.`."""
    for domain, service in _DOMAINS.items():
        pattern = rf"(?:([^:@]+)\.)?{service}(?:-website)?(?:\.({REGION_ID}))?\.{re.escape(domain)}"
        if host.endswith(domain) and (match := re.fullmatch(pattern, host)):
            bucket, region = match.groups()
            return _ObsHost(bucket, f"https://{'.'.join(filter(None, (service, region, domain)))}", region)
    return None


def _under_endpoint(origin: str, endpoint: str) -> str | None:
    """The bucket in a host under the endpoint; empty for the endpoint itself."""
    scheme, _, authority = endpoint.partition("://")
    match = re.fullmatch(rf"{scheme}://(?:(.+)\.)?{re.escape(authority)}", origin)
    return (match[1] or "") if match else None


def _first_segment(path: str) -> tuple[str, str]:
    bucket, _, key = path.partition("/")
    return bucket, key


def _checked_bucket(name: str) -> str:
    if not _BUCKET.fullmatch(name):
        hint = "A bucket's name has 3 to 63 lower-case letters, digits, hyphens and dots."
        raise UsageError("The address does not name a valid bucket", f"{hint} {_FORMS}")
    return name


def _version(query: str) -> str | None:
    return dict(parse_qsl(query)).get("versionId")


def _keys_in_address() -> UsageError:
    return UsageError("Keys do not belong in an address", "Set HW_ACCESS_KEY and HW_SECRET_KEY instead.")
