"""rsadecrypt() beside OpenTofu's, with a key made of two well-known primes."""

import base64

import pytest

from tests.terraform.functions.harness import Evaluator, ask_tofu

pytestmark = pytest.mark.tofu

P, Q, E = 2**521 - 1, 2**607 - 1, 65537
N, D = P * Q, pow(E, -1, (P - 1) * (Q - 1))


def signed(number):
    return number.to_bytes(number.bit_length() // 8 + 1)


def der(tag, content):
    size = len(content)
    length = (
        bytes([size]) if size < 128 else bytes([0x81, size]) if size < 256 else b"\x82" + size.to_bytes(2)
    )
    return bytes([tag]) + length + content


def ssh(*fields):
    return b"".join(len(field).to_bytes(4) + field for field in fields)


def pem(kind, data):
    return f"-----BEGIN {kind}-----\n{base64.encodebytes(data).decode()}-----END {kind}-----\n".encode()


def key_files():
    inverse = pow(Q, -1, P)
    pkcs1 = der(
        0x30, b"".join(der(2, signed(n)) for n in (0, N, E, D, P, Q, D % (P - 1), D % (Q - 1), inverse))
    )
    algorithm = bytes.fromhex("300d06092a864886f70d0101010500")
    private = bytes(8) + ssh(b"ssh-rsa", *map(signed, (N, E, D, inverse, P, Q)), b"")
    public = ssh(b"ssh-rsa", signed(E), signed(N))
    openssh = b"openssh-key-v1\0" + ssh(b"none", b"none", b"") + (1).to_bytes(4) + ssh(public, private)
    return {
        "pkcs1": pem("RSA PRIVATE KEY", pkcs1),
        "pkcs8": pem("PRIVATE KEY", der(0x30, der(2, b"\0") + algorithm + der(4, pkcs1))),
        "openssh": pem("OPENSSH PRIVATE KEY", openssh),
        "cut": pem("RSA PRIVATE KEY", pkcs1[:20]),
        "text": b"not a key",
    }


def test_rsadecrypt_agrees_with_the_plan():
    size = (N.bit_length() + 7) // 8
    padded = b"\0\2" + "\0密码".encode().rjust(size - 2, b"\1")
    secret = base64.b64encode(pow(int.from_bytes(padded), E, N).to_bytes(size)).decode()
    files = key_files()
    cases = [f'rsadecrypt("{text}", file("{name}"))' for name in files for text in (secret, "YQ==", "!")]
    planned, evaluator = ask_tofu(cases, files), Evaluator(files)
    assert {text: evaluator.answer(text) for text in cases} == planned
    assert [answer["value"] for answer in planned.values() if answer != "error"] == ["密码"] * 3
