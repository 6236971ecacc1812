"""Puts a rule's messages and advice in a sister's names."""

import json
import re
from collections.abc import Iterator

from policy_gate.model.needs import TypeName
from policy_gate.model.stack import AttributePath, Json, names_of
from policy_gate.terraform.provider.model import BlockFacts
from policy_gate.terraform.provider.profile import BASE
from policy_gate.terraform.provider.sisters.mapping import Names, TypeMapping, through_first
from policy_gate.terraform.provider.sisters.profiles import Sister

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_VALUE = rf"{_QUOTED}|true|false|-?\d+"
# A word may be an address, whose keys are the user's text.
_WORDS = re.compile(
    rf"{_QUOTED}|(?P<word>\w(?:[\w-]|\.(?=\w)|\[(?:\d+|\*|{_QUOTED})\])*)"
    rf"(?:(?P<verb> is | = )(?P<value>{_VALUE})(?P<rest> or not set)?)?"
)
# A message may begin by saying that an argument is not set, which is no news if the sister lacks it.
_UNSET_AND = re.compile(r"(\w+) is (?:false or )?not set, and (\w)")
# What the advice says of the base provider's releases, as a clause or a sentence.
_RELEASES = re.compile(r", which needs? a provider newer than [\d.]+\d,?")
_ABOUT_RELEASES = re.compile(r"provider newer than|\bRFS\b")
_FALLBACK = "Change what the finding names. The provider's documentation lists the choices."


class Wording:
    def __init__(self, sister: Sister, mapping: TypeMapping, path: AttributePath = ()) -> None:
        """`path` is that of the finding, in the base type. It tells apart the arguments that share a name."""
        self._sister, self._mapping, self._names = sister, mapping, names_of(path)

    def message(self, text: str) -> str:
        if (unset := _UNSET_AND.match(text)) and self._is_missing(unset[1]):
            text = unset[2].upper() + text[unset.end() :]

        def reword(match: re.Match[str]) -> str:
            word, before = match["word"], text[: match.start()]
            # Elsewhere a word such as "policy" is plain English.
            is_name = word and (re.search(r"[_.\[]", word) or re.search(r"(^|: |what )$", before))
            return self._reworded(match) if is_name else match[0]

        return _WORDS.sub(reword, text)

    def advice(self, rule: str, text: str) -> str:
        """A sentence that names what the sister does not have is left out."""
        if stated := self._mapping.advice.get(rule) or self._sister.advice.get(rule):
            return stated
        sentences = re.split(r"(?<=\.)\s+(?=[A-Z])", _RELEASES.sub("", text.strip()))
        kept = [self._can_be_taken(sentence) for sentence in sentences]
        if not kept[0]:  # the others only add to it
            return _FALLBACK
        text = " ".join(sentence for sentence, is_kept in zip(sentences, kept, strict=True) if is_kept)
        text = re.sub(r"`[^`]+`", lambda code: _WORDS.sub(self._reworded, code[0]), text)
        return re.sub(r"\ba (?=`[aeio])", "an ", text)

    def _can_be_taken(self, sentence: str) -> bool:
        words = (match["word"] for code in re.findall("`[^`]+`", sentence) for match in _WORDS.finditer(code))
        return not _ABOUT_RELEASES.search(sentence) and not any(map(self._is_missing, filter(None, words)))

    def _is_missing(self, word: str) -> bool:
        if word.startswith(f"{BASE}_"):
            return self._own_type(word) is None
        names = tuple(word.split("."))
        if word == "id":  # another resource's
            return False
        is_argument = any(one[-len(names) :] == names for one in _arguments(self._mapping.base_facts, ()))
        return is_argument and self._argument(names) is None

    def _own_type(self, base: str) -> str | None:
        if base == self._mapping.base:
            return self._mapping.name
        mappings = self._sister.by_base.get(TypeName("resources", base))
        return mappings[0].name if mappings else None

    def _argument(self, names: Names) -> Names | None:
        """The base type's argument that ends in these names, nearest to the finding's."""
        found = [one for one in self._mapping.own_names if one[-len(names) :] == names]
        return min(found, key=lambda one: (one[:1] != self._names[:1], len(one)), default=None)

    def _reworded(self, match: re.Match[str]) -> str:
        if not match["word"]:
            return match[0]
        word, index = re.fullmatch(r"(.*?)(\[\d+\])?", match["word"], re.DOTALL).groups("")  # type: ignore[union-attr]
        after = match[0][len(match["word"]) :]
        names = tuple(word.split("."))
        argument = self._argument(names)
        if argument is None:
            return (self._own_type(word) or word) + index + after
        own = self._mapping.own_names[argument]
        own = own[min(len(argument) - len(names), len(own) - 1) :]
        return ".".join(own) + index + (self._own_value(argument, match) if after else "")

    def _own_value(self, argument: Names, match: re.Match[str]) -> str:
        said, counterpart = match[0][len(match["word"]) :], self._mapping.counterpart(argument)
        if counterpart and counterpart.form == "presence":
            return "" if match["verb"] == " = " else " is set" if match["value"] == "true" else " is not set"
        if not (counterpart and counterpart.values):
            return said
        value: Json = match["value"][1:-1] if match["value"].startswith('"') else json.loads(match["value"])
        settings = self._mapping.own_settings(through_first(argument), value)
        return match["verb"] + json.dumps(settings[0][1]) + (match["rest"] or "") if settings else said


def _arguments(facts: BlockFacts, above: Names) -> Iterator[Names]:
    yield from ((*above, name) for name in (*facts.attributes, *facts.blocks))
    for name, block in facts.blocks.items():
        yield from _arguments(block, (*above, name))
