"""Lark's LALR parser for python-hcl2's grammar, from the table that the build made if that is current."""

import hashlib
import io
import logging
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import lark
from lark.lexer import Lexer

from policy_gate.disk import write_atomically
from policy_gate.hcl.builder import TreeBuilder
from policy_gate.hcl.tokens import Token

_HERE = Path(__file__).parent
_GENERATED = _HERE.parent / "_generated"
_log = logging.getLogger(__name__)


class _Relay(Lexer):
    """Lark's lexer hook. What we give Lark to parse is already our lexer's stream of tokens."""

    def __init__(self, _configuration: object) -> None:
        pass

    def lex(self, tokens: Iterator[Token]) -> Iterator[Token]:  # type: ignore[override]
        return tokens


@cache
def parser() -> lark.Lark:
    return load_parser(_GENERATED)


def load_parser(folder: Path) -> lark.Lark:
    grammar = _read_grammar()
    try:
        return lark.Lark.load(io.BytesIO((folder / _table_name(grammar)).read_bytes()))
    except Exception as error:  # a damaged pickle can raise anything
        _log.debug("Building the parser's table, as the stored one cannot be used: %s", error)
        return _build(grammar)


def has_table(folder: Path) -> bool:
    return (folder / _table_name(_read_grammar())).exists()


def write_table(folder: Path) -> Path:
    """Store the parser's table, in place of any older one."""
    grammar, table = _read_grammar(), io.BytesIO()
    _build(grammar).save(table)
    path = folder / _table_name(grammar)
    write_atomically(path, table.getvalue())
    for older in set(folder.glob("parser-*.pickle")) - {path}:
        older.unlink()
    return path


def _read_grammar() -> str:
    package = find_spec("hcl2")  # not imported: that would take longer than a small check's parsing
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'hcl2'", name="hcl2")
    original = Path(package.origin).with_name("hcl2.lark").read_text(encoding="utf-8")
    amendments = (_HERE / "amendments.lark").read_text(encoding="utf-8")
    return original.replace("new_line_or_comment?", "") + "\n" + amendments


def _table_name(grammar: str) -> str:
    """Named for all that the table depends on. Lark's options are in this file."""
    inputs = (grammar + lark.__version__).encode() + Path(__file__).read_bytes()
    return f"parser-{hashlib.sha256(inputs).hexdigest()[:16]}.pickle"


def _build(grammar: str) -> lark.Lark:
    return lark.Lark(
        grammar,
        parser="lalr",
        lexer=_Relay,
        transformer=TreeBuilder(),
        start=["body", "expression", "string"],
        keep_all_tokens=True,
        maybe_placeholders=False,
    )
