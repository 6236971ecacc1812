"""Finds a function by name, and imports its family only when one of them is first called."""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from importlib import import_module

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import did_you_mean
from policy_gate.model.snapshot import Snapshot
from policy_gate.terraform.functions.presence import with_presence
from policy_gate.values.deep import unmark_deep
from policy_gate.values.function import Function, is_large
from policy_gate.values.marks import Cause
from policy_gate.values.value import Marked, Unknown, Value, unmark, with_marks

_FAMILIES = {
    "arithmetic.cidr": "cidrcontains cidrhost cidrnetmask cidrsubnet cidrsubnets",
    "arithmetic.numeric": "abs ceil floor log max min parseint pow signum sum",
    "arithmetic.times": "formatdate plantimestamp timeadd timecmp timestamp",
    "binary.encoding": "base64decode base64encode base64gunzip base64gzip textdecodebase64 textencodebase64 "
    "urldecode urlencode",
    "binary.hashes": "base64sha256 base64sha512 bcrypt md5 sha1 sha256 sha512 uuid uuidv5",
    "binary.rsa": "rsadecrypt",
    "collections.lists": "alltrue anytrue chunklist coalesce coalescelist compact concat element flatten "
    "length one range reverse slice sort",
    "collections.maps": "keys lookup merge transpose values zipmap",
    "collections.sets": "contains distinct index matchkeys setintersection setproduct setsubtract setunion",
    "files.paths": "abspath basename dirname file filebase64 filebase64sha256 filebase64sha512 fileexists "
    "filemd5 fileset filesha1 filesha256 filesha512 pathexpand",
    "files.templates": "templatefile templatestring",
    "formats.csv": "csvdecode",
    "formats.json": "jsondecode jsonencode",
    "formats.tfvars": "provider::terraform::decode_tfvars provider::terraform::encode_expr "
    "provider::terraform::encode_tfvars",
    "formats.yaml": "yamldecode yamlencode",
    "text.formatting": "format formatlist",
    "text.patterns": "regex regexall replace",
    "text.strings": "chomp endswith indent join lower split startswith strcontains strrev substr title trim "
    "trimprefix trimspace trimsuffix upper",
    "types.assumptions": "assumeequal assumelistlength assumelistlengthmax assumelistlengthmin "
    "assumemaplength assumemaplengthmax assumemaplengthmin assumenotnull "
    "assumesetlength assumesetlengthmax assumesetlengthmin assumestringprefix",
    "types.conversion": "ephemeralasnull issensitive nonsensitive sensitive tobool tolist tomap tonumber "
    "toset tostring",
}
FAMILY_OF = {name: family for family, names in _FAMILIES.items() for name in names.split()}
_RETIRED = {"list": "Write tolist([...]).", "map": "Write tomap({...})."}

_REMEMBERED_CALLS = 32
# These are cheap on large arguments, and would only push dearer results out.
_CONSTANT_TIME = frozenset({"contains", "element", "index", "lookup"})


class Functions:
    """The functions of one stack. Those that read files see nothing but its snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.template_depth = 0
        # Each result keeps its arguments alive, as its key holds their identities.
        self._results: dict[Hashable, tuple[Value, Sequence[Value]]] = {}

    def call(self, name: str, arguments: Sequence[Value]) -> Value:
        function = _find(name)
        if function is None:
            causes = frozenset({Cause("function", f"{name}()")})
            return with_marks(Unknown(causes), unmark_deep(tuple(arguments))[1])
        if name not in _CONSTANT_TIME and (function.hosted or any(map(is_large, arguments))):
            result = self._call_once(function, arguments)
        else:
            result = function.call(arguments, self)
        if type(unmark(result)[0]) is not Unknown:
            return result
        from policy_gate.terraform.functions.choosing import with_doubt
        from policy_gate.terraform.functions.text.pieces import with_known_pieces

        result = with_known_pieces(function.name, arguments, with_presence(function.name, arguments, result))
        return with_doubt(function.name, arguments, result)

    def _call_once(self, function: Function, arguments: Sequence[Value]) -> Value:
        """Keeps `keys(local.big)[count.index]` or `yamldecode(file(...))` in a loop from being quadratic."""
        key = (function, *map(_identity, arguments))
        entry = self._results.pop(key, None) or (function.call(arguments, self), tuple(arguments))
        self._results[key] = entry
        if len(self._results) > _REMEMBERED_CALLS:
            del self._results[next(iter(self._results))]
        return entry[0]


def _identity(value: Value, is_outermost: bool = True) -> Hashable:
    """A literal such as `{}` or `["a"]` is a new object each time, so small ones go by their items."""
    if isinstance(value, Marked):
        return _identity(value.value, is_outermost), value.marks
    if is_outermost and not is_large(value):
        if type(value) is tuple:
            return "tuple", *(_identity(item, False) for item in value)
        if type(value) is dict:
            return "object", *((name, _identity(item, False)) for name, item in value.items())
    return (type(value).__name__, value) if isinstance(value, str | int) else id(value)


@lru_cache(maxsize=512)
def _find(name: str) -> Function | None:
    """None for a provider's function, which only the provider can run."""
    plain = name.removeprefix("core::") if name.count("::") == 1 else name
    if plain in FAMILY_OF:
        family = vars(import_module(f"{__package__}.{FAMILY_OF[plain]}"))
        last = plain.rpartition("::")[2]
        found: Function = family.get(f"{last}_") or family[last]
        return found
    if name.startswith("provider::") and name.count("::") in (2, 3):
        return None
    hint = _RETIRED.get(plain) or did_you_mean(plain, [*FAMILY_OF, "can", "convert", "try"])
    raise TemplateError(f'There is no function named "{name}"', hint=hint)
