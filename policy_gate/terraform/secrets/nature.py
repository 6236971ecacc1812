"""Recognises secrets that nobody marked: by the name that holds them, or by their text."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from policy_gate.model.stack import AttributePath, Json


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_PASS = ("admin", "db", "ftp", "ldap", "mail", "mongo", "mq", "pg", "redis", "root", "smtp", "sql")
_SECRET_ENDINGS = (
    *("password", "passwd", "passphrase", "pwd", "secret", "token", "credential", "psk", "pswd"),
    *("apikey", "accesskey", "secretkey", "privatekey", "appkey", "authkey", "aksk"),
    *("masterkey", "encryptionkey", "signingkey", "redisauth"),
    *(f"{word}pass" for word in _BEFORE_PASS),
)
_SECRET_PHRASES = [
    phrase.split() for phrase in ("access key id", "encrypted user data", "bgp md", "app code", "http auth")
]
_SHORT_SECRET_WORDS = _words("pass pw psw ak sk pat authorization")
_KINDS_OF_KEY = _words(
    "access account admin api app auth authentication cert certificate client customer encryption "
    "integration license master priv private secret shared preshared sign signature signing ssl tls"
)
# After a secret word, these make the name say something about a secret: `password_length`, `secret_name`.
_ABOUT_A_SECRET = _words("""
    action age algo algorithm alias arn at attempt authentication behavior behaviour bit char character
    check combination complexity config configuration count create created day description disallowed
    duration enable enabled endpoint event expiration expire expired expiry file filename fingerprint flag
    format header id identifier info interval issuer label length level lifetime limit location manager max
    method min mode mount name namespace not number option owner path pattern period permission policy
    prefix prevention price protect protection provider rate ref reference regex region required requirement
    reset reuse rotation rule scope setting size source state status store strength suffix tag through time
    timeout ttl type update updated uri url urn usage username validity version volume
""")
_SWITCH_WORDS = _words("allow create disable enable generate has is no require reset rotate skip use")
_SWITCH_STATE = re.compile(r"(?i)true|false|yes|no|on|off|(en|dis)abled?|required|optional|\d{0,3}")
_PAIR_NAMES = ("name", "key", "env_name", "var_key")  # as in {name = "DB_PASSWORD", value = "..."}
_PAIR_VALUES = ("value", "var_value")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_WORTH_A_LOOK = re.compile(
    r"pass|ps?w|redis.?auth|secret|token|credential|key|psk|[as]k\b|@|authorization|identified|[?&][\w-]{0,12}sig"
    r"|bearer |basic |mysql|mariadb|redis-cli|curl|masterauth|net user|\s-p|securestring|obsutil|:\w{40}"
    r"|\s-w|add_user|[\w@-][!#^]|gh[opsu]_|github_pat_|glpat-|xox[bp]-"
)
_BASE64 = re.compile(r"[A-Za-z0-9+/\r\n]{16,}(?:==?\s{0,2})?")
_BASE64_PART = re.compile(r"[A-Za-z0-9+/]{20,}+={0,2}")
_ASSIGNMENT = (
    r"""(?<![\w.-])([\w.-]{2,80})"""
    r"""(?:\\?["']?[ \t]*=[ \t]*|\\?["'][ \t]*:[ \t]*|:[ \t]+|(?<=-password)[ \t]+)"""
    r"""(?="([^"\n]{1,512})"|'([^'\n]{1,512})'|([^\s"';&=][^\s"';&]{0,512}))"""
)
_QUOTE = r"""(?:\\{0,7}["'])?"""
_SUFFIX = r"(?:_?\d{1,8}|_(?:prod|production|dev|test|staging|old|new|admin|root))?"
# Up to a command's option, which may come after a backslash, or after a separator within quotes.
_OPTIONS = r"""(?:[^|;&\n]{0,256}?|(?>\\\r?\n|"[^"\n]{0,256}"|'[^'\n]{0,256}'|[^|;&\n]){0,256}?)\s"""
_SPACE = r"(?:[ \t]|\\\r?\n){1,64}+"
_BEFORE_PASSWORD = (
    rf"\bsshpass(?:{_SPACE}-v){{0,4}}{_SPACE}-p[ \t]{{0,8}}",
    rf"(?:--password|\b(?:requirepass|masterauth)|\bredis-cli\b{_OPTIONS}-a){_SPACE}",
    rf"\b(?:docker|podman|nerdctl)(?>{_OPTIONS}login\b){_OPTIONS}-p(?:=|{_SPACE})?",
    r"(?i:passw(?:or)?d):[ \t]{0,8}[|>][+-]?\s{1,128}",
    r"\bchpasswd\b[\w \t-]{0,64}<<-?[ \t]{0,8}[\"']?\w{1,32}[\"']?\s{1,128}[\w.-]{1,64}:",
    rf"\b(?:mysql|mariadb)(?>{_OPTIONS}(?:-u|--user)){_OPTIONS}-p",
    rf"\b(?:mysql|mariadb)(?>{_OPTIONS}-p)(?={_OPTIONS}(?:-u(?!ser\s)|--user))",
    rf"(?:\bcurl\b{_OPTIONS}(?:-u|--user)|\bchpasswd\b[\w \t-]{{0,64}}<<<)"
    rf"(?:{_SPACE})?{_QUOTE}[\w.@-]{{1,64}}:",
    r"(?i:\bnet user [\w.-]{1,64}|ConvertTo-SecureString)" + _SPACE,
    rf"\bobsutil\b(?:.{{0,256}} |{_OPTIONS})-k=",
)
_CREDENTIALS = (
    r"(?s)(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----.*?(?:-----END [A-Z ]{0,40}-----|\Z))",
    r"://[^\s/:@]{0,128}:([^\s/]{1,256})@",
    r"""://[^\s/:]{1,256}:(?!\d{1,5}[,;?&"'\\])([^\s/]{1,256})@""",  # after an e-mail address, and no port
    r"\b([A-Z\d]{20}:[A-Za-z\d]{40})\b",
    r"https?://((?=[^@]{0,255}\d)[\w.~%+=-]{12,256})@",  # a token in place of a user's name
    r"""(?i)[?&](?:sshkey|sig|(?:x-\w{1,8}-)?signature)=([^\s&"']+)""",
    r"""(?<![\w.-])[\w.-]{1,64}:([^\s"']{1,256})["']?\s{0,8}\|[^|;&\n]{0,256}?chpasswd""",
    # Whatever the rule on scripts takes for a secret, or its own finding would show it.
    r"(?i)(?<![\w.:/-])[\w.-]{0,64}?(?:passw(?:or)?d|passphrase|[_-](?:pass|pwd?|psw)|pswd"
    + rf"|(?:{'|'.join(_BEFORE_PASS)})pass|redis[_-]?auth)"
    + _SUFFIX
    + _QUOTE.join(("", r"[ \t]{0,8}[:=][ \t]{0,8}", r"""([^\s"'$<{(\[`/%*][^\s"']{3,512})(?<!\\)""")),
    r"(?i)(?<![\w.:/-])[\w.-]{0,64}?(?:secret|token|credentials?|(?<![a-z\d])[as]k"
    r"|(?:access|api|app|auth|encryption|master|private|secret|signing)[_-]?key(?:_id)?)"
    + _SUFFIX
    + _QUOTE.join(("", r"[ \t]{0,8}[:=][ \t]{0,8}", r"([a-z\d+][\w+/.!@#%^*~=?$&-]{15,512})")),
    r"\becho\s{1,8}"
    + _QUOTE
    + r"""([^\s"']{1,256})["']?\s{0,8}\|\s{0,8}(?:sudo\s[\w \t=-]{0,128}?)?[\w/]{0,16}passwd\b""",
    r"(?i)\b(?:(?:identified(?: with \w{1,40})? by|(?:with|encrypted|login) password) "
    r"|set password(?: for \S{1,128})? ?= ?(?:password\()?)"
    r"""\\{0,7}['"]([^'"\n]{1,256})['"]""",
    r"\b(?:Bearer|Basic) ([\w.+/=~-]{16,})",
    r"(?:--|\bset )[\w.-]{0,64}(?:token|(?:access|api|auth|secret)[_-]?key)"
    + rf"""{_SPACE}{_QUOTE}([A-Za-z\d+][^\s"']{{15,512}})(?<!\\)""",
    r"\b((?:gh[opsu]_|github_pat_|glpat-|xox[bp]-)[\w-]{20,512})",
    r"(?<![\w.-])[\w.-]{1,64}:([^\s@]{1,256})@tcp\(",
    rf"""\b(?:mysql|mariadb){_OPTIONS}-p{_QUOTE}([a-z]{{3,64}}[\d@!#][^\s"']{{0,512}})(?<!\\)""",
    rf"(?m)(?:\b(?:mysql|mariadb){_OPTIONS}|^[ \t]{{1,64}})-p"
    + _QUOTE
    + r"""([a-z\d]{0,64}[A-Z][^\s"':]{5,512})""",
    "(?:" + "|".join(_BEFORE_PASSWORD) + ")" + _QUOTE + r"""([^\s"'$<{(\[`/%*\\-][^\s"']{3,512})(?<!\\)""",
)
# Where a password may stand, as in the rule on scripts. Here a word counts only if it looks like one.
_CANDIDATE = r"""[\\"']{0,8}((?=[^\s\d]{0,128}\d)[A-Za-z\d][\w!@#%^*+~?.-]{7,512}+)"""
_END = r"""(?![^\s"'<;,)\\|&])"""
_LIKELY_PLACES = (
    r"(?i:passw(?:or)?d|passphrase|pwd|(?:\b|_)(?:pass|pw|token)|api[_-]?key"
    r"|(?:api|app|client|jwt|session)[_-]?secret)(?:[_.-][\w.-]{1,64}+)?"
    rf"""(?:[\\"'\]]{{0,8}}(?:{_SPACE})?(?:=>|:=|[:=>])|\\{{0,7}}["'](?:,| value=))(?:{_SPACE})?"""
    + _CANDIDATE
    + _END,
    rf"(?i:password|passphrase|(?:root|bind)pw|(?:store|key|auth_|-)pass)(?:{_SPACE}|\(){_CANDIDATE}{_END}",
    rf"(?:\s(?:-[uUD]|--user)|\blogin\b){_OPTIONS}-[pPwW](?:{_SPACE})?{_CANDIDATE}{_END}",
    rf"\b(?:echo(?: -\w{{1,8}})?|printf){_SPACE}{_CANDIDATE}"
    r"[^|;&]{0,256}+\|[^|;&]{0,256}?(?:\bpasswd|passw\w{0,8}-stdin)",
    *(
        rf"(?m)\b(?:htpasswd|add_user|change_password)\b{_OPTIONS}{_CANDIDATE}"
        rf"""[\\"' \t\r]{{0,64}}(?:{end})"""
        for end in (r"$|[;&|]|(?<=\\)n", r"[)\]`]", r"#|\d?[<>]")
    ),
    rf"""(?<![^\s"'=:])([A-Za-z]\w{{0,128}}+@(?:\d|ss)[\w!@#%^*]{{0,512}}+){_END}""",
    r"""(?:["'=:]|\bs/[^/]{1,128}/)([A-Za-z\d][\w@-]{0,128}+[!#^][\w!@#%^*-]{0,512}+)(?![^\s"'/\\])""",
)
_LIKE_A_PASSWORD = re.compile(r"(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?!.*(?:\.[a-z]{2}|SHA\d|PBKDF|Base64)).{8}")
_NAMES_OF_THINGS = (
    r"(?i:(?:pass|pw|secret|token|key)[\w.-]{0,64}[_.-]"
    r"(?:alias|arn|file|format|host|id|issuer|name|path|policy|ref|region|type|url|user|username|version)s?\b"
    r"|\b(?:get|fetch|read)[_-]?(?:[a-z]{1,16}[_-])?pass[a-z]*+\b)|\bsudo -u"
)
# Of cloud-init, with what is indented.
_PASSWORD_LIST = r"""(?m)\bchpasswd["']?[ \t]*:((?:[^\n]*+\n(?=\s))*+[^\n]*+)"""
_LISTED_PASSWORD = re.compile(
    r"""(?<=[\s"'\[,])[\w.-]{1,64}:(?!//|["'][\s,\]}])(\S{1,256}?)(?=["'\]},]*(?:\s|$))"""
)
# In JSON, in HCL, or in JSON within a string.
_CONDITION_KEY = r"""(?i)(?<![\w-])(?:referer|useragent|externalid)\\{0,7}"?\s{0,64}[:=]\s{0,64}(\[\s*+)?"""
_CONDITION_VALUE = r'(\\{0,7})"((?:[^"\\\n]|(?!\1")\\.)*+)\1"\s*+(,\s*+)?'
_SHORTEST_WITH_SECRET = 7
_DEEPEST_ENCODING = 3


@lru_cache(maxsize=16384)
def is_secret_name(name: str) -> bool:
    """Whether an attribute, key or variable of this name holds a secret by its nature."""
    words = [_singular(word.lower()) for word in _WORD.findall(name)]
    if not words or words[0] in _SWITCH_WORDS:
        return False
    if words[-3:] in _SECRET_PHRASES:
        return True
    for position, word in reversed(list(enumerate(words))):
        if word.endswith(_SECRET_ENDINGS) or (word in _SHORT_SECRET_WORDS and (position or len(words) == 1)):
            return True
        if word == "auth" and position and words[position - 1].endswith(_singular("redis")):
            return True
        if word == "key" and position and words[position - 1] in _KINDS_OF_KEY:
            return "pair" not in words[position:]
        if word in _ABOUT_A_SECRET:
            return False
    return False


def is_false_switch(name: str, texts: Iterable[str]) -> bool:
    """Whether a name such as `enable_password` holds what no switch would."""
    first, _, rest = name.lower().partition("_")
    is_named = _singular(first) in _SWITCH_WORDS and is_secret_name(rest)
    return is_named and not all(map(_SWITCH_STATE.fullmatch, texts))


def _singular(word: str) -> str:
    if word in _ABOUT_A_SECRET or word.endswith("ss") or word == "has" or len(word) < 3:
        return word
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def secret_paths(values: Json, harmless: set[str], depth: int = 0) -> list[AttributePath]:
    """The paths in plain values at which a secret stands, or a text that holds one.

    `harmless` gathers the texts that hold none, which instances of one block repeat many times.
    """
    found: list[AttributePath] = []
    pending: list[tuple[AttributePath, Json]] = [((), values)]
    while pending:
        path, container = pending.pop()
        chosen = depth + (bool(path) and isinstance(path[-1], str))  # a map's keys are the user's own names
        for step, value in container.items() if isinstance(container, dict) else enumerate(container):
            if value is None or type(value) is bool or value == "":
                continue
            if isinstance(step, str) and _names_secret(step, container, chosen) and not _holds_blocks(value):
                found.append((*path, step))
            elif type(value) is str:
                if step == "description" or value in harmless:
                    continue
                if embedded_secrets(value, depth):
                    found.append((*path, step))
                else:
                    harmless.add(value)
            elif isinstance(value, dict | list):
                pending.append(((*path, step), value))
    return found


def is_secret_at(values: Json, path: AttributePath) -> bool:
    """Whether the last name on the path is a secret's, or is the value of a pair that is named like one."""
    name, holder = "", None
    for step in path:
        if isinstance(step, str):
            name, holder = step, values
            values = values.get(step) if isinstance(values, dict) else None
        else:
            values = values[step] if isinstance(values, list) and step < len(values) else None
    if not isinstance(holder, dict):
        return is_secret_name(name)
    return _names_secret(name, {name: None, **holder}, 0)


def _names_secret(key: str, mapping: dict[str, Json], depth: int) -> bool:
    if key in _PAIR_VALUES:
        names = map(mapping.get, _PAIR_NAMES)
        return any(isinstance(name, str) and _is_secret_setting(name, mapping[key], depth) for name in names)
    return _is_secret_setting(key, mapping[key], depth)


def _is_secret_setting(name: str, value: Json, depth: int) -> bool:
    """REQUIRE_PASS is named like a switch. Unless the name is a provider's, its value may show otherwise."""
    if is_secret_name(name):
        return True
    is_text = isinstance(value, str) and len(value) >= _SHORTEST_WITH_SECRET
    return is_text and (depth > 0 or not name.islower()) and is_secret_name(_WORD.sub("", name, count=1))


def _holds_blocks(value: Json) -> bool:
    """A block such as `secret { name = ... }` has names of its own to judge by."""
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def embedded_secrets(text: str, depth: int = 0) -> list[str]:
    """The credentials within a script, URL or JSON text, which may be in base64."""
    if len(text) < _SHORTEST_WITH_SECRET or depth > _DEEPEST_ENCODING:
        return []
    if (decoded := decoded_base64(text)) is not None:
        return embedded_secrets(decoded, depth + 1)
    encoded = (each for each in _BASE64_PART.findall(text) if each != text and decoded_base64(each))
    carried = [each for each in encoded if embedded_secrets(each, depth)]
    if not _WORTH_A_LOOK.search(text.lower()):
        return carried
    if (in_json := _secrets_in_json(text, depth)) is not None:
        return [*in_json, *(each for each in _likely_passwords(text).values() if each not in in_json)]
    # By their places, since several patterns may find one.
    found = {match.span(1): match[1] for each in _CREDENTIALS for match in re.finditer(each, text)}
    found |= _likely_passwords(text)
    for lines in re.finditer(_PASSWORD_LIST, text):
        listed = _LISTED_PASSWORD.finditer(text, *lines.span(1))
        found |= {match.span(1): match[1] for match in listed}
    for match in re.finditer(_ASSIGNMENT, text):
        if is_secret_name(match[1]):
            group = next(number for number in (2, 3, 4) if match[number])
            found[match.span(group)] = match[group]
    return [secret for secret in (*found.values(), *carried) if not _is_placeholder(secret)]


def _likely_passwords(text: str) -> dict[tuple[int, int], str]:
    """By their places. A text that is one word is left to the name that holds it."""
    bare = re.sub(_NAMES_OF_THINGS, lambda match: " " * len(match[0]), text)
    matches = (match for place in _LIKELY_PLACES for match in re.finditer(place, bare))
    words = {match.span(1): match[1] for match in matches if match[1] != text}
    return {place: word for place, word in words.items() if _LIKE_A_PASSWORD.match(word)}


def _is_placeholder(text: str) -> bool:
    return text.lower() in ("true", "false", "yes", "no", "null", "none", "|") or bool(
        re.match(r"\$[({A-Z]|{{", text)
    )


def _secrets_in_json(text: str, depth: int) -> list[str] | None:
    if not text.lstrip().startswith(("{", "[")):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        return None
    found = []
    for path in secret_paths(document, set(), depth + 1):
        value = document
        for step in path:
            value = value[step]
        items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
        for item in items:
            found += [str(item), *embedded_secrets(str(item), depth + 1)]
    return [secret for secret in found if not _is_placeholder(secret)]


def condition_values(text: str) -> Iterator[tuple[int, int]]:
    """Where the values stand that a policy's condition may use as shared secrets."""
    lowered = text.lower()
    if "referer" not in lowered and "useragent" not in lowered and "externalid" not in lowered:
        return
    values = re.compile(_CONDITION_VALUE)
    for key in re.finditer(_CONDITION_KEY, text):
        position = key.end()
        while value := values.match(text, position):
            if value[2].strip("*?"):
                yield value.span(2)
            if not (key[1] and value[3]):
                break
            position = value.end()


def decoded_base64(text: str) -> str | None:
    """The text that this is the base64 of, if it is."""
    if not _BASE64.fullmatch(text):
        return None
    try:
        return base64.b64decode(text).decode()
    except ValueError:
        return None
