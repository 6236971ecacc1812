"""The rule that what a stack takes from OBS lies in the stack's own region."""

from policy_gate.errors import RegionError
from policy_gate.model.origin import RegionEvidence

_ALLOW = "--allow-unverified-region"


def require_region(evidence: RegionEvidence, stack_region: str | None, allow_unverified: bool) -> None:
    """Refuse an object that is not shown to be in the stack's region. A mismatch is never allowed."""
    if evidence.region is None:
        require_established(evidence, allow_unverified)
    elif stack_region is None:
        if not allow_unverified:
            raise RegionError(
                f"{evidence.address} is in region {evidence.region}, but the stack's region is not known",
                f"Give it with --region, or accept any region with {_ALLOW}.",
            )
    elif evidence.region != stack_region:
        raise RegionError(
            f"{evidence.address} is in region {evidence.region}, but the stack's region is {stack_region}",
            f"Use a bucket in {stack_region}, or correct --region.",
        )


def require_established(evidence: RegionEvidence, allow_unverified: bool) -> None:
    if evidence.region is None and not allow_unverified:
        raise RegionError(
            f"The region of {evidence.address} cannot be established",
            "Use the bucket's regional OBS address, or keys that may read the bucket. "
            f"For another S3 server, give --obs-endpoint. To go on without knowing, give {_ALLOW}.",
        )
