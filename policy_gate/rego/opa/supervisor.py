"""A program of its own: it keeps OPA running for exactly as long as its standard input stays open.

The gate holds the other end of that pipe, so however the gate ends, OPA ends too. The pipe first
brings OPA's command, environment and memory limit, and a module to start with. This runs without
site-packages, in a session of its own, and imports nothing from policy-gate.
"""

import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

_PR_SET_PDEATHSIG = 1
_GO_FATAL_ERROR = 2  # such as running out of memory
_FAILED_START_SECONDS = 1
_FAILED_STARTS = 3


class Supervisor:
    def __init__(self, command: list[str], environment: dict[str, str], memory_bytes: int) -> None:
        self._command = command
        self._environment = environment
        self._memory_bytes = memory_bytes
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def run(self, module: bytes) -> str:
        """Restart OPA whenever it stops. If it keeps failing at once, give up with its last words.

        A restarted OPA is empty, since the module may be what stopped it.
        """
        threading.Thread(target=self._end_with_the_gate, daemon=True).start()
        failed_starts = 0
        while True:
            started = time.monotonic()
            with self._lock:
                child = self._child = self._start(["/dev/stdin"] if module else [])
            said, module = _last_words(child, module), b""
            crashed = child.returncode < 0 or child.returncode == _GO_FATAL_ERROR
            failed = not crashed and time.monotonic() - started < _FAILED_START_SECONDS
            failed_starts = failed_starts + 1 if failed else 0
            if failed_starts == _FAILED_STARTS:
                return said or f"it ended with status {child.returncode}"
            time.sleep(0.02)

    def _start(self, files: list[str]) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            self._command + files,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=self._confine if sys.platform == "linux" else None,
        )

    def _confine(self) -> None:
        """In the child: bound its memory, and have it die even if the supervisor is killed outright."""
        import resource

        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY or self._memory_bytes < ceiling:
            resource.setrlimit(resource.RLIMIT_DATA, (self._memory_bytes, self._memory_bytes))
        try:
            import ctypes
        except ImportError:  # Python can be built without it
            return
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)

    def _end_with_the_gate(self) -> None:
        os.read(0, 1)
        with self._lock:
            if self._child is not None:
                self._child.kill()
                self._child.wait()
            if sys.platform != "win32" and os.getpgrp() == os.getpid():
                os.killpg(0, signal.SIGKILL)  # `opa` may have been a script that started the real one
            os._exit(0)


def _last_words(child: "subprocess.Popen[bytes]", given: bytes) -> str:
    last = b""
    with child:
        assert child.stdin is not None
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(given)
        for line in child.stdout or ():
            last = line.strip() or last
    return last[:300].decode(errors="replace")


if __name__ == "__main__":
    try:
        orders, first_module = marshal.load(sys.stdin.buffer)
        reason = Supervisor(*orders).run(first_module)
    except (OSError, EOFError) as error:
        reason = str(error)
    os.write(2, reason.encode(errors="replace"))
    os._exit(1)
