"""Random expressions, mostly well typed, over known, unknown and sensitive values."""

import random
import re

# In a form, <kind> is a smaller expression of that kind, and <?> one of any kind.
LEAVES = {
    "string": [
        *('""', '"a"', '"b"', '"Ab-c"', '"1"', '"10"', '"2.50"', '"true"', '"a,b"', '"华为"', '"e\\u0301"'),
        *('"a\\"b"', '" x\\n"', "terraform_data.x.id", '"p-${terraform_data.x.id}"', 'sensitive("s")'),
        "tostring(null)",
    ],
    "number": [
        *("0", "1", "1", "2", "2", "3", "10", "(-1)", "0.1", "0.3", "2.5", "1e3", "1e-7", "1e21"),
        *("9007199254740993", "sensitive(1)", "tonumber(terraform_data.x.id)", "tonumber(null)"),
    ],
    "bool": [
        *("true", "false", "true", "false", "true", "false", "sensitive(true)", "tobool(null)"),
        '(terraform_data.x.id == "a")',
    ],
    "sequence": [
        *("[]", '["a", "b"]', "[1, 2, 10]", '[1, "a", true]', 'tolist(["b", "a"])', "toset([2, 10, 2])"),
        *("tolist([])", 'toset(["b", "a"])', '[{ a = 1 }, { a = "x" }]', "[[1], [10, 2], []]"),
        *('split(",", terraform_data.x.id)', 'sensitive(["s"])', "(true ? null : tolist([1]))"),
    ],
    "mapping": [
        *("{}", "{ a = 1 }", '{ a = "x", b = 2 }', "{ b = [1], a = [] }", 'tomap({ a = "x", b = "y" })'),
        *("{ a = { a = true } }", "tomap({})", "{ a = null }", "sensitive({ a = 1 })"),
    ],
    "odd": ["null", "null", "try(terraform_data.x.id)", "terraform_data.x.output", "[][0]"],
}

LANGUAGE = {
    "string": [
        *('"${<string>}-${<number>}"', '"a${<?>}"', '"${<?>}"', "tostring(<number>)", "jsonencode(<?>)"),
        '"%{ if <bool> }y${<string>}%{ else }n%{ endif }"',
        '"%{ for k, v in <sequence> ~} ${k}=${v}, %{~ endfor }"',
        '"%{ for k, v in <mapping> }${k}%{ if <bool> }!%{ endif }%{ endfor }"',
    ],
    "number": [
        *(f"(<number> {symbol} <number>)" for symbol in "+-*/%"),
        *("(-<number>)", "(<string> + <number>)", "length(<sequence>)", "tonumber(<string>)"),
    ],
    "bool": [
        *(f"(<number> {symbol} <number>)" for symbol in ("<", "<=", ">", ">=", "==")),
        *(f"(<{kind}> == <{kind}>)" for kind in ("string", "sequence", "mapping")),
        *("(<bool> && <bool>)", "(<bool> || <bool>)", "(!<bool>)", "(<?> != <?>)", "(<?> == null)"),
        *("can(<?>)", "issensitive(<?>)", "(<bool> && <?>)", "(<?> || <bool>)"),
    ],
    "sequence": [
        *("[<?>]", "[<?>, <?>]", "[<string>, <number>]", "[<mapping>, <mapping>]"),
        *("[<sequence>, <sequence>]", "tolist(<sequence>)", "toset(<sequence>)", "(<?>)[*]"),
        *(
            "tolist([<mapping>, <mapping>])",
            "toset([<sequence>, <sequence>])",
            "toset([<mapping>, <mapping>])",
        ),
        *("(<sequence>)[*].a", "(<sequence>).*.a", "(<sequence>)[*][0]", "(<sequence>)[*].a[*]"),
        *("[for v in <sequence> : v if <bool>]", "[for k, v in <mapping> : [k, v, <?>]]"),
        "[for k, v in <sequence> : k if v != <?>]",
    ],
    "mapping": [
        *("{ a = <?> }", "{ a = <?>, b = <?> }", "{ (<string>) = <?>, a = 1 }", "tomap(<mapping>)"),
        *("tomap({ a = <sequence>, b = <sequence> })", "tomap({ a = <mapping>, b = <mapping> })"),
        *("{ for k, v in <mapping> : k => v if <bool> }", "{ for k, v in <sequence> : v => k }"),
        "{ for v in <sequence> : <string> => v... }",
    ],
}

FUNCTIONS = {
    "string": [
        *("upper(<string>)", "trimspace(<string>)", "join(<string>, <sequence>)", "base64encode(<string>)"),
        *('format("%s/%v", <string>, <?>)', 'format("x-%05.1f", <number>)', 'format("%d", <number>)'),
        *("substr(<string>, <number>, <number>)", "replace(<string>, <string>, <string>)", "md5(<string>)"),
        *("coalesce(<string>, <?>)", "yamlencode(<?>)", 'format("%v%v", <sequence>...)'),
    ],
    "number": [
        *("abs(<number>)", "ceil(<number>)", "floor(<number>)", "max(<number>, <number>)", "length(<?>)"),
        *("min(<sequence>...)", "sum(<sequence>)", "index(<sequence>, <?>)", "signum(<number>)"),
    ],
    "bool": [
        *("contains(<sequence>, <?>)", "alltrue([<bool>, <bool>])", "anytrue([<bool>, <bool>])"),
        *('startswith(<string>, "p")', "strcontains(<string>, <string>)", "tobool(<string>)"),
    ],
    "sequence": [
        *("concat(<sequence>, <sequence>)", "flatten(<sequence>)", "distinct(<sequence>)", "keys(<mapping>)"),
        *("values(<mapping>)", "compact(<sequence>)", "reverse(<sequence>)", "sort(<sequence>)"),
        *("slice(<sequence>, 0, <number>)", "setunion(<sequence>, <sequence>)", "chunklist(<sequence>, 2)"),
        *("setproduct(<sequence>, <sequence>)", "setsubtract(<sequence>, <sequence>)"),
        *("coalescelist(<sequence>, <sequence>)", 'formatlist("%v", <sequence>)', 'split(",", <string>)'),
    ],
    "mapping": ["merge(<mapping>, <mapping>)", "merge(<sequence>...)", "zipmap(<sequence>, <sequence>)"],
}

# These give whatever kind <same> is asked to be.
ANY_KIND = [
    *(["(<bool> ? <same> : <same>)"] * 4),
    *("(<bool> ? <same> : <?>)", "(<bool> ? null : <same>)", "try(<same>, <same>)", "sensitive(<same>)"),
    *("[<same>, <same>][<number>]", "{ a = <same> }[<string>]", "{ a = <same> }.a"),
    *("(<sequence>)[<number>]", "(<mapping>).a", "(<mapping>)[<string>]"),
]
ANY_KIND_FUNCTIONS = [
    *("lookup(<mapping>, <string>, <same>)", "element([<same>, <same>], <number>)", "one([<same>])"),
    *("coalesce(<same>, <same>)", "nonsensitive(<same>)", "jsondecode(jsonencode(<same>))"),
]

KINDS = list(LANGUAGE)
_HOLE = re.compile(r"<(\w+|\?)>")


def expressions(seed, count):
    chance = random.Random(seed)
    return [_expression(chance, chance.choice(KINDS), chance.randint(1, 3)) for _ in range(count)]


def _expression(chance, kind, depth):
    if kind == "?" or chance.random() < 0.03:
        kind = chance.choice([*KINDS, "odd"])
    if kind == "odd" or depth == 0:
        return chance.choice(LEAVES[kind])
    (forms,) = chance.choices([LANGUAGE[kind], ANY_KIND, FUNCTIONS[kind], ANY_KIND_FUNCTIONS], [10, 5, 4, 1])

    def fill(hole):
        return _expression(
            chance,
            kind if hole[1] == "same" else hole[1],
            chance.randint(depth // 2, depth) - 1 if depth > 1 else 0,
        )

    return _HOLE.sub(fill, chance.choice(forms))
