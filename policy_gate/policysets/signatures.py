"""OPA's bundle signatures: a JWT in `.signatures.json` that lists the hash of every file.

OPA does the hashing and the cryptography. Its own verification also compiles the bundle, which fails for
policies that use the gate's library or mix Rego versions, so the two steps are asked of it separately.
"""

import base64
import json
import posixpath
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from policy_gate.errors import OpaError, PolicyError, UsageError
from policy_gate.limits import Limits
from policy_gate.model.policy import PolicySet
from policy_gate.policysets.files import SIGNATURES, belongs
from policy_gate.storage.local import read_file

FindOpa = Callable[[], Path]

ALGORITHMS = tuple(f"{family}{bits}" for family in ("RS", "PS", "ES", "HS") for bits in (256, 384, 512))

# PEM, a JWK, an SSH key or bare base64 DER. Taken as an HMAC secret, a public key would let anyone sign.
_KEY_PAIR = re.compile(r'-----BEGIN|"kty"|\A\s*(?:ssh-|ecdsa-|M[FHI][A-Za-z0-9+/\s]{100})')


def sign(files: Mapping[str, bytes], key: Path, algorithm: str, opa: FindOpa, limits: Limits) -> bytes:
    """The content of `.signatures.json` for these files."""
    secret = _read_key(key, limits)
    if algorithm.startswith("HS") == bool(_KEY_PAIR.search(secret)):
        wanted = "a shared secret" if algorithm.startswith("HS") else "a private key in PEM form"
        raise UsageError(f"Signing with {algorithm} needs {wanted}", file=str(key))
    return _opa_sign(files, str(key.absolute()), algorithm, opa, limits, "Cannot sign the policies")


def verify(policies: PolicySet, signatures: bytes | None, key: Path, opa: FindOpa, limits: Limits) -> None:
    """Refuse the set unless the key signed exactly its files."""
    secret = _read_key(key, limits)
    if "PRIVATE KEY-----" in secret:
        hint = "Make the public one with `openssl pkey -pubout`."
        raise UsageError("This is a private key, but verifying takes the public key", hint, str(key))
    if signatures is None:
        hint = "Sign them with `policy-gate policy pack --signing-key`."
        raise PolicyError("The policies have no signature, but one is required", hint, policies.source)
    try:
        token, algorithm, signed = _read_signature(signatures)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise _mismatch(policies, f"{SIGNATURES} does not hold one OPA signature") from None
    suits_key = algorithm in ALGORITHMS and algorithm.startswith("HS") != bool(_KEY_PAIR.search(secret))
    if not suits_key or not _is_authentic(token, algorithm, secret, opa, limits):
        raise _mismatch(policies, f"it was not made with the key that {key} belongs to")
    # Data files are hashed in OPA's canonical form, so it signs them again with a throw-away secret.
    failure = f"Cannot verify the signature of {policies.source}"
    actual = _read_signature(_opa_sign(policies.files, "unused", "HS256", opa, limits, failure))[2]
    folder = f"{policies.source.lstrip('/')}/"  # `opa sign --bundle FOLDER` puts that before every name
    if all(path.startswith(folder) for path in signed):
        signed = {path.removeprefix(folder): digest for path, digest in signed.items()}
    _compare(policies, {path: digest for path, digest in signed.items() if belongs(path)}, actual)


def _compare(policies: PolicySet, signed: Mapping[str, str], actual: Mapping[str, str]) -> None:
    for path in policies.files:
        if path not in signed:
            raise _mismatch(policies, f"it does not cover {path}")
        if signed[path] != actual.get(path):
            raise _mismatch(policies, f"{path} has changed since it was signed")
    if missing := sorted(signed.keys() - policies.files.keys()):
        raise _mismatch(policies, f"{missing[0]} was signed, but is missing")


def _mismatch(policies: PolicySet, cause: str) -> PolicyError:
    return PolicyError(f"The signature does not match: {cause}", file=policies.source)


def _read_key(key: Path, limits: Limits) -> str:
    try:
        text = read_file(key, str(key), limits).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError("The key is not text", "Give it in PEM form.", str(key)) from None
    if not text.strip() or "\0" in text:
        raise UsageError("The file holds no key", "Give it in PEM form.", str(key))
    return text


def _read_signature(signatures: bytes) -> tuple[str, str, dict[str, str]]:
    """The token, its algorithm, and the hashes that it claims by path."""
    (token,) = json.loads(signatures)["signatures"]
    header, claims, _ = token.split(".")
    hashes = {posixpath.normpath(each["name"].lstrip("/")): each["hash"] for each in _decode(claims)["files"]}
    return token, _decode(header)["alg"], hashes


def _decode(part: str) -> Any:
    return json.loads(base64.b64decode(part + "=" * (-len(part) % 4), b"-_", validate=True))


def _is_authentic(token: str, algorithm: str, key: str, opa: FindOpa, limits: Limits) -> bool:
    query = f"io.jwt.verify_{algorithm.lower()}(input.token, input.key) == true"
    given = json.dumps({"token": token, "key": key}).encode()
    outcome = _run(opa, ["eval", "--format", "raw", "--stdin-input", query], limits, given)
    return outcome.returncode == 0 and outcome.stdout.strip() == b"true"


def _opa_sign(
    files: Mapping[str, bytes], key: str, algorithm: str, opa: FindOpa, limits: Limits, failure: str
) -> bytes:
    from policy_gate.archives.tars import write_tar

    try:
        with tempfile.TemporaryDirectory(prefix="policy-gate-") as folder:
            Path(folder, "bundle.tar.gz").write_bytes(write_tar(files))
            arguments = [
                "sign",
                "--bundle",
                "bundle.tar.gz",
                "--signing-key",
                key,
                "--signing-alg",
                algorithm,
            ]
            outcome = _run(opa, arguments, limits, folder=folder)
            if outcome.returncode == 0:
                return Path(folder, SIGNATURES).read_bytes()
    except OSError as error:
        raise OpaError(
            f"{failure}: {error.strerror}", "Point TMPDIR at a folder that can be written."
        ) from None
    said = (outcome.stderr or outcome.stdout).decode(errors="replace").strip().partition("\n")[0]
    raise PolicyError(f"{failure}: {said.removeprefix('error: ')[:200]}")


def _run(
    opa: FindOpa, arguments: list[str], limits: Limits, given: bytes = b"", folder: str | None = None
) -> subprocess.CompletedProcess[bytes]:
    program = opa().absolute()
    try:
        return subprocess.run(
            [program, *arguments],
            input=given,
            cwd=folder,
            env={},
            capture_output=True,
            timeout=limits.policy_seconds,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise limits.exceeded("policy_seconds", "The time spent on the policies' signature") from None
    except OSError as error:
        raise OpaError(f"{program} cannot be run: {error.strerror}") from None
