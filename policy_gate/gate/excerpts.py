"""Places in the source as reports show them, with every secret hidden."""

import re
from bisect import bisect_right

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError
from policy_gate.model.result import Location, Problem, Snippet
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import MASK, Masker
from policy_gate.source import SourceFile, Span

_CONTEXT = 80  # characters kept on each side of a value in a long line, and twice that of the value
_INSTANCE_KEY = re.compile(r'\["(?:[^"\\]|\\.)*"\]')


class Excerpts:
    def __init__(self, masker: Masker, snapshot: Snapshot, stack_name: str) -> None:
        self._masker, self._stack_name = masker, stack_name
        self._secrets: dict[SourceFile, list[tuple[int, int]]] = {}
        self._archive = snapshot.shown_under if snapshot.kind == "zip" else None

    def location(self, span: Span) -> Location:
        (line, column), (end_line, end_column) = span.file.position(span.start), span.file.position(span.end)
        return Location(
            file=span.file.path,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            archive=self._archive if span.file.path.startswith(f"{self._archive}/") else None,
        )

    def snippet(self, span: Span) -> Snippet:
        """The span's first line. It is masked before it is shortened, so that no secret is cut in two."""
        file, line = span.file, span.file.line_span(span.line)
        start, end = min(span.start, line.end), min(span.end, line.end)
        for secret_start, secret_end in self._secrets_in(file, line.start, line.end):
            start = secret_start if secret_start < start < secret_end else start
            end = secret_end if secret_start < end < secret_end else end
        before = self._masked(file, line.start, start)
        inside = self._masked(file, start, end)
        after = self._masked(file, end, line.end)
        if len(before) > _CONTEXT:
            before = "..." + before[-_CONTEXT:]
        if len(inside) > 2 * _CONTEXT:
            inside, after = inside[: 2 * _CONTEXT], "..."
        if len(after) > _CONTEXT:
            after = after[:_CONTEXT] + "..."
        return Snippet(text=before + inside + after, underline=(len(before), len(before) + len(inside)))

    def address(self, text: str) -> str:
        """Text that holds addresses. Only an instance's key can be a secret: names are written out."""
        return _INSTANCE_KEY.sub(lambda key: self._masker.mask(key[0]), text)

    def problem(self, error: GateError) -> Problem:
        mask = self._masker.mask
        shown: dict[str, object] = {"message": mask(error.message), "hint": error.hint and mask(error.hint)}
        if isinstance(error, TemplateError) and error.span is not None:
            shown |= {"location": self.location(error.span), "snippet": self.snippet(error.span)}
        return Problem.from_error(error, self._stack_name).model_copy(update=shown)

    def _masked(self, file: SourceFile, start: int, end: int) -> str:
        pieces = []
        for secret_start, secret_end in self._secrets_in(file, start, end):
            pieces += [file.text[start:secret_start], MASK]
            start = secret_end
        return self._masker.mask("".join(pieces) + file.text[start:end])

    def _secrets_in(self, file: SourceFile, start: int, end: int) -> list[tuple[int, int]]:
        """The secret stretches between two offsets, cut to fit."""
        if file not in self._secrets:
            self._secrets[file] = _merged(self._masker.secret_spans(file))
        stretches = self._secrets[file]
        first = bisect_right(stretches, start, key=lambda stretch: stretch[1])
        last = bisect_right(stretches, end - 1, key=lambda stretch: stretch[0])
        return [(max(start, low), min(end, high)) for low, high in stretches[first:last] if start < end]


def _merged(spans: list[Span]) -> list[tuple[int, int]]:
    stretches: list[tuple[int, int]] = []
    for start, end in sorted((span.start, span.end) for span in spans):
        if stretches and start <= stretches[-1][1]:
            stretches[-1] = (stretches[-1][0], max(end, stretches[-1][1]))
        else:
            stretches.append((start, end))
    return stretches
