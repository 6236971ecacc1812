"""A policy-as-code compliance gate for Terraform templates on Huawei Cloud.

The names in `__all__` are the public API. They are imported on first use, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from policy_gate.version import __version__ as __version__

if TYPE_CHECKING:
    from policy_gate.config.load import load_settings
    from policy_gate.config.settings import Settings
    from policy_gate.errors import GateError
    from policy_gate.gate.api import Gate, check
    from policy_gate.model.result import Finding, Result
    from policy_gate.reports import render

__all__ = ["Finding", "Gate", "GateError", "Result", "Settings", "check", "load_settings", "render"]

_HOMES = {
    "Finding": "model.result",
    "Gate": "gate.api",
    "GateError": "errors",
    "Result": "model.result",
    "Settings": "config.settings",
    "check": "gate.api",
    "load_settings": "config.load",
    "render": "reports",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
