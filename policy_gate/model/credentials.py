"""The credentials in the address of a module or a file: its user part, and most of its query."""

import re
from collections.abc import Iterator

from policy_gate.model.stack import MASK

# Such as `git::https://`. An address that was taken for a path has lost a slash.
_SCHEME = re.compile(r"[^/@?]{0,40}://|(?:\w{1,20}::)?(?:[A-Za-z][\w+-]{1,20}:/)?")
_HOST = r"(?:[\w-]++(?:\.[\w-]++)++|localhost|\[[0-9a-fA-F:.]++\])"
_HOST_AND_PORT = re.compile(rf"{_HOST}(?::\d++)?(?:[/?]|\Z)")
_AT_HOST = re.compile(rf"@{_HOST}(?:[:/?]|\Z)")
_AUTHORITY = re.compile(r"[^/?]*")
_QUERY = re.compile(r"\?|&[\w.-]{1,40}=")
# "==" ends a token in Base64, except in the `?version==1.2.3` of a private module.
_PARAMETER = re.compile(r"[?&;](?:([\w.-]{1,40})(?:=(?!=)|(?<=\?version)==))?([^?&;]*)")
_PUBLIC_PARAMETERS = ("ref", "version", "depth", "versionId")
_ADDRESS_IN_TEXT = re.compile(
    r"""(?<![\w+-])(?:\w{1,20}::|[A-Za-z][\w+-]{1,20}:/)[^\s"']++"""
    rf"""|(?<![^\s"'(])[^\s"'(@]++@{_HOST}:[^\s"']++"""  # as scp writes it
)


def credentials_in(address: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends."""
    if address.startswith((".", "/")):
        return
    start, host = _user_part(address)
    if address[start:host] not in ("", "git@"):
        yield start, host - 1
    for parameter in _parameters(address, host):
        if parameter[1] not in _PUBLIC_PARAMETERS and parameter[2]:
            yield parameter.span(2)


def without_credentials(address: str) -> str:
    """The address as messages show it, and as policies see it."""
    if address.startswith((".", "/")):
        return address
    start, host = _user_part(address)
    parameters = _parameters(address, host)
    place = address[host : parameters[0].start() if parameters else None]
    query = "&".join(each[0][1:] for each in parameters if each[1] in _PUBLIC_PARAMETERS)
    user = "git@" if address[start:host] == "git@" else ""
    return address[:start] + user + place + (query and f"?{query}")


def mask_credentials(text: str) -> str:
    """A message, with the credentials of each address in it replaced by `MASK`."""

    def masked(match: re.Match[str]) -> str:
        pieces, shown_from = [], 0
        for start, end in credentials_in(match[0]):
            pieces += [match[0][shown_from:start], MASK]
            shown_from = end
        return "".join([*pieces, match[0][shown_from:]])

    return _ADDRESS_IN_TEXT.sub(masked, text)


def _user_part(address: str) -> tuple[int, int]:
    """Where it starts, and where the host does. People leave "@", "/" and "?" unescaped in a password."""
    scheme = _SCHEME.match(address)
    start = scheme.end() if scheme else 0
    if address.startswith("/", start) or _HOST_AND_PORT.match(address, start):
        return start, start
    authority = _AUTHORITY.match(address, start)
    last_at = address.rfind("@", start, authority.end() if authority else start)
    at_host = _AT_HOST.search(address, max(last_at, start))
    return start, at_host.start() + 1 if at_host else max(last_at + 1, start)


def _parameters(address: str, host: int) -> list[re.Match[str]]:
    query = _QUERY.search(address, host)
    return list(_PARAMETER.finditer(address, query.start())) if query else []
