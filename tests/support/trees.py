"""Syntax trees as text, for comparing, and HCL sources made at random."""

import dataclasses
import json
import re
from fractions import Fraction

from policy_gate.hcl import syntax


def show(node):
    """The tree in prefix form, without positions."""
    match node:
        case syntax.Literal(value=value):
            return str(float(value)) if isinstance(value, Fraction) else json.dumps(value, ensure_ascii=False)
        case syntax.Name():
            return node.name
        case syntax.SplatItem():
            return "@"
        case syntax.Body():
            return "{" + "; ".join(map(show, [*node.attributes.values(), *node.blocks])) + "}"
        case syntax.Attribute():
            return f"{node.name} = {show(node.value)}"
        case syntax.Block():
            return " ".join([node.type, *map(json.dumps, node.labels), show(node.body)])
        case syntax.Node():
            fields = [getattr(node, field.name) for field in dataclasses.fields(node)[3:]]
            return "(" + " ".join([type(node).__name__, *map(show, fields)]) + ")"
        case list() | tuple():
            return "[" + " ".join(map(show, node)) + "]"
    return str(node)


def with_positions(node):
    """Everything in a tree but its file, as plain data."""
    if isinstance(node, syntax.Node):
        fields = dataclasses.fields(node)[1:]
        return type(node).__name__, *(with_positions(getattr(node, field.name)) for field in fields)
    if isinstance(node, dict):
        return with_positions(list(node.items()))
    return [with_positions(part) for part in node] if isinstance(node, list | tuple) else repr(node)


_FORMS = {
    "B": ["", "A", "AB", "AB", "K\nB", "\nB", "# note\nB"],
    "A": ["N = E\n", "N = E\n", "N=E // note\n", "  N = E\r\n"],
    "K": ["N L{\nB}", "N L{\nB}", "N L{}", "N L{ N = E }", "N L{ # note\nB  }"],
    "L": ["", "", '"t" ', '"t" "n" ', 'N "a b" "\\n" '],
    "N": ["a", "b", "c", "d", "e", "f", "g-h", "_i", "名", "for", "in", "if", "true", "null"],
    "R": ["a", "a.b", "a.b.c", "1", "10", "1.5", "2e3", '""', '"s"', '"5%"', "true", "null", "N"],
    "E": [
        *("R", "R", "R", "R", "(E)", "(\nE\n)", "-E", "!E", "E O E", "E ? E : E", "EP", "EP"),
        *(
            "[]",
            "[E]",
            "[E, E]",
            "[\nE,\nE,\n]",
            "{}",
            "{ N = E }",
            "{ N = E, E : E }",
            "{\nN = E\nN = E,\n}",
        ),
        *(
            "f()",
            "f(E)",
            "f(E, E)",
            "f(E...)",
            "p::q::r(E)",
            '"T"',
            '"T"',
            "(<<Z\nT\nZ\n)",
            "(<<-Z\n T\n Z\n)",
        ),
        *("[for N in E : E]", "[for N, N in E : E if E]", "{for N in E :\nE => E... if E}"),
    ],
    "O": ["+", "-", "*", "/", "%", "==", "!=", "<", "<=", ">", ">=", "&&", "||"],
    "P": [".N", ".N", ".0", "[E]", "[*]", ".*"],
    "T": [
        *("", "x", "x T", "${a.b}T", "${E}T", "${~ E ~}T", "$${T", "%%{T", "$T", "\\nT"),
        *("%{ if E }T%{ endif }", "%{if E~}T%{~else}T%{endif}", "%{ for N, N in E }T%{ endfor }"),
    ],
}
_NOISE = [
    *"(){}[]\"'\\$%~.,:;=?!*-+<>&|#@ \t\n\r\xa0é0",
    *(
        "\n",
        "\n",
        " ",
        "\r\n",
        "/* c */",
        "/*\n*/",
        "//",
        "/*",
        "::",
        "...",
        "=>",
        "${",
        "%{",
        "<<",
        "for ",
        " if ",
    ),
]


def random_source(random, symbol="B", depth=6):
    """Text that is nearly always a valid body. Past its depth, each symbol takes its first form."""
    form = (
        random.choice(_FORMS[symbol][2:] if depth == 6 else _FORMS[symbol])
        if depth > 0
        else _FORMS[symbol][0]
    )
    return re.sub("[BAKLNREOPT]", lambda inner: random_source(random, inner[0], depth - 1), form)


def damaged(random, text):
    """The text with one character lost, or something put in."""
    at = random.randrange(len(text) + 1)
    return text[:at] + random.choice([*_NOISE, *[""] * 10]) + text[at + (random.random() < 0.4) :]
