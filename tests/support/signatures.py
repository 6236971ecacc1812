"""Huawei Cloud's request signature, checked without its SDK."""

import hashlib
import hmac
import re
from urllib.parse import quote, unquote

from tests.support.minio import ACCESS_KEY, SECRET_KEY


def is_signed_with_keys(method, path, query, headers, content):
    form = rf"SDK-HMAC-SHA256 Access={ACCESS_KEY}, SignedHeaders=(\S+), Signature=(\w+)"
    if not (given := re.fullmatch(form, headers["Authorization"] or "")):
        return False
    signed = "".join(f"{name}:{headers[name]}\n" for name in given[1].split(";"))
    pairs = "&".join(f"{key}={quote(text, safe='')}" for key, text in sorted(query))
    path = quote(unquote(path))  # an escaped slash is signed as a plain one
    canonical = "\n".join((method, f"{path}/", pairs, signed, given[1], hashlib.sha256(content).hexdigest()))
    text = f"SDK-HMAC-SHA256\n{headers['X-Sdk-Date']}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    return given[2] == hmac.new(SECRET_KEY.encode(), text.encode(), "sha256").hexdigest()
