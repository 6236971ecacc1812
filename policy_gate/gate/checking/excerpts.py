"""Places in the source as reports show them, with every secret hidden."""

import re
from collections.abc import Iterable, Sequence

from policy_gate.diagnostics import ParseError, TemplateError
from policy_gate.errors import GateError
from policy_gate.gate.checking.outline import unvouched
from policy_gate.model.pin import FetchedModule
from policy_gate.model.result import Location, Problem, Snippet
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import MASK, Masker
from policy_gate.source import Span
from policy_gate.terraform.secrets.search import Stretch, merged, within
from policy_gate.terraform.secrets.source import is_code

_CONTEXT = 80  # characters kept on each side of a value in a long line, and twice that of the value
_INSTANCE_KEY = re.compile(r'\["(?:[^"\\]|\\.)*"\]')
_STRING = r'"(?:[^"\\]|\\.)*+"'
_INTERPOLATION = re.compile(rf'(?<![$%])[$%]\{{(?:{_STRING}|\{{(?:{_STRING}|[^{{}}"])*+\}}|[^{{}}"])*+\}}?')


class Excerpts:
    def __init__(
        self, masker: Masker, snapshot: Snapshot, stack_name: str, modules: Sequence[FetchedModule] = ()
    ) -> None:
        own = f"{snapshot.root}/terragrunt.hcl" if modules and snapshot.is_terragrunt else snapshot.root
        self._modules, self._stack_place = modules, snapshot.shown(snapshot.file or own)
        self._masker, self._stack_name = masker, stack_name
        self._archive = snapshot.shown_under if snapshot.kind == "zip" else None

    def is_fetched(self, span: Span | None) -> bool:
        return span is not None and any(module.holds(span.file.path) for module in self._modules)

    def location(self, span: Span, enclosing: Iterable[Span] = ()) -> Location:
        """`enclosing` are the blocks and module calls around it, from the inside out."""
        called_at = None
        if self.is_fetched(span):
            own = next((each for each in enclosing if not self.is_fetched(each)), None)
            called_at = self.location(own) if own else Location(file=self._archive or self._stack_place)
        (line, column), (end_line, end_column) = span.file.position(span.start), span.file.position(span.end)
        return Location(
            file=span.file.path,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            archive=self._archive if span.file.path.startswith(f"{self._archive}/") else None,
            called_at=called_at,
        )

    def snippet(self, span: Span, *, is_parsed: bool = True) -> Snippet:
        """The span's first line. It is masked before it is shortened, so that no secret is cut in two."""
        file, line = span.file, span.file.line_span(span.line)
        # What is said of a whole file is said without parsing it.
        is_parsed = is_parsed and span.end > 0
        part = _interpolation_at(span, line) if is_parsed and not is_code(file) else line
        start, end = min(span.start, part.end), min(span.end, part.end)
        hidden = within(self._masker.secret_spans(file), part)
        if not is_parsed:
            hidden = merged([*hidden, *unvouched(line)])
        for secret_start, secret_end in hidden:
            start = secret_start if secret_start < start < secret_end else start
            end = secret_end if secret_start < end < secret_end else end
        before = "..." * (part.start > line.start) + self._masked(Span(file, part.start, start), hidden)
        inside = self._masked(Span(file, start, end), hidden)
        after = self._masked(Span(file, end, part.end), hidden) + "..." * (part.end < line.end)
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(inside) > 2 * _CONTEXT:
            inside, after = inside[: 2 * _CONTEXT], "..."
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
        return Snippet(text=before + inside + after, underline=(len(before), len(before) + len(inside)))

    def address(self, text: str) -> str:
        """Text that holds addresses. Only an instance's key can be a secret: names are written out."""
        return _INSTANCE_KEY.sub(lambda key: self._masker.mask(key[0]), text) if '["' in text else text

    def problem(self, error: GateError) -> Problem:
        mask = self._masker.mask
        masked = error.replaced(message=mask(error.message), hint=error.hint and mask(error.hint))
        problem = Problem.from_error(masked, self._stack_name)
        if not isinstance(error, TemplateError) or error.span is None:
            return problem
        snippet = self.snippet(error.span, is_parsed=not isinstance(error, ParseError))
        return problem.model_copy(update={"location": self.location(error.span), "snippet": snippet})

    def _masked(self, span: Span, hidden: list[Stretch]) -> str:
        pieces, (file, start, end) = [], span
        for secret_start, secret_end in hidden:
            if span.start <= secret_start < end:
                pieces += [file.text[start:secret_start], MASK]
                start = secret_end
        return self._masker.mask("".join(pieces) + file.text[start:end])


def _interpolation_at(span: Span, line: Span) -> Span:
    """A template that fails has no value, so nothing says whether the text around the fault is a secret."""
    found = _INTERPOLATION.finditer(line.file.text, line.start, line.end)
    return next(
        (Span(line.file, *each.span()) for each in found if each.start() <= span.start < each.end()), line
    )
