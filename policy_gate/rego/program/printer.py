"""Resolved rules as Rego v1 text, so that any number of modules can be loaded as one.

All documents move under one name, `ROOT`, and each rule's head spells out its whole path.
"""

import json
import re
from collections.abc import Callable, Iterable

from policy_gate.rego.tree import Module, Node, operator_name, root_of

ROOT = "__gate"
_HELPERS = f"{ROOT}_helpers"

_KEYWORDS = frozenset(
    {"as", "contains", "default", "else", "every", "false", "if", "import", "in", "not", "null"}
    | {"package", "some", "true", "with", "and", "or"}
)
_NAME = re.compile(r"[A-Za-z_][A-Za-z_0-9]*")
_INFIX = {
    "assign": ":=",
    "eq": "=",
    "equal": "==",
    "neq": "!=",
    "lt": "<",
    "lte": "<=",
    "gt": ">",
    "gte": ">=",
    "plus": "+",
    "minus": "-",
    "mul": "*",
    "div": "/",
    "rem": "%",
    "and": "&",
    "internal.member_2": "in",
}

# What Rego v1 has dropped, and `print`, which would write to the log of a shared OPA.
_HELPER_DEFINITIONS = {
    "any": "(items) := count([1 | some item in items; item == true]) > 0",
    "all": "(items) := count([1 | some item in items; item != true]) == 0",
    "cast_array": '(x) := [item | some item in x] if type_name(x) in {"array", "set"}',
    "cast_set": '(x) := {item | some item in x} if type_name(x) in {"array", "set"}',
    "cast_boolean": "(x) := x if is_boolean(x)",
    "cast_null": "(x) := x if is_null(x)",
    "cast_object": "(x) := x if is_object(x)",
    "cast_string": "(x) := x if is_string(x)",
    "show": '(values) := "<undefined>" if { values == [] } '
    'else := concat(", ", [sprintf("%v", [value]) | some value in values])',
}
_REPLACEMENTS = {
    **{name: f"{_HELPERS}.{name}" for name in _HELPER_DEFINITIONS if name != "show"},
    "re_match": "regex.match",
    "net.cidr_overlap": "net.cidr_contains",
    "set_diff": "minus",
}
PRINT_PREFIX = "print: "


def helpers_for(text: str) -> list[str]:
    """The definitions that printed rules rely on, one a line."""
    used = set(re.findall(rf"{_HELPERS}\.(\w+)", text))
    return [f"{_HELPERS}.{name}{rest}" for name, rest in _HELPER_DEFINITIONS.items() if name in used]


def path_text(path: Iterable[str]) -> str:
    return ROOT + "".join(map(_key, path))


def print_rule(module: Module, rule: Node) -> tuple[str, list[int]]:
    """The text of a rule, and for each of its lines the line of the user's file that it came from."""
    first, *pieces = _rule(module, rule).split("\0")
    return "\n".join([first, *pieces[1::2]]), [rule["row"], *map(int, pieces[::2])]


def _line(node: Node) -> str:
    """A line break that carries the row of what follows."""
    return f"\0{node['row']}\0" if "row" in node else ""


def _rule(module: Module, rule: Node) -> str:
    head = rule["head"]
    first, *steps = head["ref"]
    text = path_text((*module.package, first["value"])) + "".join(map(_step, steps))
    if head.get("args"):
        text += f"({_items(head['args'])})"
    text += f" := {_item(head['value'])}" if "value" in head else f" contains {_item(head['key'])}"
    if rule.get("default"):
        return f"default {text}"
    text += f" if {{{_body(rule['body'])}}}"
    while rule := rule.get("else", {}):
        text += f" else := {_item(rule['head']['value'])} if {{{_body(rule['body'])}}}"
    return text


def _body(body: list[Node]) -> str:
    return "; ".join(_line(expression) + _expression(expression) for expression in body)


def _expression(expression: Node) -> str:
    terms = expression["terms"]
    if isinstance(terms, list):
        text = _infix(terms) or _prefix(terms)
    elif "symbols" in terms:
        text = "some " + ", ".join(map(_symbol, terms["symbols"]))
    elif "domain" in terms:
        bound = ", ".join(_term(term) for term in (terms["key"], terms["value"]) if term)
        text = f"every {bound} in {_term(terms['domain'])} {{{_body(terms['body'])}}}"
    elif terms["type"] == "not":  # importing `future.keywords.not` would change every other `not`
        text = f"[] == [true | {_body(terms['body'])}]"
    else:
        text = _term(terms)
    for modifier in expression.get("with", ()):
        text += f" with {_replaceable(modifier['target'])} as {_replaceable(modifier['value'])}"
    return f"not {text}" if expression.get("negated") else text


def _symbol(symbol: Node) -> str:
    return (symbol["type"] == "call" and _infix(symbol["value"])) or _term(symbol)


def _replaceable(term: Node) -> str:
    """One side of `with`, which may name a built-in."""
    if term["type"] == "var" and term["value"] == "contains":
        return "contains"
    return _term(term)


def _infix(call: list[Node]) -> str | None:
    name, arguments = operator_name(call[0]), call[1:]
    if name in _INFIX and len(arguments) == 2:
        return f"{_term(arguments[0])} {_INFIX[name]} {_term(arguments[1])}"
    if name == "or" and len(arguments) == 2:  # bare, it could be taken for a comprehension
        return f"({_term(arguments[0])} | {_term(arguments[1])})"
    if name == "internal.member_3" and len(arguments) == 3:
        return f"{_term(arguments[0])}, {_term(arguments[1])} in {_term(arguments[2])}"
    return None


def _prefix(call: list[Node]) -> str:
    operator, *arguments = call
    name = operator_name(operator)
    if name == "print":
        shown = ", ".join(f"{_HELPERS}.show([{ROOT}_v | {ROOT}_v := {_term(term)}])" for term in arguments)
        return f'trace(concat("", ["{PRINT_PREFIX}", concat(" ", [{shown}])]))'
    if name in _KEYWORDS or name in _REPLACEMENTS:
        return f"{_REPLACEMENTS.get(name, name)}({_items(arguments)})"
    return f"{_term(operator)}({_items(arguments)})"


def _term(term: Node) -> str:
    return _TERMS[term["type"]](term["value"])


def _item(term: Node) -> str:
    return _line(term) + _term(term)


def _items(terms: list[Node]) -> str:
    return ", ".join(map(_item, terms))


def _variable(name: str) -> str:
    if name.startswith("$"):
        return "_"
    return f"_{name}_" if name in _KEYWORDS or name.startswith(ROOT) else name


def _reference(steps: list[Node]) -> str:
    first = steps[0]
    if first["type"] == "call":
        start = _prefix(first["value"])
    else:
        start = ROOT if root_of({"value": steps}) == "data" else _term(first)
    return start + "".join(map(_step, steps[1:]))


def _step(term: Node) -> str:
    return _key(term["value"]) if term["type"] == "string" else f"[{_term(term)}]"


def _key(key: str) -> str:
    return f".{key}" if _NAME.fullmatch(key) and key not in _KEYWORDS else f"[{json.dumps(key)}]"


def _call(call: list[Node]) -> str:
    infix = _infix(call)
    return f"({infix})" if infix else _prefix(call)


def _template(template: Node) -> str:
    parts = []
    for part in template["parts"] or ():
        if part.get("type") == "string":
            parts.append(json.dumps(part["value"])[1:-1].replace("{", "\\{"))
        else:
            code = _expression(part) if "terms" in part else _term(part)
            parts.append("{" + re.sub("\0\\d+\0", "", code) + "}")
    return f'$"{"".join(parts)}"'


_TERMS: dict[str, Callable[..., str]] = {
    "null": lambda _: "null",
    "boolean": json.dumps,
    "number": lambda number: getattr(number, "text", None) or str(number),
    "string": json.dumps,
    "templatestring": _template,
    "var": _variable,
    "ref": _reference,
    "call": _call,
    "array": lambda items: f"[{_items(items)}]",
    "set": lambda items: f"{{{_items(items)}}}" if items else "set()",
    "object": lambda pairs: "{" + ", ".join(f"{_term(key)}: {_item(value)}" for key, value in pairs) + "}",
    "arraycomprehension": lambda node: f"[{_term(node['term'])} | {_body(node['body'])}]",
    "setcomprehension": lambda node: f"{{{_term(node['term'])} | {_body(node['body'])}}}",
    "objectcomprehension": lambda node: (
        f"{{{_term(node['key'])}: {_term(node['value'])} | {_body(node['body'])}}}"
    ),
}
