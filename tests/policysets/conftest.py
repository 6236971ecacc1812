import subprocess
from types import SimpleNamespace

import pytest

from tests.support.programs import program


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def keys(tmp_path_factory):
    """Throw-away key pairs, by name."""
    folder = tmp_path_factory.mktemp("keys")
    curve = ["EC", "-pkeyopt", "ec_paramgen_curve:P-256"]
    pairs = {}
    for name, algorithm in {"rsa": ["RSA"], "ec": curve, "other": curve}.items():
        pair = pairs[name] = SimpleNamespace(private=folder / f"{name}.pem", public=folder / f"{name}.pub")
        for arguments in (
            ["genpkey", "-algorithm", *algorithm, "-out", pair.private],
            ["pkey", "-in", pair.private, "-pubout", "-out", pair.public],
        ):
            subprocess.run([program("openssl"), *arguments], check=True, capture_output=True)
    return pairs
