"""Where an object in OBS came from."""

from dataclasses import dataclass
from typing import Literal

REGION_ID = r"[a-z]{2,3}(?:-[a-z0-9]+){1,3}"


@dataclass(frozen=True, slots=True)
class RegionEvidence:
    """How the region of an object in OBS was established."""

    address: str  # without keys or signatures
    region: str | None
    established_by: Literal["bucket", "address", "unverified"]
