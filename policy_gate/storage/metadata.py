"""Temporary keys from the metadata service of an ECS server that has an agency."""

import json
from contextlib import suppress

from policy_gate.config.environment import Environment
from policy_gate.errors import StorageError, UsageError
from policy_gate.limits import MIB
from policy_gate.storage.credentials import Credentials
from policy_gate.storage.transport import ObsNoAnswerError, ObsRefusedError, TooLargeError, Transport

_SERVICE = "http://169.254.169.254"


def credentials_from_metadata(environment: Environment) -> Credentials:
    service = environment.get("POLICY_GATE_METADATA_URL")
    if service is None and (environment.get("AWS_EC2_METADATA_DISABLED") or "").lower() == "true":
        raise UsageError("--use-metadata-service was given, but AWS_EC2_METADATA_DISABLED forbids it")
    try:
        keys = json.loads(_ask((service or _SERVICE).rstrip("/")))["credential"]
        return Credentials("the metadata service", keys["access"], keys["secret"], keys["securitytoken"])
    except ObsNoAnswerError as error:
        cause = str(error)
    except ObsRefusedError as refusal:
        cause = f"it answered {refusal.reply.status}"
    except (TooLargeError, ValueError, KeyError, TypeError):
        cause = "its answer holds none"
    hint = "Give the server an agency, or set HW_ACCESS_KEY and HW_SECRET_KEY."
    raise StorageError(f"The metadata service gave no keys: {cause}", hint)


def _ask(service: str) -> bytes:
    transport, headers = Transport(use_proxy=False), {}
    with suppress(ObsRefusedError):  # older servers have no tokens
        lifetime = {"X-Metadata-Token-Ttl-Seconds": "60"}
        token = transport.fetch(f"{service}/meta-data/latest/api/token", MIB, lifetime, "PUT")
        headers["X-Metadata-Token"] = token.content.decode().strip()
    return transport.fetch(f"{service}/openstack/latest/securitykey", MIB, headers).content
