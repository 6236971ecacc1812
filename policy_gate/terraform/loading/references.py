"""What each declaration refers to, found without evaluating anything."""

from collections.abc import Iterable
from typing import NamedTuple

from policy_gate.errors import did_you_mean
from policy_gate.hcl.syntax import Attribute, Expression, For, GetAttribute, Index, Literal, Name
from policy_gate.hcl.walk import operands, walk
from policy_gate.limits import check_deadline
from policy_gate.terraform.loading.declarations import (
    Aside,
    Condition,
    Content,
    Key,
    Local,
    ModuleCall,
    ModuleConfig,
    Output,
    Provider,
    Resource,
    Variable,
    spell,
)
from policy_gate.terraform.problems import Problems

FIXED_ATTRIBUTES = {
    "path": ("module", "root", "cwd"),
    "terraform": ("workspace", "applying"),
    "tofu": ("workspace", "applying"),
    "count": ("index",),
    "each": ("key", "value"),
}
_NAMES_AFTER = {"var": 1, "local": 1, "module": 1, "data": 2, "ephemeral": 2, "resource": 2}
_ONLY_WITH = {
    "count": "in a block that has count",
    "each": "in a block that has for_each",
    "self": "in a provisioner, connection or postcondition",
}
_DATA_ATTRIBUTES = ("id", "input", "output", "triggers_replace")
_NOTHING: frozenset[str] = frozenset()
_HINTED = 20  # each hint searches all names


class Use(NamedTuple):
    """A reference to a declaration, or to one output of a module call."""

    key: Key
    output: str | None = None


def argument_key(call: str, name: str) -> Key:
    return ("argument", f"{call}.{name}")


def find_uses(config: ModuleConfig, problems: Problems) -> dict[Key, list[Use]]:
    """What each declaration and module argument needs first. Refuses every reference that cannot work."""
    finder = _Finder(config, problems)
    for key, declaration in config.declarations.items():
        check_deadline()
        finder.start(key)
        match declaration:
            case Resource():
                finder.add_resource(key, declaration)
            case Local():
                finder.add(declaration.attribute.value)
            case Variable():
                finder.add_conditions(key, declaration.conditions)
            case Output():
                finder.add_all([declaration.value.value] if declaration.value else [])
                finder.add_all(declaration.depends_on)
                finder.add_conditions(key, declaration.conditions)
            case Provider():
                finder.add_content(declaration.content, finder.add_repetition(declaration.repetition))
            case Aside():
                finder.add_all(declaration.expressions, finder.add_repetition(declaration.repetition))
                finder.add_conditions(key, declaration.conditions)
            case ModuleCall():
                finder.add_call(declaration)
    return {key: list(uses) for key, uses in finder.uses.items()}


def _output(call: ModuleCall, steps: list[str | None]) -> str | None:
    """The one output that a traversal reads, if that is plain to see."""
    is_repeated = call.repetition is not None and call.repetition.name != "enabled"
    return steps[is_repeated] if len(steps) > is_repeated else None


def _misuse(resource: Resource, steps: list[str | None]) -> str | None:
    """What is wrong with a traversal whatever the values, so that not even `try` excuses it."""
    repetition = resource.repetition.name if resource.repetition else "enabled"
    if steps and repetition == "enabled" and steps[0] is None:
        return "has no count or for_each, so it takes no key"
    if steps and repetition != "enabled" and steps[0] is not None:
        key = "0" if repetition == "count" else '"KEY"'
        return f"has {repetition}, so choose an instance first, as in [{key}].{steps[0]}"
    name = next(iter(steps[repetition != "enabled" :]), None)
    if (
        name
        and resource.type == "terraform_data"
        and name not in (*_DATA_ATTRIBUTES, *resource.content.blocks)
    ):
        return f'has no attribute "{name}"'
    return None


def _mentions(expression: Expression, variable: str) -> bool:
    return any(
        type(node) is GetAttribute and node.name == variable and type(node.target) is Name
        for node in walk(expression)
    )


class _Finder:
    def __init__(self, config: ModuleConfig, problems: Problems) -> None:
        self.uses: dict[Key, dict[Use, None]] = {}
        self._config = config
        self._problems = problems
        self._current: dict[Use, None] = {}
        self._key: Key | None = None
        self._traversals = 0
        self._meta = _NOTHING  # which of count, each and self the current block has

    def start(self, key: Key) -> None:
        self._key = key
        self._current = self.uses[key] = {}

    def add_resource(self, key: Key, resource: Resource) -> None:
        meta = self.add_repetition(resource.repetition)
        self.add_content(resource.content, meta)
        self.add_all(resource.depends_on, meta)
        self.add_all([resource.provider.key] if resource.provider.key else [], meta)
        self.add_conditions(key, resource.conditions, meta)
        if resource.provisioners:
            had_itself = Use(key) in self._current
            for content in resource.provisioners:
                self.add_content(content, meta | {"self"})
            if not had_itself:
                self._current.pop(Use(key), None)

    def add_call(self, call: ModuleCall) -> None:
        meta = self.add_repetition(call.repetition)
        self.add_all(call.depends_on, meta)
        self.add_all((choice.key for choice in call.providers.values() if choice.key), meta)
        for name, attribute in call.content.attributes.items():
            self.start(argument_key(call.name, name))
            self.add(attribute.value, meta)

    def add_repetition(self, repetition: Attribute | None) -> frozenset[str]:
        if repetition is None:
            return _NOTHING
        self.add(repetition.value)
        return frozenset({"count": ["count"], "for_each": ["each"]}.get(repetition.name, []))

    def add_conditions(self, key: Key, conditions: list[Condition], meta: frozenset[str] = _NOTHING) -> None:
        for condition in conditions:
            had_itself = Use(key) in self._current
            names = meta | {"self"} if condition.kind == "postcondition" else meta
            before = self._traversals
            self.add(condition.test, names)
            if condition.kind != "validation" and self._traversals == before:
                self._problems.refuse("A condition must refer to something", condition.test.span)
            self.add(condition.message, names)
            if condition.kind == "validation" and not _mentions(condition.test, key[1]):
                self._problems.refuse(f"A validation must refer to {spell(key)}", condition.test.span)
            if condition.kind == "validation" and not had_itself:
                self._current.pop(Use(key), None)

    def add_content(self, content: Content, meta: frozenset[str], bound: frozenset[str] = _NOTHING) -> None:
        for attribute in content.attributes.values():
            self.add(attribute.value, meta, bound)
        for blocks in content.blocks.values():
            for nested in blocks:
                if nested.for_each:
                    self.add(nested.for_each.value, meta, bound)
                self.add_content(nested.content, meta, bound | {nested.iterator})

    def add_all(self, expressions: Iterable[Expression], meta: frozenset[str] = _NOTHING) -> None:
        for expression in expressions:
            self.add(expression, meta)

    def add(
        self, root: Expression, meta: frozenset[str] = _NOTHING, bound: frozenset[str] = _NOTHING
    ) -> None:
        self._meta = meta
        pending = [root]
        while pending:
            node = whole = pending.pop()
            if type(node) is Literal:
                continue
            steps: list[str | None] = []  # None is a literal key
            while type(node) is GetAttribute or (type(node) is Index and type(node.key) is Literal):
                steps.append(node.name if type(node) is GetAttribute else None)
                node = node.target
            if type(node) is Name:
                if node.name not in bound:
                    self._add_traversal(node.name, steps[::-1], whole)
            elif type(node) is For:
                pending.append(node.collection)
                inner = bound | {node.value_name, node.key_name or node.value_name}
                for part in filter(None, (node.key, node.value, node.condition)):
                    self.add(part, meta, inner)
            else:
                pending.extend(operands(node))

    def _add_traversal(self, root: str, steps: list[str | None], whole: Expression) -> None:
        self._traversals += 1
        if root in _ONLY_WITH and root not in self._meta:
            self._problems.refuse(f'"{root}" can be used only {_ONLY_WITH[root]}', whole.span)
        elif root in FIXED_ATTRIBUTES:
            if not steps or steps[0] not in FIXED_ATTRIBUTES[root]:
                choices = " or ".join(f"{root}.{name}" for name in FIXED_ATTRIBUTES[root])
                self._problems.refuse(f'"{root}" must be used as {choices}', whole.span)
        elif root != "self":
            if root not in _NAMES_AFTER:
                root, steps = "resource", [root, *steps]
            self._add_use(root, steps, whole)

    def _add_use(self, kind: str, steps: list[str | None], whole: Expression) -> None:
        length = _NAMES_AFTER[kind]
        names = [step for step in steps[:length] if step is not None]
        if len(names) < length:
            if kind == "resource" and names:
                self._problems.refuse(
                    f'"{names[0]}" means nothing here', whole.span, "Quote it if it is text."
                )
            else:
                form = "NAME" if length == 1 else "TYPE.NAME"
                self._problems.refuse(f'"{kind}" must be used as {kind}.{form}', whole.span)
            return
        key = (kind, ".".join(names))
        if declaration := self._config.declarations.get(key):
            output = _output(declaration, steps[1:]) if isinstance(declaration, ModuleCall) else None
            self._current[Use(key, output)] = None
            if isinstance(declaration, Resource) and (misuse := _misuse(declaration, steps[length:])):
                self._problems.refuse(f"{spell(key)} {misuse}", whole.span)
            if (check := self._config.scoped.get(key)) and self._key not in (check, key):
                self._problems.refuse(f"{spell(key)} can be used only in {spell(check)}", whole.span)
        elif not self._config.incomplete:
            self._problems.refuse(f"{spell(key)} is not declared", whole.span, self._hint(key))

    def _hint(self, key: Key) -> str | None:
        kind, name = key
        if kind == "resource" and ("data", name) in self._config.declarations:
            return f'Did you mean "data.{name}"?'
        if len(self._problems.errors) >= _HINTED:
            return None
        return did_you_mean(name, self._config.names(kind))
