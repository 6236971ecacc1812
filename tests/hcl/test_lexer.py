"""Seeded fuzzing: any text gives a tree or a clear error, and the lexer's short cut changes neither."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import LimitError
from policy_gate.hcl import phrases
from policy_gate.hcl.json import as_expression, as_static_expression, parse_json
from policy_gate.hcl.native import comments, parse_body, parse_expression, parse_template
from policy_gate.hcl.walk import children, walk
from policy_gate.source import SourceFile
from tests.support.trees import damaged, random_source, with_positions

FRAGMENTS = [
    *'(){}[]"\\$%~.,:=?!*-<>#/ \n\ra1e名\ufeff\x00',
    *(
        "${",
        "%{",
        "<<E\n",
        "<<-E\n",
        "\nE\n",
        "for ",
        " in ",
        "if ",
        "endif",
        "::",
        "...",
        "x = ",
        "\\u",
        "1e999999999",
    ),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.text(max_size=20)
READERS = [
    *(parse_body, parse_expression, parse_template, comments),
    lambda file: as_expression(parse_json(file)),
    lambda file: as_static_expression(parse_json(file)),
]


@settings(max_examples=300)
@given(TEXTS, st.sampled_from(["{}", "x = {}", 'x = "{}"', '["{}"]']))
def test_any_text_gives_a_tree_or_an_error_with_a_place(text, frame):
    file = SourceFile("fuzz", frame.replace("{}", text))
    for read in READERS:
        try:
            read(file)
        except (TemplateError, LimitError) as error:
            assert 1 <= error.line <= file.text.count("\n") + 1
            assert "Expected ," not in error.message


@settings(max_examples=200)
@given(st.integers(0, 2**32))
def test_every_node_lies_within_its_parent(seed):
    text = random_source(random.Random(seed), "E", 4)
    try:
        tree = parse_expression(SourceFile("fuzz", text))
    except TemplateError:
        return
    assert tree.span.text == text
    for node in walk(tree):
        assert all(node.start <= child.start <= child.end <= node.end for child in children(node))


def outcome(text):
    try:
        return with_positions(parse_body(SourceFile("fuzz", text)))
    except TemplateError:
        return "refused"


def nearly_plain(chance, depth=3):
    """Mostly what the short cut takes, with what looks much like it."""
    if not depth or chance.random() < 0.25:
        return chance.choice(["a", "a.b", "1", "true", '"s"', '"${a.b}"', "[]", "for", "1.5", "-1", "!a"])
    form = chance.choice(
        ["_[_]", "_[_].a.b", "_ == _", "_ != _", "_ ? _ : _", "f(_, _)", "[_]", "{ k = _ }"] * 4
        + ["_[_].0", "_[*].a", "_[_].*.a", "_ + _", "_ && _", "_ ?\n_ : _", "_ ==  _", "{ _ : _ }", "_ ? _"]
    )
    first, *rest = form.split("_")
    return first + "".join(nearly_plain(chance, depth - 1) + piece for piece in rest)


@pytest.mark.parametrize("window", [16_384, 23])
def test_the_short_cut_gives_the_grammars_trees_and_refusals(monkeypatch, window):
    chance = random.Random(window)
    whole = [random_source(chance) for _ in range(400)]
    whole += [f"x = {nearly_plain(chance)}\n" for _ in range(600)]
    texts = [*whole, *(damaged(chance, text) for text in whole)]
    monkeypatch.setattr(phrases, "_WINDOW", window)
    with_short_cut = list(map(outcome, texts))

    monkeypatch.setattr(phrases.PhraseReader, "read_lines", lambda *_: [])
    monkeypatch.setattr(phrases.PhraseReader, "read_string", lambda *_: None)
    assert [text for text, tree in zip(texts, with_short_cut, strict=True) if outcome(text) != tree] == []
    assert 500 < with_short_cut.count("refused") < 1500
