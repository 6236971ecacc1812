"""Our use of python-hcl2's grammar: the stored table, and agreement with that library's own parser."""

import random

import hcl2
import lark

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl import grammar, lexer, syntax
from policy_gate.hcl.native import parse_body
from policy_gate.hcl.walk import walk
from policy_gate.source import SourceFile
from tests.support.programs import REPOSITORY
from tests.support.trees import random_source, show

RULES = {
    syntax.Attribute: "attribute",
    syntax.Block: "block",
    syntax.Binary: "binary_op",
    syntax.Unary: "unary_op",
    syntax.Call: "function_call",
    syntax.TupleOf: "tuple",
    syntax.ObjectOf: "object",
}


def nodes_in(body):
    for attribute in body.attributes.values():
        yield attribute
        yield from walk(attribute.value)
    for block in body.blocks:
        yield block
        yield from nodes_in(block.body)


def our_outline(text):
    nodes = nodes_in(parse_body(SourceFile("main.tf", text)))
    return sorted((RULES[type(node)], node.span.text) for node in nodes if type(node) in RULES)


def their_outline(text):
    trees = hcl2.parses_to_tree(text).iter_subtrees()
    return sorted(
        (str(tree.data), text[tree.meta.start_pos : tree.meta.end_pos].rstrip())
        for tree in trees
        if tree.data in RULES.values()
    )


def test_our_trees_agree_with_python_hcl2s():
    chance, compared = random.Random(3), 0
    samples = [path.read_text(encoding="utf-8") for path in (REPOSITORY / "samples").rglob("*.tf")]
    for text in [*samples, *(random_source(chance) for _ in range(900))]:
        # It does not look inside heredocs, misreads "$${" and "-1", and counts comments into spans.
        if any(part in text for part in ("<<", "$${", "%%{", "-1", "-2", "#", "//")):
            continue
        try:
            ours, theirs = our_outline(text), their_outline(text)
        except (TemplateError, lark.UnexpectedInput):
            continue
        assert ours == theirs, text
        compared += bool(ours)
    assert compared > 100


def parsed_by(parser):
    return show(parser.parse(lexer.Lexer(SourceFile("a", "1 + a"), lexer.EXPRESSION).tokens(), "expression"))


def test_a_stored_table_is_used_and_replaces_older_ones(tmp_path, monkeypatch):
    (tmp_path / "parser-0000.pickle").write_bytes(b"older")
    table = grammar.write_table(tmp_path)
    monkeypatch.delattr(grammar, "_build")
    assert parsed_by(grammar.load_parser(tmp_path)) == "(Binary + 1 a)"
    assert list(tmp_path.iterdir()) == [table]


def test_with_no_table_one_is_built_in_memory(tmp_path):
    assert parsed_by(grammar.load_parser(tmp_path)) == "(Binary + 1 a)"
    assert list(tmp_path.iterdir()) == []


def test_a_stale_or_damaged_table_is_not_used(tmp_path, monkeypatch):
    table = grammar.write_table(tmp_path)
    monkeypatch.setattr(grammar, "_build", lambda _: "built afresh")
    with monkeypatch.context() as patch:
        patch.setattr(lark, "__version__", "9.9")
        assert grammar.load_parser(tmp_path) == "built afresh"
    with monkeypatch.context() as patch:
        patch.setattr(grammar, "_read_grammar", lambda: "another grammar")
        assert grammar.load_parser(tmp_path) == "built afresh"
    table.write_bytes(table.read_bytes()[:1000])
    assert grammar.load_parser(tmp_path) == "built afresh"
