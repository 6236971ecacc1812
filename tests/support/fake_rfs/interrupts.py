"""Ctrl-C for a command that runs in the test's own process."""

import gc
import os
import signal
from contextlib import contextmanager

from tests.support.fake_rfs.server import HANG_UP


@contextmanager
def interrupting(fake, call, first=lambda: None):
    """While `call` waits for its answer. A background job would ignore the signal."""

    def interrupt(request):
        first()
        os.kill(os.getpid(), signal.SIGINT)
        return HANG_UP

    fake.faults[call] = [interrupt]
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()  # a collector's callback would swallow the interrupt
    try:
        yield
    finally:
        gc.enable()
        signal.signal(signal.SIGINT, handler)
