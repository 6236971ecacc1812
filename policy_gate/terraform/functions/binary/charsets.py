"""The IANA character sets of textencodebase64() and textdecodebase64().

Python's tables and Go's differ at the edges. Outside the part that they share, the result is unknown.
"""

import codecs
import re

from policy_gate.diagnostics import TemplateError
from policy_gate.values.function import NoExactAnswerError

_ISO_8859 = {1: "1", 2: "2", 3: "3", 4: "4", 9: "5", 10: "6", 14: "8", 16: "10"}  # part: its Latin alphabet
_WHOLE = {
    "utf-8": "utf-8",
    "utf-16": "utf-16",
    "utf-16be": "utf-16-be",
    "utf-16le": "utf-16-le",
    "us-ascii": "ascii",
    "koi8-r": "koi8-r",
    "ibm437": "cp437",
    "ibm850": "cp850",
    "ibm866": "cp866",
    **{f"iso-8859-{part}": f"iso8859-{part}" for part in (*range(1, 11), 13, 14, 15, 16)},
    **{f"latin{alphabet}": f"iso8859-{part}" for part, alphabet in _ISO_8859.items()},
    **{f"windows-{page}": f"cp{page}" for page in range(1250, 1259) if page != 1255},
}
# For these, the tables are known to agree on ASCII, ideographs, kana, Hangul and common punctuation.
_IN_PART = {
    "gbk": "gbk",
    "cp936": "gbk",
    "gb18030": "gb18030",
    "shift_jis": "shift_jis",
    "euc-kr": "cp949",
}
_AGREED = re.compile(
    "[\x00-\x7f\u3000-\u3002\u3041-\u3093\u30a1-\u30f6\u4e00-\u9fa5\uac00-\ud7a3\uff01\uff0c\uff1a\uff1f]*"
)
_C1_CONTROL = re.compile("[\x80-\x9f]")
_NOT_IANA = frozenset({"", "ascii", "utf8", "utf16", "utf-32", "base64", "gb2312", "cp1252", "latin-1"})


def _codec(name: str) -> tuple[str, bool]:
    """Python's name for a character set, and whether all of its table can be relied on."""
    name = name.strip().lower()
    if name in _WHOLE:
        return _WHOLE[name], True
    if name in _IN_PART:
        return _IN_PART[name], False
    if name in _NOT_IANA:
        raise TemplateError("The encoding is not an IANA name that Terraform supports")
    raise NoExactAnswerError


def _check_agreed(text: str, codec: str, is_whole: bool) -> None:
    if (not is_whole and not _AGREED.fullmatch(text)) or (
        codec.startswith("iso8859") and codec != "iso8859-1" and _C1_CONTROL.search(text)
    ):
        raise NoExactAnswerError


def encode(text: str, name: str) -> bytes:
    codec, is_whole = _codec(name)
    _check_agreed(text, codec, is_whole)
    if codec == "utf-16":
        return codecs.BOM_UTF16_BE + text.encode("utf-16-be")
    try:
        return text.encode(codec)
    except UnicodeEncodeError:
        if not is_whole:
            raise NoExactAnswerError from None
        raise TemplateError("The text has a character that the encoding lacks") from None


def decode(data: bytes, name: str) -> str:
    codec, is_whole = _codec(name)
    if codec == "utf-16" and not data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF16_LE)):
        codec = "utf-16-be"
    text = data.decode(codec, errors="replace")
    _check_agreed(text, codec, is_whole)
    if "\ufffd" in text:
        raise TemplateError("The data has bytes that the encoding does not define")
    return text
