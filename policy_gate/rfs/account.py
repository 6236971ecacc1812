"""Where RFS is, and who calls it. All of it is given: nothing is looked up."""

import re
from dataclasses import dataclass

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import UsageError
from policy_gate.model.result import Problem
from policy_gate.storage.address import endpoint_of_region, parse_endpoint
from policy_gate.storage.credentials import Credentials, credentials_in

_PROJECT_VARIABLES = ("HW_PROJECT_ID", "HUAWEICLOUD_SDK_PROJECT_ID", "OS_PROJECT_ID")
_ENDPOINTS = {"eu-west-101": "https://aos.myhuaweicloud.eu"}

_AGENCY_HINT = "To have RFS act as an agency, give --agency."
_USUAL_CLOUD = "myhuaweicloud.com"
# With these, Terraform's provider would act as someone else, or in another project.
_UNREAD = re.compile(
    r"HW_(PROFILE|SHARED_CONFIG_FILE|ASSUME_ROLE_\w+|AUTH_TOKEN|AUTH_URL|USER_PASSWORD|PROJECT_NAME)"
)


class NoAccountError(UsageError):
    """Something is missing without which RFS cannot be called. A dry run goes on."""


@dataclass(frozen=True)
class Account:
    endpoint: str
    project_id: str
    credentials: Credentials
    ca_file: str | None


def rfs_endpoint(configured: str | None, region: str) -> str:
    obs = endpoint_of_region(region)  # it also refuses a region id that would name another host
    if configured is not None:
        try:
            return parse_endpoint(configured)
        except UsageError:
            raise UsageError("The RFS endpoint must be http(s)://HOST[:PORT], and nothing more") from None
    if region in _ENDPOINTS:
        return _ENDPOINTS[region]
    if not obs.endswith(".myhuaweicloud.com"):
        raise UsageError(f"The RFS endpoint of {region} is not known", "Give it with --rfs-endpoint.")
    return f"https://rfs.{region}.myhuaweicloud.com"


def find_account(settings: Settings, environment: Environment, region: str | None, purpose: str) -> Account:
    """`purpose` starts a sentence, as "An audit" does."""
    if region is None:
        raise UsageError(f"{purpose} needs a region", "Give it with --region or HW_REGION_NAME.")
    endpoint = rfs_endpoint(settings.rfs_endpoint, region)
    if settings.rfs_endpoint is None:
        require_named_cloud(environment, endpoint, "--rfs-endpoint")
    return account_in(environment, endpoint, purpose)


def require_named_cloud(environment: Environment, default_endpoint: str, option: str) -> None:
    """A template that is meant for another cloud must not go to Huawei's own."""
    cloud = (environment.get("HW_CLOUD") or "").strip().lower()
    if cloud not in ("", _USUAL_CLOUD) and not default_endpoint.endswith(f".{cloud}"):
        message = f"HW_CLOUD names another cloud than that of {default_endpoint}"
        raise UsageError(message, f"Give that cloud's endpoint with {option}, or unset HW_CLOUD.")


def unread_variables(environment: Environment, hint: str | None = _AGENCY_HINT) -> list[Problem]:
    if not (names := _unread(environment)):
        return []
    message = f"The gate does not read {names}: it acts with the keys and the project id in the environment"
    return [Problem(kind="usage", message=message, hint=hint)]


def _unread(environment: Environment) -> str:
    return ", ".join(
        sorted(name for name in environment.variables if _UNREAD.fullmatch(name) and environment.get(name))
    )


def account_in(environment: Environment, endpoint: str, purpose: str = "Deploying") -> Account:
    credentials = credentials_in(environment)
    if credentials is None:
        unread = f" The gate does not read {names}." if (names := _unread(environment)) else ""
        raise NoAccountError(f"{purpose} needs keys", f"Set HW_ACCESS_KEY and HW_SECRET_KEY.{unread}")
    project_id = (environment.get(*_PROJECT_VARIABLES) or "").strip()
    hint = "Set HW_PROJECT_ID to the id of the region's project, from My Credentials in the console."
    if not project_id:
        raise NoAccountError(f"{purpose} needs a project id", hint)
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", project_id):
        raise UsageError("The project id is not valid", hint)
    return Account(endpoint, project_id, credentials, environment.get("AWS_CA_BUNDLE", "REQUESTS_CA_BUNDLE"))
