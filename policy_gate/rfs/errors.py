"""What a failed call tells us: RFS did not act on it, or it may have."""

from policy_gate.errors import RfsError

TOO_MANY_AT_ONCE = ("RF.10012540", "RF.10012541")  # stacks, plans: a 403, though it means "try again later"


class RfsRefusedError(RfsError):
    """RFS did not act on the request: it said so, or was never reached."""

    def __init__(
        self, message: str, hint: str | None = None, status: int | None = None, code: str = ""
    ) -> None:
        super().__init__(message, hint)
        self.status, self.code = status, code

    @property
    def is_temporary(self) -> bool:
        return self.status in (None, 429) or self.code in TOO_MANY_AT_ONCE

    @property
    def is_missing(self) -> bool:
        """A gateway's 404 says that the endpoint is wrong, not that the thing is absent."""
        return self.status == 404 and self.code.startswith("RF.")


class RfsNoAnswerError(RfsError):
    """RFS may have acted on the request."""
