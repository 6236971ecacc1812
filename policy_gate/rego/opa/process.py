"""The OPA that the gate starts for itself."""

import hashlib
import marshal
import os
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from policy_gate.config.environment import Environment
from policy_gate.errors import OpaError
from policy_gate.limits import MIB

_HERE = Path(__file__).resolve().parent
_HOST = "127.0.0.1"
_LEAST_BYTES = 64 * MIB  # with less, OPA crashes as it starts, and would be restarted without end
_PYTHON_NEEDS = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")

_running: "weakref.WeakSet[OwnOpa]" = weakref.WeakSet()


class OwnOpa:
    """A supervised OPA on loopback. Its address and token outlast restarts, so forked children keep up.

    Only the supervisor starts at once. OPA follows on `launch` or `revive`.
    """

    def __init__(self, opa: Path, environment: Environment, memory_bytes: int) -> None:
        if memory_bytes < _LEAST_BYTES and sys.platform == "linux":
            hint = "The limit is in bytes. OPA needs about 100 MiB to start, and more for large stacks."
            raise OpaError(f"OPA cannot start within opa_bytes = {memory_bytes:,}", hint)
        self.token = os.urandom(32).hex()
        self._owner = os.getpid()
        self._lock = threading.Lock()
        self._python_environment = {name: value for name in _PYTHON_NEEDS if (value := environment.get(name))}
        variables = {
            "TOKEN_SHA256": hashlib.sha256(self.token.encode()).hexdigest(),
            "GOGC": "150",
            "GOMEMLIMIT": str(memory_bytes * 3 // 4),
        }
        with _starting():
            self._reservation, port = _reserve_port()
        self.url = f"http://{_HOST}:{port}"
        command = [
            *(str(opa), "run", "--server", f"--addr={_HOST}:{port}", "--skip-version-check"),
            *("--authentication=token", "--authorization=basic", "--skip-known-schema-check"),
            *("--log-level=error", "--shutdown-grace-period=0", "authz.rego"),
        ]
        self._orders = (command, variables, memory_bytes)
        self._supervise()
        _running.add(self)

    def _supervise(self) -> None:
        with _starting():
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", _HERE / "supervisor.py"],
                cwd=_HERE,
                env=self._python_environment,
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the gate, which then ends OPA in good order
            )
        self._is_launched = False

    def launch(self, module: str = "") -> bool:
        """Start OPA with this module. False if it had been started already."""
        with self._lock:
            return self in _running and self._launch(module)

    def _launch(self, module: str = "") -> bool:
        if self._is_launched:
            return False
        self._is_launched = True
        assert self._supervisor.stdin is not None
        unsent = memoryview(marshal.dumps((self._orders, module.encode())))
        with suppress(BrokenPipeError):  # `revive` will find the supervisor dead
            while unsent:  # a signal can cut a write short
                unsent = unsent[self._supervisor.stdin.write(unsent) :]
        return True

    def revive(self) -> None:
        """Replace a supervisor that was killed. Raise if it gave up, so that nobody waits in vain."""
        if os.getpid() != self._owner:
            return
        with self._lock:
            if self not in _running:
                raise OpaError("OPA has been shut down")
            self._launch()
            if self._supervisor.poll() is None:
                return
            _, said = self._supervisor.communicate()
            self._supervise()
            self._launch()
        if said:
            reason = said.decode(errors="replace").strip()
            raise OpaError(f"OPA could not be started: {reason}", "policy-gate needs OPA 1.0 or later.")

    def restart(self) -> None:
        """An empty OPA at the same address."""
        with self._lock:
            if self in _running:
                self._supervisor.communicate()  # closes the lifeline, and waits
                self._supervise()
                self._launch()

    def close(self) -> None:
        if os.getpid() == self._owner:
            with self._lock:
                self.let_go()
                self._supervisor.wait()

    def let_go(self) -> None:
        """Close this process's end of the lifeline."""
        _running.discard(self)
        self._reservation.close()
        for pipe in (self._supervisor.stdin, self._supervisor.stderr):
            if pipe is not None:
                pipe.close()


@contextmanager
def _starting() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OpaError(f"OPA could not be started: {error.strerror}") from None


def _reserve_port() -> tuple[socket.socket, int]:
    """A free port. Linux lets OPA listen on it while this socket keeps it from being handed to others."""
    reservation = socket.socket()
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind((_HOST, 0))
    port = reservation.getsockname()[1]
    if sys.platform != "linux":
        reservation.close()
    return reservation, port


def _let_go_in_child() -> None:
    """A forked worker must not keep OPA alive after the gate has died."""
    for opa in list(_running):
        opa.let_go()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go_in_child)
