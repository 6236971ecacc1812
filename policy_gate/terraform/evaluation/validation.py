"""Evaluation with every name unknown, as in `tofu validate`.

What fails even so fails for any values. It is how a block with no sure instance is checked.
"""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.scope import Scope
from policy_gate.terraform.evaluation.conditions import failure
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.loading.declarations import (
    Aside,
    Declaration,
    Local,
    ModuleConfig,
    Output,
    Variable,
)
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.variables import received
from policy_gate.values.marks import Cause
from policy_gate.values.value import OpenObject, Unknown, Value

_ANYTHING = Unknown(frozenset({Cause("instance", "any value")}))


def _variables(values: dict[str, Value]) -> dict[str, Value]:
    return {"var": OpenObject(values, lambda _: _ANYTHING, _ANYTHING.causes)}


class Validator:
    def __init__(self, functions: Functions, content: ContentEvaluator) -> None:
        self.call = functions.call
        self._content = content
        self._scopes: dict[ModuleConfig, Scope] = {}
        self._done: set[Declaration] = set()

    def lookup(self, name: str) -> Value:
        return _ANYTHING

    def scope(self, node: ModuleNode) -> Scope:
        """Only the types of the module's variables are known in it."""
        if node.config not in self._scopes:
            typed: dict[str, Value] = {
                item.name: Unknown(_ANYTHING.causes, item.constraint.type)
                for item in node.config.declarations.values()
                if isinstance(item, Variable) and item.constraint
            }
            self._scopes[node.config] = Scope(self, _variables(typed))
        return self._scopes[node.config]

    def validate(self, node: ModuleNode, declaration: Declaration) -> None:
        if isinstance(declaration, Variable):
            self._argument(node, declaration)
        elif declaration not in self._done and not isinstance(declaration, Aside):
            self._done.add(declaration)
            if isinstance(declaration, Local | Output):
                attribute = declaration.attribute if isinstance(declaration, Local) else declaration.value
                if attribute:
                    self._content.value(attribute.value, self.scope(node))
            else:
                self._content.values(declaration.content, self.scope(node))

    def _argument(self, node: ModuleNode, variable: Variable) -> None:
        argument = node.call.content.attributes.get(variable.name) if node.call else None
        if argument is None or node.parent is None:
            return
        try:
            value = received(variable, self._content.value(argument.value, self.scope(node.parent)))
        except TemplateError as error:
            self._content.report(error, argument.span)
            return
        scope = Scope(self, _variables({variable.name: value}))
        for condition in variable.conditions:
            if found := failure(condition, f"{node.prefix}var.{variable.name}", scope, self._content):
                self._content.report(found, condition.test.span)
