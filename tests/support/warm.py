"""Keeps compiled rules and their OPA from one check in this process to the next, as the service does.

Thousands of checks use a few sets of rules, and to load them takes longer than to run them.
"""

from collections import OrderedDict
from contextlib import contextmanager
from dataclasses import replace

import pytest

from policy_gate.limits import Limits
from policy_gate.rego.engine import Engine

_KEPT = 8
_compile, _started = Engine.compile, Engine._started


class Recent(OrderedDict):
    def __init__(self, drop=lambda value: None):
        super().__init__()
        self.drop = drop

    def kept(self, key, make):
        self[key] = self.pop(key, None) or make()
        self.trim(_KEPT)
        return self[key]

    def trim(self, most):
        while len(self) > most:
            self.drop(self.popitem(last=False)[1])


_programs, _engines = Recent(), Recent(Engine.close)


class Sidecars:
    """One real OPA for each module, since each load recompiles all that an OPA holds."""

    def __init__(self, engine):
        self._engine = engine

    def __getattr__(self, name):
        return lambda assembly, *rest, **named: getattr(self._of(assembly), name)(assembly, *rest, **named)

    def _of(self, assembly):
        own = self._engine
        return _started(
            _engines.kept(assembly.name, lambda: Engine(own._settings, own._environment, own._cache))
        )


def _is_usual(engine):
    settings = engine._settings
    return not (settings.opa_url or settings.opa) and settings.limits == Limits()


def _compile_once(engine, sets, library, **options):
    if not _is_usual(engine):
        return _compile(engine, sets, library, **options)
    key = repr([options, *(replace(one, files={}) for one in sets)])
    return _programs.kept(key, lambda: _compile(engine, sets, library, **options))


@contextmanager
def warm_engines():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Engine, "compile", _compile_once)
        patch.setattr(Engine, "_started", lambda self: Sidecars(self) if _is_usual(self) else _started(self))
        yield


def cool():
    _engines.trim(0)
