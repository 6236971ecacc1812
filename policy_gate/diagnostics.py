"""Problems at a place in the user's templates or variable files."""

from typing import ClassVar

from policy_gate.errors import ErrorKind, GateError
from policy_gate.source import Span


class TemplateError(GateError):
    """Something that Terraform would refuse too. `try` and `can` catch this, and nothing else."""

    kind: ClassVar[ErrorKind] = "template"

    def __init__(self, message: str, span: Span | None = None, hint: str | None = None) -> None:
        super().__init__(message, hint)
        self.args = (message, span, hint)
        self.span: Span | None = None
        if span is not None:
            self.at(span)

    def at(self, span: Span) -> "TemplateError":
        """Give the error a place, unless a closer caller already has."""
        if self.span is None:
            self.span, self.file, self.line = span, span.file.path, span.line
        return self
