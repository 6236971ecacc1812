import pytest

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import LimitError
from policy_gate.hcl.native import comments, parse_body, parse_expression, parse_template
from policy_gate.hcl.walk import children, walk
from policy_gate.limits import Limits, enforcing
from policy_gate.source import SourceFile
from tests.support.trees import show


def body(text):
    return parse_body(SourceFile("main.tf", text))


def value(text):
    return body(f"x = {text}\n").attributes["x"].value


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("1 + 2 * 3 - 4", "(Binary - (Binary + 1 (Binary * 2 3)) 4)"),
        ("a || b && !c == d", "(Binary || a (Binary && b (Binary == (Unary ! c) d)))"),
        ("a ? b : c ? d : e", "(Conditional a b (Conditional c d e))"),
        ("- -a.b", "(Unary - (Unary - (GetAttribute a b)))"),
        ("a-1", "a-1"),
        ("a -1", "(Binary - a 1)"),
        ("(3\n# why\n\n- 1)", "(Parentheses (Binary - 3 1))"),
        (
            "[1e3, 1.e2, 0.5, 007, 12345678901234567890123]",
            "(TupleOf [1000 100 0.5 7 12345678901234567890123])",
        ),
        ("a.0.b", "(GetAttribute (Index a 0) b)"),
        ("a . /* c */ b.true", "(GetAttribute (GetAttribute a b) true)"),
        ("a.b名.c", "(GetAttribute (GetAttribute a b名) c)"),
        ("a.*.b.0[1]", "(Index (Splat a (Index (GetAttribute @ b) 0)) 1)"),
        ("a[ * ].b[*].c[0]", "(Splat a (Splat (GetAttribute @ b) (Index (GetAttribute @ c) 0)))"),
        ("a. *.b[*].c", "(Splat (Splat a (GetAttribute @ b)) (GetAttribute @ c))"),
        ("a[*].*.b[0]", "(Splat a (Index (Splat @ (GetAttribute @ b)) 0))"),
        ("(a[*].b)[0]", "(Index (Parentheses (Splat a (GetAttribute @ b))) 0)"),
        ("core::upper(a,\n)", "(Call core::upper [a] False)"),
        ("provider :: p :: f (a, b\n...)", "(Call provider::p::f [a b] True)"),
        ("true(null)", "(Call true [null] False)"),
        (
            "{ a = 1, null : 2, (c) = 3, for = 4 }",
            '(ObjectOf [["a" 1] ["null" 2] [(Parentheses c) 3] ["for" 4]])',
        ),
        ("{a = 1 + 1\n-1 = 2}", '(ObjectOf [["a" (Binary + 1 1)] [(Unary - 1) 2]])'),
        ('{ cafe\u0301 = "e\\u0301" }', '(ObjectOf [["café" "é"]])'),
        ("[for in in in : if if if]", "(For None in in None if if False)"),
        ("{\nfor k,\nv in m : k\n=> v... if c\n}", "(For k v m k v c True)"),
        ("゛ำ", "゛ำ"),
        ("a[for]", "(Index a for)"),
        (r'"\"\\\n\U0001F600"', r'"\"\\\n😀"'),
        ('"$${a %%{b $$${c $ %"', '"${a %{b $${c $ %"'),
        ('"$${${1}}"', '(Template ["${" 1 "}"])'),
        ('"${\na /* c */\n}"', "(Parentheses a)"),
        ('" ${~ a ~} "', '(Template ["" a ""])'),
        ('"%{ if a }b%{ endif }"', '(Template [(Conditional a (Template ["b"]) (Template []))])'),
        (
            '"%{for k, v in m}${v}%{endfor}"',
            "(Template [(TemplateFor (For k v m None (Template [v]) None False))])",
        ),
        ("<<E\nE", '""'),
        ("<<E\n5% \n${~a~} \n b\nE", r'(Template ["5% " a " b\n"])'),
        ('<<结束\n\\n "a"\nx 结束\n 结束 ', r'"\\n \"a\"\nx 结束\n"'),
        ("<<-_E\r\n    a\r\n\r\n      ${b}\r\n  _E\r", r'(Template ["a\r\n\r\n  " b "\r\n"])'),
        ("<<E\n${<<E\nin\nE\n}E\nE", r'(Template ["in\n" "E\n"])'),
    ],
)
def test_expressions(text, tree):
    assert show(value(text)) == tree


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        ("", "{}"),
        ("# only a comment", "{}"),
        ("\ufeffa = 1\r\nb {\r\n}", "{a = 1; b {}}"),
        ("a = <<E\nx\nE", r'{a = "x\n"}'),
        ('a = "$${"\nacl = "public"\nb = "}"', '{a = "${"; acl = "public"; b = "}"}'),
        ('r "t" n /* c */ { acl /* c */ = /* c */ 1 }', '{r "t" "n" {acl = 1}}'),
        ('r "a\\tb" "" "$${c}" {}', r'{r "a\tb" "" "${c}" {}}'),
        ("for = 1\nif {\n  null = 2\n}\n名称 = 3", "{for = 1; 名称 = 3; if {null = 2}}"),
        ("a { b = {\n c = 1\n} }", '{a {b = (ObjectOf [["c" 1]])}}'),
    ],
)
def test_bodies(text, tree):
    assert show(body(text)) == tree


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("x = 1\ny = 2\nx = 1 + 2", 3, '"x" is already set on line 1'),
        ("b {\nx = 1\nx = 2\n}\n", 3, '"x" is already set on line 2'),
        ("x = 1 y = 2", 1, "Expected a new line, but found a name"),
        ("x = 1,\n", 1, "with no comma"),
        ("a {} b {}", 1, "Expected a new line"),
        ("a\n{\n}", 1, "must be on the line of its name"),
        ("a { b { c = 1 } }", 1, "cannot hold another block"),
        ("a { b = 1\n}", 1, "must end there"),
        ("a {\nb = 1 }", 2, 'Expected a new line, but found "}"'),
        ("a {\n  b {\n}\n", 1, "block that starts here is never closed"),
        ("a = 1\n}", 2, "closes nothing"),
        ("a = [\n1)", 2, 'the list that starts on line 1 needs its "]"'),
        ('a "${b}" {}', 1, "label cannot hold an interpolation"),
        ("a <<E\nb\nE\n{}", 1, "can only be a value"),
        ("x =\n1", 1, "Expected a value, but found the end of the line"),
        ("x = 1\n+ 2", 2, "put parentheses around it"),
        ("x = a ? b\n: c", 1, "put parentheses around it"),
        ("x = a[\n*]", 2, 'Expected a value, but found "*"'),
        ("x = { a = 1 b = 2 }", 1, 'Expected "," or a new line or "}"'),
        ("x = { for = 1 }", 1, "put it in quotes"),
        ("x = [for a in b : a...]", 1, 'Expected "]"'),
        ("x = a.0.0", 1, "Use brackets"),
        ("x = a.*.b.*.c", 1, "cannot follow another"),
        ("x = 1.2.3", 1, "not a valid number"),
        ("x = a::b", 1, '"(" must follow'),
        ("x = 'a'", 1, "double quotes"),
        ("x = “a”", 1, "U+201C"),
        ("x\u3000= 1", 1, "U+3000"),
        ("x = 1\ry = 2\n", 1, "LF or CRLF"),
        ("\n/* x = 1", 2, "comment that starts here is never closed"),
        ('x = "a\nb"', 1, "must end on the line where it starts"),
        (r'x = "\q"', 1, "escape sequence"),
        (r'x = "\ud800"', 1, "no Unicode character"),
        (r'x = "${f(\"a\")}"', 1, "need no backslash"),
        ('x = "${}"', 1, "Expected a value"),
        ('x = "%{ if a }"', 1, "has no %{ endif }"),
        ('x = "%{ for a in b }%{ endif }"', 1, "no open %{ if }"),
        ('x = "%{ if a }%{ else }%{ else }%{ endif }"', 1, "only one"),
        ('x = "%{ elif a }"', 1, 'Expected "if", "else"'),
        ("x = <<E\na\n", 1, "a line that holds only E"),
        ("x = <<E \na\nE\n", 1, "not even a space"),
        ("x = <<E\na\n${1 +}\nE\n", 3, "Expected a value"),
    ],
)
def test_errors_name_the_line_and_cause(text, line, words):
    with pytest.raises(TemplateError) as caught:
        body(text)
    assert (caught.value.file, caught.value.line) == ("main.tf", line)
    assert words in f"{caught.value.message} {caught.value.hint}"


@pytest.mark.parametrize(
    "text",
    [
        'x = "a" "hunter2"',
        "x = a hunter2",
        'x = "hunter2\\q"',
        'x = "hunter2',
        "x = 1 hunter2.a",
        'x = "${hunter2"',
    ],
)
def test_errors_quote_no_text(text):
    with pytest.raises(TemplateError) as caught:
        body(text)
    assert "hunter2" not in f"{caught.value} {caught.value.hint}"


def test_spans_cover_exactly_their_source():
    block = body('# 注\nr "t" "n" /* c */ {\n  x = f(a.b[0], "p${c}") + 1 # c\n}\n').blocks[0]
    attribute = block.body.attributes["x"]
    assert block.header.text == 'r "t" "n"'
    assert block.span.text == block.header.text + " /* c */ " + block.body.span.text
    assert block.body.span.text == "{\n  " + attribute.span.text + " # c\n}"
    assert [node.span.text for node in walk(attribute.value)] == [
        *('f(a.b[0], "p${c}") + 1', 'f(a.b[0], "p${c}")', "a.b[0]", "a.b", "a", "0", '"p${c}"', "p", "c", "1")
    ]


def test_an_endless_run_of_accents_is_broken_up_as_in_terraform():
    assert value('"1' + "\u0316" * 61 + '"').value == "1" + ("\u0316" * 30 + "\u034f") * 2 + "\u0316"


def test_children_are_in_source_order():
    assert [show(node) for node in children(value("{for k in a : b => c if d}"))] == ["a", "b", "c", "d"]


def test_a_lone_expression_may_span_lines_but_must_be_alone():
    assert show(parse_expression(SourceFile("--var", "\n1 +\n2\n"))) == "(Binary + 1 2)"
    for text in ("", "1 2", "1 +"):
        with pytest.raises(TemplateError, match="--var:1: Expected"):
            parse_expression(SourceFile("--var", text))


def test_a_template_file_has_no_backslash_escapes():
    assert show(parse_template(SourceFile("t", '"\\n" # ${a}\n'))) == r'(Template ["\"\\n\" # " a "\n"])'
    assert show(parse_template(SourceFile("t", ""))) == '""'


def test_in_a_template_file_all_after_a_lone_cr_is_text():
    assert show(parse_template(SourceFile("t", "${a}\r${b}"))) == r'(Template [a "\r${b}"])'


def test_only_real_comments_are_found():
    text = '# one\r\na = "# no ${b /* two */}" // three\r\nc = <<E\n# no\nE\nd = [\n  1, # four\n]\n'
    found = comments(SourceFile("main.tf", text))
    assert [(span.line, span.text) for span in found] == [
        (1, "# one"),
        (2, "/* two */"),
        (2, "// three"),
        (7, "# four"),
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        *(("[", "]"), ("(", ")"), ("{a=", "}"), ("f(", ")"), ("!", ""), ("a ? b : ", "")),
        *(("", ".a"), ("", "[0]"), ("", "[*]")),
    ],
)
def test_nesting_is_limited(before, after):
    value(before * 200 + "a" + after * 200)
    for depth in (201, 5000):
        with pytest.raises(LimitError, match=r"main\.tf:1: .*nesting = 200"):
            value(before * depth + "a" + after * depth)


def test_nested_blocks_and_templates_are_limited():
    with pytest.raises(LimitError, match=r"main\.tf:201: "):
        body("a {\n" * 201 + "}\n" * 201)
    with pytest.raises(LimitError):
        value('"${' * 2000 + "a" + '}"' * 2000)
    with pytest.raises(LimitError):
        value('"' + "%{if a}" * 2000 + "%{endif}" * 2000 + '"')


def test_the_limit_moves_both_ways():
    with enforcing(Limits(nesting=5000)):
        assert len(list(walk(value("[" * 3000 + "]" * 3000)))) == 3000
    with enforcing(Limits(nesting=2)), pytest.raises(LimitError):
        body("a {\nb = [[1]]\n}\n")


def test_a_long_chain_of_operators_is_not_nesting():
    assert len(list(walk(value(" + ".join(["a"] * 5000))))) == 9999


def test_parsing_keeps_to_the_deadline():
    with enforcing(Limits(evaluation_seconds=-1)), pytest.raises(LimitError, match="evaluation_seconds"):
        body("a {\nb = 1\n}\n" * 20_000)
