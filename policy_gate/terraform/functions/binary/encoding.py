"""Base64, character sets, gzip and URL escapes."""

import base64
import re
import zlib
from contextlib import suppress
from urllib.parse import quote_plus, unquote_to_bytes

from policy_gate.diagnostics import TemplateError
from policy_gate.limits import active_limits, check_deadline
from policy_gate.values.function import TEXT, NoExactAnswerError, check_length, function
from policy_gate.values.types import STRING

_BASE64 = re.compile(r"[A-Za-z0-9+/]*={0,2}")
_MOST_MEMBERS = 256  # of one gzip stream; each costs a copy of the rest
_GZIP_WINDOW = 16 + zlib.MAX_WBITS
_BAD_ESCAPE = re.compile(r"%(?![0-9a-fA-F]{2})")


def to_base64(data: bytes) -> str:
    check_length(len(data) * 4 // 3)
    return base64.b64encode(data).decode()


def from_base64(text: str) -> bytes:
    joined = text.replace("\r", "").replace("\n", "")
    if len(joined) % 4 or not _BASE64.fullmatch(joined):
        raise TemplateError("The text is not valid Base64")
    return base64.b64decode(joined)


def exact_text(data: bytes) -> str:
    """For the functions in which Terraform lets a string hold bytes that are not text. Ours cannot."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise NoExactAnswerError from None


@function(TEXT, returns=STRING)
def base64encode(text: str) -> str:
    return to_base64(text.encode())


@function(TEXT, returns=STRING)
def base64decode(text: str) -> str:
    try:
        return from_base64(text).decode()
    except UnicodeDecodeError:
        raise TemplateError("The decoded bytes are not UTF-8") from None


@function(TEXT, returns=STRING)
def base64gzip(text: str) -> str:
    """Other bytes than Go's compressor gives, for the same content."""
    return to_base64(zlib.compress(text.encode(), wbits=_GZIP_WINDOW))


@function(TEXT, returns=STRING)
def base64gunzip(text: str) -> str:
    packed = from_base64(text)
    data = bytearray()
    for _ in range(_MOST_MEMBERS):
        check_deadline()
        unpacker = zlib.decompressobj(_GZIP_WINDOW)
        with suppress(zlib.error):
            data += unpacker.decompress(packed, active_limits().string_length - len(data) + 1)
        check_length(len(data))
        if not unpacker.eof:
            raise TemplateError("The data is not valid gzip")
        if not (packed := unpacker.unused_data):
            return exact_text(bytes(data))
    raise NoExactAnswerError


@function(TEXT, TEXT, returns=STRING)
def textencodebase64(text: str, encoding: str) -> str:
    from policy_gate.terraform.functions.binary.charsets import encode

    return to_base64(encode(text, encoding))


@function(TEXT, TEXT, returns=STRING)
def textdecodebase64(text: str, encoding: str) -> str:
    from policy_gate.terraform.functions.binary.charsets import decode

    return decode(from_base64(text), encoding)


@function(TEXT, returns=STRING)
def urlencode(text: str) -> str:
    check_length(len(text.encode()))
    return quote_plus(text)


@function(TEXT, returns=STRING)
def urldecode(text: str) -> str:
    if _BAD_ESCAPE.search(text):
        raise TemplateError('A "%" is not followed by two hexadecimal digits')
    return exact_text(unquote_to_bytes(text.replace("+", " ")))
