import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import LimitError
from policy_gate.hcl.json import Shape, as_body, as_expression, as_literal, as_static_expression, parse_json
from policy_gate.hcl.syntax import Literal, TupleOf
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile
from tests.support.trees import show

RULES = Shape(blocks={"rule": Shape()}, static={"depends_on"})
FILE = Shape(
    blocks={
        "resource": Shape(labels=2, for_labels=lambda labels: RULES if labels[0] == "t" else Shape()),
        "variable": Shape(labels=1, static={"type"}, literal={"default"}),
        "locals": Shape(),
    }
)


def raw(text):
    return parse_json(SourceFile("main.tf.json", text))


def plain(node):
    if isinstance(node, Literal):
        return node.value
    if isinstance(node, TupleOf):
        return [plain(item) for item in node.items]
    return {key.value: plain(item) for key, item in node.items}


STRINGS = st.text('a "\\/\n\t\x01名😀$', max_size=5)
DOCUMENTS = st.recursive(
    st.none() | st.booleans() | st.integers() | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=8,
)


@given(DOCUMENTS, st.booleans(), st.sampled_from([None, 1]))
def test_any_document_is_read_back_with_exact_spans(document, ensure_ascii, indent):
    tree = raw(json.dumps(document, ensure_ascii=ensure_ascii, indent=indent))
    assert plain(tree) == document
    assert all(json.loads(node.span.text) == plain(node) for node in walk(tree))


def test_numbers_are_exact_and_strings_normalised():
    text = '\ufeff[12345678901234567890123, -1E+2, -0.5, "e\\u0301", "\\ud800"]\r\n'
    assert plain(raw(text)) == [12345678901234567890123, -100, -0.5, "é", "\ufffd"]


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("", 1, "end of the file"),
        ('{\n"a": 1,\n}', 2, "no comma after the last item"),
        ("[1\n2]", 2, 'Expected "," or "]"'),
        ("[1}", 1, 'Expected "," or "]"'),
        ("{a: 1}", 1, "double quotes"),
        ('{"a" 1}', 1, 'Expected ":"'),
        ("{}\n{}", 2, "Expected the end of the file"),
        ("{\n// note\n}", 2, "JSON has no comments"),
        ('["a\nb"]', 1, "raw line break"),
        ('["\\q"]', 1, "escape sequence"),
        *((text, 1, "a JSON value") for text in ("01", "1.", ".5", "+1", "NaN", "True", "nullx", "[,]")),
    ],
)
def test_errors_name_the_line_and_cause(text, line, words):
    with pytest.raises(TemplateError) as caught:
        raw(text)
    assert caught.value.line == line
    assert words in f"{caught.value.message} {caught.value.hint}"


def test_the_three_ways_to_read_a_string():
    tree = raw('{"${k}": ["${a}", "$${b}", "\\\\n"]}')
    assert (
        show(as_expression(tree))
        == r'(ObjectOf [[(Parentheses k) (TupleOf [(Parentheses a) "${b}" "\\n"])]])'
    )
    assert show(as_literal(tree)) == r'(ObjectOf [["${k}" (TupleOf ["${a}" "$${b}" "\\n"])]])'
    static = as_static_expression(raw('{"p.a": "list(string)"}'))
    assert show(static) == "(ObjectOf [[(GetAttribute p a) (Call list [string] False)]])"


def test_a_templates_nodes_point_into_the_json_file():
    tree = as_expression(raw(r' "\ud83d\ude00\n${f(\"x\", a.b)}"'))
    assert [node.span.text for node in walk(tree)][1:] == [
        *(r"\ud83d\ude00\n", r"f(\"x\", a.b)", r"\"x\"", "a.b", "a")
    ]


def test_a_broken_template_is_reported_on_its_strings_line():
    with pytest.raises(TemplateError, match=r"main\.tf\.json:2: Expected a value"):
        as_expression(raw('[\n"\\n\\n\\n${1 +}"]'))


@pytest.mark.parametrize(
    ("text", "tree"),
    [
        (
            '{"//": 1, "resource": {"t": {"n": {"//": 1, "rule": [{"a": {"//": 2}}, {}], '
            '"depends_on": ["t.m"]}}}}',
            '{resource "t" "n" {depends_on = (TupleOf [(GetAttribute t m)]); '
            'rule {a = (ObjectOf [["//" 2]])}; rule {}}}',
        ),
        ('{"resource": {"u": {"n": {"rule": {}}}}}', '{resource "u" "n" {rule = (ObjectOf [])}}'),
        ('[{"resource": [{"t": [{"a": {}}, {"b": [{}]}]}]}]', '{resource "t" "a" {}; resource "t" "b" {}}'),
        ('{"locals": {"a": 1}, "locals": [{"b": 2}], "locals": null}', "{locals {a = 1}; locals {b = 2}}"),
        (
            '{"variable": {"v": {"type": "any", "default": "${a}"}}}',
            '{variable "v" {type = any; default = "${a}"}}',
        ),
    ],
)
def test_bodies(text, tree):
    assert show(as_body(raw(text), FILE)) == tree


def test_a_blocks_header_is_its_last_label():
    block = as_body(raw('{"resource": {"t": {\n"n": {\n"a": 1}}}}'), FILE).blocks[0]
    assert (block.header.text, block.span.line) == ('"n"', 2)
    assert block.body.attributes["a"].span.text == '"a": 1'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("1", "must be a JSON object"),
        ("null", "must be a JSON object"),
        ('{"locals": "a"}', "must be a JSON object"),
        ('{"locals": [1]}', "must be a JSON object"),
        ('{"resource": {"t": 1}}', "must be a JSON object"),
        ('{"resource": {"t": {}}}', "named for its label"),
        ('{"locals": {"a": 1, "a": 2}}', "already set"),
        ('{"locals": {"a": [{"k": 1, "k": 2}]}}', "same key"),
    ],
)
def test_misshapen_bodies_are_refused(text, words):
    with pytest.raises(TemplateError, match=words):
        as_body(raw(text), FILE)


def test_nesting_is_limited():
    as_expression(raw("[" * 200 + "]" * 200))
    with pytest.raises(LimitError, match="nesting"):
        raw("[" * 100_000)
    with pytest.raises(LimitError, match=r"main\.tf\.json:2: "):
        as_expression(raw('\n"${' + "(" * 300 + '"'))
