"""Bring the gettext catalogues in line with the English texts: python -m tools.catalogues

It lists the entries that wait for a translation. Where a rule's or a control's English has changed, the
old translation is kept, marked as fuzzy.
"""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import polib

import policy_gate
from policy_gate.frameworks.definition import builtin_ids, load_frameworks
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.sisters import sister_types
from policy_gate.rego.judge.needs import needs_of
from policy_gate.reports.language import ENGLISH, LANGUAGES, Domain, forms_of
from policy_gate.terraform.provider.sisters.profiles import sister_named
from policy_gate.terraform.provider.sisters.scope import names_type
from policy_gate.terraform.provider.sisters.wording import Wording

PACKAGE = Path(policy_gate.__file__).parent
TRANSLATED = [language for language in LANGUAGES if language != ENGLISH]
_WORDED_IN = (
    "reports",
    "bot/post/comment.py",
    "bot/post/cautions.py",
    "bot/post/offers.py",
    "bot/compare/unchecked.py",
)
_TEXT_ARGUMENTS = {"tr": (0,), "later": (0,), "Noun": (0,), "counted": (1,), "plural": (1, 2)}


class Message(NamedTuple):
    origin: str  # a file, or a field of a rule or a control
    text: str
    plural: str = ""


def messages() -> dict[Domain, list[Message]]:
    sources = {"reports": _of_reports(), "rules": _of_rules(), "frameworks": _of_frameworks()}
    return {domain: _once_each(found) for domain, found in sources.items()}


def path_of(language: str, domain: Domain) -> Path:
    return PACKAGE / "reports" / "locale" / language / f"{domain}.po"


def phrases_in(source: str, origin: str) -> Iterator[Message]:
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda each: (each.lineno, each.col_offset)):
        name = getattr(call.func, "id", "")
        arguments = [call.args[index] for index in _TEXT_ARGUMENTS.get(name, ()) if index < len(call.args)]
        if any(isinstance(each, ast.JoinedStr | ast.BinOp) for each in arguments):
            raise ValueError(f"{origin}:{call.lineno}: give {name}() a whole phrase, with {{placeholders}}")
        if arguments and all(isinstance(each, ast.Constant) for each in arguments):
            texts = [each.value for each in arguments]
            yield Message(origin, *(forms_of(*texts) if name in ("Noun", "counted") else texts))


def _of_reports() -> Iterator[Message]:
    for place in (PACKAGE / name for name in _WORDED_IN):
        for path in sorted(place.rglob("*.py")) if place.is_dir() else [place]:
            yield from phrases_in(path.read_text("utf-8"), path.relative_to(PACKAGE).as_posix())


def _of_rules() -> Iterator[Message]:
    with Pipeline(policy_gate.Settings()) as pipeline:
        policies = pipeline.compile_policies(pipeline.fetch_policies(None))
    for rule_id, rule in sorted(policies.known_rules.items()):
        yield from _fields(rule_id, rule, "title", "description", "fix")
        for position, remedy in enumerate(rule.remedies, 1):
            yield from _fields(f"{rule_id} remedy {position}", remedy, "risk")
    for rule_id, rule in sorted(policies.program.rules.items()):
        for name, types in sister_types(policies.program, rule_id).items():
            sister = sister_named(name)
            named = (each for group in sister.by_base.values() for each in group if each.name in types)
            bodies = needs_of(policies.program.reads[rule_id])
            # A data source may share its name with a resource type.
            for mapping in (each for each in named if names_type(bodies, each)):
                advice = Wording(sister, mapping).advice(rule_id, rule.fix)
                yield Message(f"{rule_id} {mapping.name} fix", advice)


def _of_frameworks() -> Iterator[Message]:
    for framework in (each.definition for each in load_frameworks(builtin_ids(), Path.read_bytes)):
        yield from _fields(framework.id, framework, "title", "scope")
        for control in framework.controls:
            yield from _fields(f"{framework.id} {control.id}", control, "title", "unseen")


def _fields(owner: str, model: object, *names: str) -> Iterator[Message]:
    return (Message(f"{owner} {name}", text) for name in names if (text := getattr(model, name)))


def _once_each(found: Iterable[Message]) -> list[Message]:
    first: dict[str, Message] = {}
    for message in found:
        first.setdefault(message.text, message)
    return list(first.values())


def updated(old: polib.POFile, wanted: Iterable[Message]) -> polib.POFile:
    """Lines are not wrapped and hold no line numbers, so that changes to different entries merge."""
    new = polib.POFile(wrapwidth=0)
    new.header, new.metadata = old.header, old.metadata
    forms = int(old.metadata["Plural-Forms"].partition("nplurals=")[2].partition(";")[0])
    by_text = {(entry.msgid, entry.msgid_plural): entry for entry in old}
    by_field = {entry.comment: entry for entry in old if not entry.comment.endswith(".py")}
    for message in wanted:
        entry = polib.POEntry(msgid=message.text, msgid_plural=message.plural, comment=message.origin)
        if same := by_text.get((message.text, message.plural)):
            entry.msgstr, entry.msgstr_plural = same.msgstr, same.msgstr_plural
            entry.flags, entry.previous_msgid = same.flags, same.previous_msgid if same.fuzzy else None
        elif earlier := by_field.get(message.origin):
            entry.msgstr, entry.previous_msgid, entry.flags = earlier.msgstr, earlier.msgid, ["fuzzy"]
        elif message.plural:
            entry.msgstr_plural = dict.fromkeys(range(forms), "")
        new.append(entry)
    return new


def main() -> None:
    for domain, wanted in messages().items():
        for path in (path_of(language, domain) for language in TRANSLATED):
            catalogue = updated(polib.pofile(str(path)), wanted)
            catalogue.save(str(path), newline="\n")
            for entry in catalogue:
                if not entry.translated():
                    print(f"{path.parent.name}/{path.name}: {entry.comment}: {entry.msgid}")


if __name__ == "__main__":
    main()
