"""Access keys, from the variables that Huawei's tools use, or AWS's."""

from dataclasses import dataclass, field

from policy_gate.config.environment import Environment
from policy_gate.errors import UsageError

_FAMILIES = (
    ("HW_ACCESS_KEY", "HW_SECRET_KEY", "HW_SECURITY_TOKEN"),
    ("HUAWEICLOUD_SDK_AK", "HUAWEICLOUD_SDK_SK", "HUAWEICLOUD_SDK_SECURITY_TOKEN"),
    ("OBS_ACCESS_KEY_ID", "OBS_SECRET_ACCESS_KEY", "OBS_SECURITY_TOKEN"),
    ("OS_ACCESS_KEY", "OS_SECRET_KEY", "HW_SECURITY_TOKEN"),  # the provider's older names
    ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"),
)


@dataclass(frozen=True, slots=True)
class Credentials:
    origin: str  # where they came from, for messages
    access_key: str = field(repr=False)
    secret_key: str = field(repr=False)
    token: str | None = field(default=None, repr=False)


def credentials_in(environment: Environment) -> Credentials | None:
    """The first complete pair. Halves of two families are never put together."""
    half: tuple[str, str] | None = None
    for names in _FAMILIES:
        access, secret, token = ((environment.get(name) or "").strip() for name in names)
        if access and secret:
            if not all("!" <= character <= "~" for character in access + secret + token):
                raise UsageError(
                    f"The keys in {names[0]} and its companions hold a character that no key has"
                )
            return Credentials(names[0], access, secret, token or None)
        if half is None and (access or secret):
            half = (names[0], names[1]) if access else (names[1], names[0])
    if half:
        raise UsageError(
            f"{half[0]} is set, but {half[1]} is not", "Set both, or neither to read anonymously."
        )
    return None
