"""Evaluates the arguments and nested blocks of one instance."""

from collections.abc import Iterator
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError, located
from policy_gate.errors import GateError, LimitError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Expression
from policy_gate.limits import check_deadline
from policy_gate.source import Span
from policy_gate.terraform.evaluation.budget import Budget
from policy_gate.terraform.evaluation.expansion import iterate
from policy_gate.terraform.evaluation.narrowing import Narrower
from policy_gate.terraform.loading.declarations import Content, Nested
from policy_gate.terraform.problems import Problems, failed_at
from policy_gate.values.access import outer_type
from policy_gate.values.types import BOOL, NUMBER, STRING, describe
from policy_gate.values.value import OpenObject, Unknown, Value, is_null, unmark


class Generated(NamedTuple):
    """One nested block, or, if `unknown`, however many a dynamic block will make."""

    nested: Nested
    scope: Scope
    key: Value = None  # in a dynamic block's collection
    unknown: Unknown | None = None


class ContentEvaluator:
    """An expression that fails is reported and becomes unknown, so that the rest is still checked."""

    def __init__(
        self,
        problems: Problems,
        budget: Budget | None = None,
        narrower: Narrower | None = None,
        *,
        excused: tuple[type[GateError], ...] = (),
    ) -> None:
        self._problems = problems
        self._excused = excused  # only warnings
        self._budget = budget or Budget()
        self._narrower = narrower or Narrower()

    def report(self, error: GateError, span: Span) -> Unknown:
        if isinstance(error, LimitError):
            raise located(error, span) from None
        if not self._problems.has_refused(getattr(error, "span", None)):
            self._problems.add(error, span, warning=isinstance(error, self._excused))
        return failed_at(span)

    def value(self, expression: Expression, scope: Scope, *, exported: bool = False) -> Value:
        try:
            value = evaluate(expression, scope)
            self._budget.add_value(value, deep=exported)
            return value if exported else self._narrower.pushed_down(value)
        except GateError as error:
            return self.report(error, expression.span)

    def values(self, content: Content, scope: Scope) -> dict[str, Value]:
        """Blocks are tuples of dicts, or go by label. A dynamic block that is unknown is one item."""
        values = {
            name: self.value(attribute.value, scope, exported=True)
            for name, attribute in content.attributes.items()
        }
        for name, written in content.blocks.items():
            labels = {
                nested.block.labels[0] for nested in written if nested.block.labels and not nested.for_each
            }
            if len(labels) == len(written):
                values[name] = {
                    nested.block.labels[0]: self.values(nested.content, scope) for nested in written
                }
                continue
            blocks = list(self.generate(written, scope))
            if all(block.unknown for block in blocks):
                if blocks:
                    causes = [block.unknown.causes for block in blocks if block.unknown]
                    values[name] = Unknown(frozenset().union(*causes))
            else:
                values[name] = tuple(
                    block.unknown or self.values(block.nested.content, block.scope) for block in blocks
                )
        return values

    def generate(self, written: list[Nested], scope: Scope) -> Iterator[Generated]:
        for nested in written:
            if nested.for_each is None:
                yield Generated(nested, scope)
                continue
            collection, marks = unmark(self.value(nested.for_each.value, scope))
            found = outer_type(collection)
            if is_null(collection) or found in (STRING, NUMBER, BOOL):
                what = "null" if is_null(collection) else f"a {describe(found)}"
                error = TemplateError(f"A dynamic block's for_each must be a collection, not {what}")
                collection = self.report(error, nested.for_each.value.span)
            if type(collection) is Unknown or type(collection) is OpenObject:
                yield Generated(nested, scope, unknown=Unknown(collection.causes))
                continue
            check_deadline()
            for key, iterator in iterate(collection, marks, self._narrower):
                self._budget.add_blocks(1)
                yield Generated(nested, scope.child({nested.iterator: iterator}), key)
