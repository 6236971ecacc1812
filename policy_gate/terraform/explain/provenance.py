"""Where a secret came from, judged by its text.

That a given value takes part proves nothing. It has to account for the secret, as it does in
`"${var.password}!"` and does not in `"Sup3rS3cret-${var.env}"`.
"""

import json
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote_plus

from policy_gate.hcl.syntax import Literal
from policy_gate.model.stack import GivenSecret
from policy_gate.terraform.explain.makings import (
    BLANKS,
    COMPUTED,
    GIVEN,
    SECRET,
    Candidate,
    Makings,
    MakingsReader,
    Supply,
    fields_of,
    function_of,
    is_only_given,
)
from policy_gate.terraform.explain.routes import EVERY, Route, is_hidden, plain, value_at
from policy_gate.terraform.explain.sites import Hop, Outside, Part
from policy_gate.terraform.literals import from_json
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.terraform.secrets.nature import decoded_base64, embedded_secrets
from policy_gate.values.deep import causes_in
from policy_gate.values.marks import Cause
from policy_gate.values.types import STRING, ObjectType
from policy_gate.values.value import Unknown, Value

_SHORTEST = 6
_BLANK = re.compile(f"[{''.join(BLANKS)}]")
_DOCUMENT = re.compile(r"""["'\n]|://""")
# Where a secret belongs, a quote or a space may be part of it. It takes more to make a document.
_STRUCTURE = re.compile(
    r"""\n|://|\w["']?\s?[:=]\s?(["']).*\1|^[{\[]\s*["'{]|^<.*>$"""
    r"|^[\w.-]+(: | = )|^(?=.* )[\w .-]+=.*[;,& ][\w.-]+=|^(?i:bearer|basic|token|api-?key) \S+$"
)
_ARMOUR = re.compile(r"-----[A-Z ]+-----|\s")
_INTERPOLATION = re.compile(r"[$%]\{[^}]*\}|%[-+# .\d\[\]]*[a-z]")
_WORD = re.compile(r"[^\W_]{5}")
_LIKE_A_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[^/:]{8}")


@dataclass(slots=True)
class Provenance:
    is_written: bool = False
    is_lost: bool = False  # it may come from something that was not read
    given: list[GivenSecret] = field(default_factory=list)


def provenance_of(start: Hop, reader: MakingsReader, *, takes_secret: bool) -> Provenance:
    found = Provenance()
    is_open = type(plain(reader.value(start))) is Unknown
    for candidate in reader.candidates(start, takes_secret=takes_secret):
        source = candidate.source
        if isinstance(source, Part) and type(node := source.expression) is Literal:
            may_be_whole = candidate.takes_secret if candidate.is_field else is_open
            if may_be_whole and isinstance(node.value, str) and node.value:
                found.is_written = True
                continue
        makings = reader.makings(source)
        _judge(candidate, makings, reader, found)
        _judge_inputs(candidate, makings.supplies, reader, found)
    return found


def _judge_inputs(
    candidate: Candidate, supplies: list[Supply], reader: MakingsReader, found: Provenance
) -> None:
    """What a Terragrunt input may be, besides the value that this check sees."""
    for supply in supplies:
        given, route = supply.hop
        if not (given.part and given.span and isinstance(given.part.frame.scope.context, Outside)):
            continue
        is_whole = supply.hop == candidate.source
        is_sure = candidate.takes_secret and (is_whole or supply.is_secret)
        if given.fallback and (is_whole or is_sure):
            default = Hop(given.fallback, route)
            texts = _texts(tuple(Supply(default, None).choices))
            found.is_lost |= any(_is_telling(text, is_sure) for text in texts)
        is_known = not causes_in(tuple(supply.choices))
        for each, is_secret in _alternatives(given.part.at(*route), is_sure, is_known, reader):
            if isinstance(source := each.source, Part):
                for text, is_lost in _written_secrets(each, source, is_secret, reader):
                    doubts = causes_in(supply.value) if is_lost else frozenset()
                    if files := _files_of(text, source, reader):
                        found.given.append(GivenSecret(given.span, text, doubts, files))
            elif source.definition.made_as and (is_whole or is_secret) and causes_in(reader.value(source)):
                origin = source.definition.made_as(source.route)
                found.is_written |= origin == "template"
                found.is_lost |= origin == "unknown"


def _alternatives(
    start: Part, takes_secret: bool, is_known: bool, reader: MakingsReader
) -> Iterator[tuple[Candidate, bool]]:
    """Each with whether it is sure to be a secret. Of a known value, only the defaults that lost to it."""
    pending: list[tuple[Part | Hop, bool, bool]] = [(start, takes_secret, is_known)]
    seen = set[tuple[Hop, bool]]()
    while pending:
        source, takes_secret, is_known = pending.pop()
        for each in reader.candidates(source, takes_secret=takes_secret):
            if not is_known and isinstance(each.source, Part):
                yield each, each.takes_secret
            for supply in reader.makings(each.source).supplies:
                is_whole = supply.hop == each.source
                is_sure = each.takes_secret and (is_whole or _is_named_secret(supply))
                if (supply.hop, is_sure) in seen:
                    continue
                seen.add((supply.hop, is_sure))
                if is_whole or is_sure:
                    yield each._replace(source=supply.hop), is_sure
                if default := supply.hop.definition.fallback:
                    pending.append((Hop(default, ()), is_sure, False))


def _is_named_secret(supply: Supply) -> bool:
    return supply.is_secret or is_secret_name(supply.hop.definition.what.removeprefix("$"))


def _written_secrets(
    candidate: Candidate, part: Part, is_sure: bool, reader: MakingsReader
) -> Iterator[tuple[str, bool]]:
    """Each with whether it is in doubt."""
    choices = tuple(reader.choices(part))
    if not causes_in(choices):
        for text in _texts(choices):
            secrets = secrets_in(text, is_sure, candidate.is_field)
            yield from ((secret, False) for secret, is_secret in secrets if is_secret)
        return
    makings, inner = reader.makings(part), Provenance()
    _judge(candidate, makings, reader, inner)
    if inner.is_written or inner.is_lost:
        for text in makings.written:
            parts = embedded_secrets(text) or ([text] if is_sure and _LIKE_A_PASSWORD.search(text) else [])
            yield from ((secret, not inner.is_written) for secret in parts)


def _is_telling(text: str, takes_secret: bool) -> bool:
    return any(is_sure for _, is_sure in secrets_in(text, takes_secret, is_field=False))


def _files_of(text: str, part: Part, reader: MakingsReader) -> tuple[str, ...]:
    """The file that holds the text, or all that it is made from. None if the environment takes part."""
    spans = [
        each.definition.span if isinstance(each, Hop) else each.expression.span
        for each, _ in reader.behind(part)
    ]
    files = list(dict.fromkeys(span.file for span in spans if span))
    if whole := [file.path for file in files if text in file.text]:
        return (whole[-1],)
    return tuple(file.path for file in files) if all(spans) else ()


def shown_secrets(start: Hop, reader: MakingsReader) -> list[str]:
    """The names of what flows into the value, is sensitive and is named like a secret."""
    shown = set(_secrets_behind(start, reader))
    first = [hop for hop in shown if not any(_secrets_behind(hop, reader))]  # the others pass one on
    return sorted({".".join([hop.definition.what, *map(str, hop.route)]) for hop in first or shown})


def _secrets_behind(start: Hop, reader: MakingsReader) -> Iterator[Hop]:
    behind = list(reader.behind(start, legibly=True))
    # Which of its attributes a provider marks is not known, so the call that unmarks one has to tell.
    is_unmarked = any(isinstance(each, Part) and function_of(each) == "nonsensitive" for each, _ in behind)
    for source, reading in behind:
        for hop in reading.hops:
            names = [*hop.definition.what.split("."), *(str(each) for each in hop.route if each is not EVERY)]
            value = reader.value(source)
            is_marked = is_hidden(value) or is_hidden(reader.value(hop))
            is_marked |= is_unmarked and hop.definition.origin == "computed"
            is_drawn = "random_password" in names and names[-1] == "result"
            if is_drawn or (
                is_marked and any(map(is_secret_name, (names[-1], *_field_names(value, source.route))))
            ):
                yield hop


def _field_names(value: Value, taken: Route) -> Iterable[str]:
    if type(unknown := plain(value)) is not Unknown:
        return (str(route[-1]) for route, _ in fields_of(value, takes_secret=False) if route)
    kind = unknown.type
    for turn in taken:  # a part of an unknown has the type of the whole
        kind = kind.attributes.get(str(turn), STRING) if type(kind) is ObjectType else STRING
    return kind.attributes if type(kind) is ObjectType else ()


def _judge(candidate: Candidate, makings: Makings, reader: MakingsReader, found: Provenance) -> None:
    value = reader.sketch(candidate.source, makings)
    if isinstance(value, dict | tuple) and candidate.takes_secret:
        texts = list(_texts(value))
    else:
        texts = [str(value)] if type(value) in (str, int) else []
    unknown = plain(reader.value(candidate.source))
    causes = unknown.causes if isinstance(unknown, Unknown) else frozenset()
    if not texts and isinstance(candidate.source, Hop):  # an unknown key may pick any of the given values
        for supply in makings.supplies:
            for text in _texts(tuple(supply.choices)):
                for secret, is_sure in secrets_in(text, candidate.takes_secret, candidate.is_field):
                    _note_given([(secret, supply)], is_sure, found)
    for text in texts:
        for secret, is_sure in secrets_in(text, candidate.takes_secret, candidate.is_field):
            _account_for(secret, is_sure, makings, found, causes)
    if not isinstance(unknown, Unknown):
        return
    is_unread = any(cause.kind == "module" for cause in unknown.causes)
    found.is_lost |= makings.has_unread_file or (is_unread and candidate.takes_secret)
    if candidate.takes_secret and not texts:  # with no text to go by, whatever is written may be the secret
        written = [_INTERPOLATION.sub(GIVEN, text) for text in makings.written]
        inner = (secret for text in written for secret in embedded_secrets(text))
        found.is_lost |= any(len(_BLANK.sub("", secret)) >= _SHORTEST for secret in inner)
        if not _has_secret(makings):
            words = (text for text in written if not _DOCUMENT.search(text) and " " not in text)
            found.is_written |= any(map(_LIKE_A_PASSWORD.search, words))
            _doubt(unknown, makings, found)


def _doubt(unknown: Unknown, makings: Makings, found: Provenance) -> None:
    """Of a text that a function makes from an unknown, so that any of its makings may be left in it."""
    is_one_text = unknown.type is STRING and not makings.has_document
    is_telling = _is_long if is_one_text and is_only_given(unknown.causes) else _LIKE_A_PASSWORD.search
    kept = (_INTERPOLATION.sub("", text) for text in makings.written if text not in makings.patterns)
    found.is_lost |= is_one_text and any(is_telling(text) for text in kept if not _STRUCTURE.search(text))
    _note_doubted(_supplied(makings), is_telling, found, unknown.causes)


def secrets_in(text: str, takes_secret: bool, is_field: bool) -> list[tuple[str, bool]]:
    """Each secret, and whether it is sure to be one. If not, it has to look like a password."""
    text = text.strip()
    if text.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            document = from_json(json.loads(text))
            return [
                secret
                for route, is_named in fields_of(document, takes_secret)
                if type(item := value_at(document, route)) in (str, int)
                for secret in secrets_in(str(item), is_named, is_field=True)
            ]
    if inner := embedded_secrets(text):
        return [(_ARMOUR.sub("", secret) if "-----" in secret else secret, True) for secret in inner]
    if is_field:
        return [(text, True)] if takes_secret and text else []
    if takes_secret and text and not _STRUCTURE.search(text):
        return [(text, True)]
    if _DOCUMENT.search(text) or not text:
        return []
    return [(text, takes_secret and " " not in text)] if takes_secret or " " not in text else []


def _account_for(
    secret: str, is_sure: bool, makings: Makings, found: Provenance, causes: frozenset[Cause]
) -> None:
    supplied = [(text, each) for each in makings.supplies for text in _texts(each.value)]
    spelt = [(form, text, each) for text, each in supplied for form in _forms(text)]
    if holders := [(text, each) for form, text, each in spelt if secret.lower() in form.lower()]:
        _note_given([pair for pair in holders if pair[0] == secret] or holders, is_sure, found)
        return
    written = _ARMOUR.sub("", "\0".join(form for text in makings.written for form in _forms(text))).lower()
    rest, parts = secret, []
    if _ARMOUR.sub("", secret).lower() not in written:
        for form, text, each in sorted(spelt, key=lambda entry: -len(entry[0])):
            if (at := rest.lower().find(form.lower())) >= 0:
                rest = f"{rest[:at]}{SECRET if each.is_secret else GIVEN}{rest[at + len(form) :]}"
                parts.append((text, each))
    if SECRET in rest:
        _note_given([(text, each) for text, each in parts if each.is_secret], is_sure, found)
        return
    own = _BLANK.sub("", rest)
    runs = (_ARMOUR.sub("", run).lower() for run in _BLANK.split(rest))
    if len(own) >= _SHORTEST and not any(run in written for run in runs if len(run) > 2 or run == own):
        # A function has changed it beyond recognition, so only its makings can tell.
        parts = [(text, each) for text, each in supplied if each.is_secret or not _has_secret(makings)]
        if _has_secret(makings) or not any(map(_WORD.search, makings.written)):
            _note_given(parts, is_sure, found)
            return
        own = own if is_sure else ""
    if is_sure and COMPUTED not in rest:
        is_written = len(own) >= _SHORTEST or own == secret
    else:
        is_written = bool(_LIKE_A_PASSWORD.search(own))
    found.is_written |= is_written
    if is_written or not is_sure:
        return
    is_telling = _LIKE_A_PASSWORD.search if COMPUTED in rest else _is_long
    if GIVEN in secret:  # the part that is still to be given may be the secret, or may pick it
        _note_given([pair for pair in parts if _LIKE_A_PASSWORD.search(pair[0])], is_sure, found)
        picked = [pair for pair in _supplied(makings) if pair not in supplied]
        _note_doubted([*parts, *picked], is_telling, found, causes)
    else:
        _note_given([(text, each) for text, each in parts[:1] if is_telling(text)], is_sure, found)


def _is_long(text: str) -> bool:
    return len(text) >= _SHORTEST


def _supplied(makings: Makings) -> list[tuple[str, Supply]]:
    return [(text, each) for each in makings.supplies for text in _texts(tuple(each.choices))]


def _note_doubted(
    parts: list[tuple[str, Supply]],
    is_telling: Callable[[str], object],
    found: Provenance,
    causes: frozenset[Cause],
) -> None:
    _note_given([pair for pair in parts if is_telling(pair[0])], True, found, causes)


def _note_given(
    parts: list[tuple[str, Supply]], is_sure: bool, found: Provenance, doubts: frozenset[Cause] = frozenset()
) -> None:
    for text, supply in parts if is_sure else ():
        if supply.hop.definition.origin == "deployment" and supply.hop.definition.span:
            found.given.append(GivenSecret(supply.hop.definition.span, text, doubts))


def _has_secret(makings: Makings) -> bool:
    return makings.is_random or any(each.is_secret for each in makings.supplies)


def _forms(text: str) -> list[str]:
    """As it stands, and through the plain encodings."""
    data = text.encode(errors="replace")
    forms = (text, text.strip(), decoded_base64(text), b64encode(data).decode(), quote_plus(data))
    return list(dict.fromkeys(filter(None, (*forms, json.dumps(text)[1:-1]))))


def _texts(value: Value) -> Iterator[str]:
    for route, _ in fields_of(value, takes_secret=False):
        if type(item := plain(value_at(value, route))) in (str, int) and item != "":
            yield str(item)
