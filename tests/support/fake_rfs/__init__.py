"""RFS's API on loopback, written from its documentation. It deploys nothing.

Each file of this folder registers the routes of one feature.
"""

import pkgutil
from functools import partial
from importlib import import_module

from tests.support.fake_rfs.server import HANG_UP, PROJECT_ID, refusal, running
from tests.support.fake_rfs.stacks import BEGIN, COMPLETE, FAIL, SUMMARY, FakeRfs, Step, event

__all__ = ["BEGIN", "COMPLETE", "FAIL", "HANG_UP", "PROJECT_ID", "SUMMARY", "Step", "event", "refusal"]

running_fake_rfs = partial(running, FakeRfs)

for feature in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{feature.name}")
