"""The real programs that `make test` installs."""

import socket
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def program(name):
    path = REPOSITORY / ".tools" / "test" / "bin" / name
    assert path.exists(), f"{name} is not installed: run `make tools`"
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
