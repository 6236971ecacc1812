"""What went wrong with a request, in words that are useful and safe to show."""

from policy_gate.errors import StorageError
from policy_gate.storage.transport import ObsReply

_BAD_KEYS = {
    "InvalidAccessKeyId": "the access key is not known",
    "SignatureDoesNotMatch": "the signature is wrong",
    "ExpiredToken": "the security token has expired",
    "InvalidToken": "the security token is not valid",
    "InvalidTokenId": "the security token is not valid",
}
_CAUSES: dict[str, tuple[str, str | None]] = {
    "NoSuchBucket": ("the bucket does not exist", "A bucket in another region can look missing too."),
    "NoSuchVersion": ("that version of the object does not exist", None),
    "RequestTimeTooSkewed": ("this machine's clock is more than 15 minutes out", None),
    "InvalidObjectState": ("the object is archived", "Restore it first."),
    "InArrearOrInsufficientBalance": ("the account is in arrears", None),
    "VirtualHostDomainRequired": (
        "OBS wants the bucket's name in the host",
        "That needs an endpoint whose name starts with `obs.`, and a bucket without dots in its name.",
    ),
}


class NotFoundError(StorageError):
    """The server answered that there is no such bucket, object or version."""


def is_about_keys(reply: ObsReply) -> bool:
    return reply.word("Code") in {*_BAD_KEYS, "RequestTimeTooSkewed"}


def is_missing_object(reply: ObsReply) -> bool:
    return reply.status == 404 and reply.word("Code") != "NoSuchBucket"


def explain(reply: ObsReply, doing: str, access_hint: str) -> StorageError:
    """`doing` is like "read ADDRESS". `access_hint` says what to do if access is the trouble."""
    code = reply.word("Code")
    cause, hint = "the server refused the request", None
    if code in _CAUSES:
        cause, hint = _CAUSES[code]
    elif code in _BAD_KEYS:
        cause, hint = f"access denied, as {_BAD_KEYS[code]}", access_hint
    elif reply.status in (401, 403):
        cause, hint = "access denied", access_hint
    elif reply.status == 404:
        cause = "the object does not exist"
    elif reply.status < 400:
        cause = "the server redirects the request, and redirects are not followed"
        hint = "The bucket may be in another region. Use its own regional address."
    elif reply.status >= 500:
        cause = "the server failed"
    error = NotFoundError if reply.status == 404 else StorageError
    return error(f"Cannot {doing}: {cause} ({reply.status}{f' {code}' if code else ''})", hint)
