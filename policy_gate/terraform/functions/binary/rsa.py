"""rsadecrypt(): PKCS #1 v1.5, with a key in PKCS #1, PKCS #8 or OpenSSH form."""

import re

from policy_gate.diagnostics import TemplateError
from policy_gate.terraform.functions.binary.encoding import exact_text, from_base64
from policy_gate.values.function import TEXT, NoExactAnswerError, function
from policy_gate.values.types import STRING

_PEM = re.compile(r"^-----BEGIN ([A-Z ]*+)-----\r?\n([^-]*+)-----END \1-----", re.MULTILINE)
_RSA_ALGORITHM = bytes.fromhex("06092a864886f70d010101")
_OPENSSH_MAGIC = b"openssh-key-v1\0"
_FEWEST_BITS, _MOST_BITS = 1024, 8192  # Go refuses fewer, and more would take Python many seconds


def _der_fields(data: bytes, count: int) -> list[bytes]:
    """The contents of the first few values in a run of DER."""
    fields = []
    for _ in range(count):
        length, start = data[1], 2
        if length > 0x7F:
            start += length - 0x80
            length = int.from_bytes(data[2:start])
        fields.append(data[start : start + length])
        data = data[start + length :]
    return fields


def _ssh_fields(data: bytes, count: int) -> tuple[list[bytes], bytes]:
    """The first few length-prefixed strings, and what follows them."""
    fields = []
    for _ in range(count):
        end = 4 + int.from_bytes(data[:4])
        fields.append(data[4:end])
        data = data[end:]
    return fields, data


def _key_numbers(kind: str, data: bytes) -> list[bytes]:
    """The modulus and the public and private exponents."""
    if kind == "PRIVATE KEY":
        _, algorithm, key = _der_fields(_der_fields(data, 1)[0], 3)
        return _key_numbers("RSA PRIVATE KEY", key) if algorithm.startswith(_RSA_ALGORITHM) else []
    if kind == "RSA PRIVATE KEY":
        return _der_fields(_der_fields(data, 1)[0], 4)[1:]
    if kind == "OPENSSH PRIVATE KEY" and data.startswith(_OPENSSH_MAGIC):
        (cipher, _, _), rest = _ssh_fields(data.removeprefix(_OPENSSH_MAGIC), 3)
        (_, private), _ = _ssh_fields(rest[4:], 2)
        (algorithm, *numbers), _ = _ssh_fields(private[8:], 4)
        return numbers if (cipher, algorithm) == (b"none", b"ssh-rsa") else []
    return []


def _private_key(text: str) -> tuple[int, int]:
    block = _PEM.search(text)
    try:
        numbers = _key_numbers(block[1], from_base64(re.sub("[ \t]", "", block[2]))) if block else []
        modulus, _, exponent = map(int.from_bytes, numbers)
    except (IndexError, ValueError):
        raise TemplateError("The key is not an unencrypted RSA private key in PEM form") from None
    if modulus.bit_length() < _FEWEST_BITS:
        raise TemplateError(f"The key has fewer than {_FEWEST_BITS} bits")
    if max(modulus, exponent).bit_length() > _MOST_BITS:
        raise NoExactAnswerError
    return modulus, exponent


@function(TEXT, TEXT, returns=STRING)
def rsadecrypt(ciphertext: str, key: str) -> str:
    number = int.from_bytes(from_base64(ciphertext))
    modulus, exponent = _private_key(key)
    padded = (
        pow(number, exponent, modulus).to_bytes((modulus.bit_length() + 7) // 8) if number < modulus else b""
    )
    padding, separator, message = padded[2:].partition(b"\0")
    if not padded.startswith(b"\0\2") or not separator or len(padding) < 8:
        raise TemplateError("The key does not decrypt the text")
    return exact_text(message)
