"""The gettext catalogues against the English that they translate."""

import re
from string import Formatter

import polib
import pytest

from policy_gate.reports import markup
from tests.support.reports import rendered
from tools import catalogues
from tools.catalogues import Message

DOMAINS = ("reports", "rules", "frameworks")
ADVICE = "Run `python -m tools.catalogues`, and translate what it lists."


@pytest.fixture(scope="module")
def english():
    return catalogues.messages()


@pytest.fixture(
    scope="module", params=[(one, each) for one in catalogues.TRANSLATED for each in DOMAINS], ids="/".join
)
def catalogue(request):
    return request.param[1], polib.pofile(str(catalogues.path_of(*request.param)))


def translations(entries):
    """Each with its English. Of two forms, the plural names every placeholder."""
    for entry in entries:
        for text in entry.msgstr_plural.values() or [entry.msgstr]:
            if text:
                yield entry.msgid_plural or entry.msgid, text


def test_none_lacks_an_entry_or_holds_a_stale_one(catalogue, english):
    domain, entries = catalogue
    wanted = {(each.text, each.plural) for each in english[domain]}
    assert len(wanted) > 100
    assert {(each.msgid, each.msgid_plural) for each in entries} == wanted, ADVICE
    assert [each.msgid for each in entries if not each.translated()] == [], ADVICE


def test_placeholders_markup_and_code_agree(catalogue):
    domain, entries = catalogue

    def fixed_parts(text):
        fields = (
            sorted(each[1:] for each in Formatter().parse(text) if each[1]) if domain == "reports" else []
        )
        return fields, set(re.findall(r"`[^`]*`?|--[a-z][a-z-]*|\*\*", text))

    assert [pair for pair in translations(entries) if fixed_parts(pair[0]) != fixed_parts(pair[1])] == []


def test_no_number_is_lost(catalogue):
    def numbers(text):
        return set(re.findall(r"\d+(?:\.\d+)*", text.replace("第三级", "3")))

    lost = {source for source, text in translations(catalogue[1]) if numbers(source) - numbers(text)}
    assert lost == set()


def test_each_is_safe_and_readable_where_it_is_shown(catalogue):
    """The frame goes into HTML and tables unescaped. A rule's code must still be code in Markdown."""
    domain, entries = catalogue
    for source, text in translations(entries):
        if domain == "reports":
            assert not set(text) & set('<>&"|\n'), source
            assert "*" not in rendered(text).text, source
        else:
            assert rendered(markup.prose(text)).text.strip() == text.replace("`", ""), source


def test_phrases_are_collected_whole():
    source = 'tr("a {b}", b=tr(NAME)); f"{later(\'c\')}"; plural(n, "d", "e"); counted(n, "f"); Noun("g")'
    assert [each[1:] for each in catalogues.phrases_in(source, "x.py")] == [
        ("a {b}", ""),
        ("c", ""),
        ("d", "e"),
        ("{n} f", "{n} fs"),
        ("{n} g", "{n} gs"),
    ]
    with pytest.raises(ValueError, match=r"x\.py:2: give tr\(\) a whole phrase"):
        list(catalogues.phrases_in('\ntr(f"{a} b")', "x.py"))


def test_a_reworded_rule_keeps_its_translation_for_review_and_it_is_not_used():
    old = polib.POFile()
    old.metadata = {"Plural-Forms": "nplurals=1; plural=0;"}
    for origin, text, translation in (
        ("a fix", "Old", "旧"),
        ("b fix", "Same", "同"),
        ("c fix", "Gone", "无"),
    ):
        old.append(polib.POEntry(comment=origin, msgid=text, msgstr=translation))
    wanted = [Message("a fix", "New"), Message("b fix", "Same"), Message("d fix", "Added")]
    new = catalogues.updated(catalogues.updated(old, wanted), wanted)
    assert [(each.msgid, each.msgstr, each.previous_msgid, each.translated()) for each in new] == [
        ("New", "旧", "Old", False),
        ("Same", "同", None, True),
        ("Added", "", None, False),
    ]
    assert "旧".encode() not in new.to_binary()
