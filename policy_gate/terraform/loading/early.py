"""OpenTofu's early evaluation: variables and locals may be used in a module's source and in a backend."""

from collections.abc import Iterator, Mapping

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Lazy, Scope
from policy_gate.hcl.syntax import Expression
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.loading.declarations import Key, Local, Variable, spell
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.variables import defaulted, received
from policy_gate.values.marks import EPHEMERAL, Cause
from policy_gate.values.types import BOOL
from policy_gate.values.value import Marked, Presence, Unknown, Value

_WORKING_FOLDER = Unknown(frozenset({Cause("function", "path.cwd")}), not_null=True, presence=Presence.SET)
_APPLYING = Marked(
    Unknown(frozenset({Cause("function", "terraform.applying")}), BOOL, True), frozenset({EPHEMERAL})
)


def fixed_names(node: ModuleNode, workspace: Value, working_folder: Value = None) -> dict[str, Value]:
    run: Value = {"workspace": workspace, "applying": _APPLYING}
    path: Value = {"module": node.path, "root": ".", "cwd": working_folder or _WORKING_FOLDER}
    return {"path": path, "terraform": run, "tofu": run}


class EarlyEvaluator:
    def __init__(self, root_values: Mapping[str, Value], functions: Functions, workspace: Value) -> None:
        self.functions = functions
        self.workspace = workspace
        self._root_values = root_values
        self._values: dict[tuple[ModuleNode, Key], Value] = {}
        self._started: set[tuple[ModuleNode, Key]] = set()

    def evaluate(self, expression: Expression, node: ModuleNode) -> Value:
        return evaluate(expression, Scope(_EarlyContext(self, node), {}))

    def named(self, node: ModuleNode, key: Key) -> Value:
        if (node, key) not in self._values and not self._started:
            for needed in _locals_behind(node, key):
                self._value(node, needed)
        return self._value(node, key)

    def _value(self, node: ModuleNode, key: Key) -> Value:
        place = (node, key)
        if place not in self._values:
            if place in self._started:
                raise TemplateError(f"Cycle: {spell(key)} depends on itself")
            self._started.add(place)
            try:
                self._values[place] = self._compute(node, key)
            finally:
                self._started.remove(place)
        return self._values[place]

    def _compute(self, node: ModuleNode, key: Key) -> Value:
        declaration = node.config.declarations.get(key)
        if isinstance(declaration, Local):
            return self.evaluate(declaration.attribute.value, node)
        if not isinstance(declaration, Variable):
            raise TemplateError(f"{spell(key)} is not declared")
        if node.parent is None or node.call is None:
            return self._root_values[declaration.name]
        if argument := node.call.content.attributes.get(declaration.name):
            return received(declaration, self.evaluate(argument.value, node.parent))
        return defaulted(declaration)


def _locals_behind(node: ModuleNode, start: Key) -> Iterator[Key]:
    """The locals that one needs, each before its users, so that a long chain does not recurse."""
    seen = {start}
    path = [(start, iter(node.uses.get(start, ()) if start[0] == "local" else ()))]
    while path:
        key = next((use.key for use in path[-1][1] if use.key[0] == "local" and use.key not in seen), None)
        if key is None:
            yield path.pop()[0]
        else:
            seen.add(key)
            path.append((key, iter(node.uses[key])))


class _EarlyContext:
    def __init__(self, evaluator: EarlyEvaluator, node: ModuleNode) -> None:
        self._evaluator = evaluator
        self._node = node

    def lookup(self, name: str) -> Value | Lazy:
        if name in ("var", "local"):
            return _EarlyNames(self._evaluator, self._node, name)
        fixed = fixed_names(self._node, self._evaluator.workspace)
        if name not in fixed:
            raise TemplateError(f'This is needed before anything is planned, so it cannot use "{name}"')
        return fixed[name]

    def call(self, name: str, arguments: list[Value]) -> Value:
        return self._evaluator.functions.call(name, arguments)


class _EarlyNames(Lazy):
    def __init__(self, evaluator: EarlyEvaluator, node: ModuleNode, kind: str) -> None:
        self._evaluator = evaluator
        self._node = node
        self._kind = kind

    def step(self, key: str | int) -> Value:
        return self._evaluator.named(self._node, (self._kind, str(key)))

    def force(self) -> Value:
        raise TemplateError(f'"{self._kind}" must be used as {self._kind}.NAME')
