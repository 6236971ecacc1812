"""The versions of providers that a template asks for, against those that RFS has."""

import re
from collections.abc import Iterator

from policy_gate.errors import InputError
from policy_gate.hcl.syntax import Expression
from policy_gate.model.policy import Hit
from policy_gate.model.versions import admits
from policy_gate.preflight.objections import objection
from policy_gate.preflight.templates import plain_string

_NEWEST_LISTED, _LISTED_IN = "1.72.1", "November 2025"
_ANY_LATER = "1.9999.0"
_EXACT = r"\s*=?\s*v?\d[\w.+-]*\s*"


def is_narrow(constraint: str | None, version: str) -> bool:
    """Whether it shuts out this version, or the later ones of 1.x."""
    try:
        return not (admits(constraint, version) and admits(constraint, _ANY_LATER))
    except InputError:
        return True


def check_public_version(name: str, version: Expression) -> Iterator[Hit]:
    constraint = plain_string(version)
    if not is_narrow(constraint, _NEWEST_LISTED):
        return
    if re.fullmatch(_EXACT, constraint or ""):
        message = f"The provider {name} is pinned to one version, and RFS withdraws old ones"
    else:
        message = (
            f"RFS may have no such version of the provider {name}: it withdraws old ones, "
            f"and in {_LISTED_IN} its newest was {_NEWEST_LISTED}"
        )
    yield objection("rfs-provider-requirement", message, f"{name}:version", version.span)


def check_private_version(name: str, version: Expression) -> Iterator[Hit]:
    constraint = plain_string(version)
    if constraint and not all(re.fullmatch(_EXACT, clause) for clause in constraint.split(",")):
        message = f"RFS takes the private provider {name} only at one exact version, not in a range"
        yield objection("rfs-provider-version", message, name, version.span)
