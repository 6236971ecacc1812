"""Evaluation with every variable and resource unknown, as in `tofu validate`.

What fails even so fails for any values. It is how a block with no sure instance is checked.
"""

from contextlib import suppress

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Lazy, Scope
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
from policy_gate.terraform.loading.early import fixed_names
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.variables import received
from policy_gate.values.marks import Cause
from policy_gate.values.value import OpenObject, Unknown, Value

_ANYTHING = Unknown(frozenset({Cause("instance", "any value")}))
_LONGEST_CHAIN = 8  # of locals that use locals; further ones are unknown


def _variables(values: dict[str, Value]) -> dict[str, Value]:
    return {"var": OpenObject(values, lambda _: _ANYTHING, _ANYTHING.causes)}


class _Locals(Lazy):
    """A context whose locals are worked out when they are first used. It is also `local` itself."""

    def __init__(self, validator: "Validator", config: ModuleConfig, names: dict[str, Value]) -> None:
        self.call = validator.call
        self._config = config
        self._scope = Scope(self, names)
        self._values: dict[str, Value] = {}
        self._depth = 0

    def lookup(self, name: str) -> Value | Lazy:
        return self if name == "local" else _ANYTHING

    def step(self, key: str | int) -> Value:
        name = str(key)
        local = self._config.declarations.get(("local", name))
        if name not in self._values and isinstance(local, Local) and self._depth < _LONGEST_CHAIN:
            self._values[name] = _ANYTHING  # in a cycle, or if it fails: both are reported elsewhere
            self._depth += 1
            with suppress(GateError):
                self._values[name] = evaluate(local.attribute.value, self._scope)
            self._depth -= 1
        return self._values.get(name, _ANYTHING)

    def force(self) -> Value:
        return _ANYTHING


class Validator:
    def __init__(self, functions: Functions, content: ContentEvaluator, workspace: Value) -> None:
        self.call = functions.call
        self._content = content
        self._workspace = workspace
        self._scopes: dict[ModuleNode, Scope] = {}
        self._done: set[Declaration] = set()

    def lookup(self, name: str) -> Value:
        return _ANYTHING

    def scope(self, node: ModuleNode) -> Scope:
        """It knows the types of the module's variables, and what its locals are for any values of those."""
        if node not in self._scopes:
            typed: dict[str, Value] = {
                item.name: Unknown(_ANYTHING.causes, item.constraint.type)
                for item in node.config.declarations.values()
                if isinstance(item, Variable) and item.constraint
            }
            names = {**_variables(typed), **fixed_names(node, self._workspace)}
            self._scopes[node] = Scope(_Locals(self, node.config, names), names)
        return self._scopes[node]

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
