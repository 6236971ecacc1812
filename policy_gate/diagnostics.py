"""Problems at a place in the user's templates or variable files."""

from typing import ClassVar

from policy_gate.errors import AnyError, ErrorKind, GateError
from policy_gate.source import Span


class TemplateError(GateError):
    """Something that Terraform would refuse too. `try` and `can` catch this, and nothing else."""

    kind: ClassVar[ErrorKind] = "template"

    def __init__(self, message: str, span: Span | None = None, hint: str | None = None) -> None:
        super().__init__(message, hint, span and span.file.path, span and span.line)
        self.span = span


class ParseError(TemplateError):
    """The text does not parse, so nothing says which of it is secret. Reports show only the line's shape."""


class FailedConditionError(TemplateError):
    """A validation, precondition or postcondition is false."""


def located(error: AnyError, span: Span) -> AnyError:
    """The error with a place, unless a closer caller has already given it one."""
    if error.line is not None:
        return error
    return error.replaced(file=span.file.path, line=span.line, span=span)
