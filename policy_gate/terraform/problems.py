"""What went wrong in a stack, collected so that one run shows as much as it can."""

from collections.abc import Iterator
from contextlib import contextmanager

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import GateError, LimitError
from policy_gate.hcl.syntax import Attribute
from policy_gate.source import Span
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown

# One expression can fail in other words for each of thousands of instances.
_MOST_AT_ONE_PLACE = 3


class ModuleError(TemplateError):
    """A module's code could not be read, so its resources were not checked."""

    kind = "module"


class Problems:
    def __init__(self) -> None:
        self.errors: list[GateError] = []
        self.warnings: list[GateError] = []
        self.withheld: list[Span] = []  # values that nothing declares, so that any of them may be a secret
        self.arose_in: dict[GateError, Span] = {}  # the whole expression, where it was one that failed
        self._seen: dict[tuple[bool, str | None, int | None], set[str]] = {}
        self._refused: set[Span] = set()

    def add(self, error: GateError, span: Span | None = None, *, warning: bool = False) -> None:
        if span is not None and error.file is None:
            error = located(error, span)
        own_span = error.span if isinstance(error, TemplateError) else None
        messages = self._seen.setdefault(
            (warning, error.file, own_span.start if own_span else error.line), set()
        )
        if error.message in messages or (error.line is not None and len(messages) >= _MOST_AT_ONE_PLACE):
            return
        messages.add(error.message)
        (self.warnings if warning else self.errors).append(error.with_traceback(None))
        if span is not None:
            self.arose_in[error] = span

    def refuse(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.add(TemplateError(message, span, hint))
        if span is not None:
            self._refused.add(span)

    def refuse_argument(self, message: str, attribute: Attribute, hint: str | None = None) -> None:
        """For an argument that does not belong where it stands. Its value is not shown."""
        self.refuse(message, attribute.span, hint)
        self.withheld.append(attribute.value.span)

    def has_refused(self, span: Span | None) -> bool:
        return span in self._refused

    def warn(self, message: str, span: Span | None, hint: str | None = None) -> None:
        self.add(TemplateError(message, span, hint), warning=True)

    @contextmanager
    def collecting(self, span: Span | None = None) -> Iterator[None]:
        """Record an error of the block and carry on. Only a limit ends the run."""
        try:
            yield
        except LimitError:
            raise
        except GateError as error:
            self.add(error, span)


def failed(subject: str) -> Unknown:
    """Stands for a value whose evaluation has been reported as an error."""
    return Unknown(frozenset({Cause("error", subject)}))


def failed_at(span: Span) -> Unknown:
    return failed(f"{span.file.path}:{span.line}")
