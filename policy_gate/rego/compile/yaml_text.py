"""YAML as OPA reads it: the result is plain JSON, and dates stay text."""

import json
import re
from contextlib import suppress
from functools import cache
from math import isinf
from typing import Any

from policy_gate.errors import PolicyError
from policy_gate.limits import active_limits
from policy_gate.model.stack import Json

_NUMBER = re.compile(
    r"[-+]?(0[xX][0-9a-fA-F][0-9a-fA-F_]*|0[oO][0-7][0-7_]*|0[bB][01][01_]*"
    r"|(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?)$"
)


def load_yaml(text: str, file: str, what: str, first_line: int = 1, *, is_data: bool = False) -> Json:
    import yaml

    try:
        _check_nesting(text, file, what)
        document = yaml.load(text, _data_loader() if is_data else _loader())
        _check_size(document, file, what)
        return json.loads(json.dumps(document, default=str, allow_nan=False))
    except yaml.MarkedYAMLError as error:
        line = first_line + (error.problem_mark.line if error.problem_mark else 0)
        raise PolicyError(f"Invalid YAML in {what}: {error.problem}", None, file, line) from None
    except (yaml.YAMLError, ValueError, TypeError):
        raise PolicyError(f"Invalid YAML in {what}: JSON cannot express it", None, file, first_line) from None


@cache
def _loader() -> Any:
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    return loader


@cache
def _data_loader() -> Any:
    """With the scalars of OPA's YAML library, to which `10:00` is a text, and `y` and `1e3` are not."""
    loader: Any = type("DataLoader", (_loader(),), {})
    loader.yaml_implicit_resolvers = {
        first: [(tag, form) for tag, form in resolvers if not tag.endswith((":int", ":float"))]
        for first, resolvers in loader.yaml_implicit_resolvers.items()
    }
    loader.add_implicit_resolver("!letter", re.compile(r"[yYnN]$"), list("yYnN"))
    loader.add_constructor("!letter", lambda _, node: node.value in "yY")
    loader.add_implicit_resolver("!number", _NUMBER, list("+-.0123456789"))
    loader.add_constructor("!number", lambda _, node: _number(node.value.replace("_", "")))
    return loader


def _number(text: str) -> Json:
    with suppress(ValueError):
        return int(text, 8 if re.fullmatch(r"[-+]?0[0-7]+", text) else 0)
    number = float(text)
    return text if isinf(number) else int(number) if number.is_integer() and abs(number) < 2**53 else number


def _check_nesting(text: str, file: str, what: str) -> None:
    """Before loading, since libyaml's binding recurses on the C stack."""
    import yaml

    depth, limits = 0, active_limits()
    for event in yaml.parse(text, _loader()):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        limits.check("nesting", depth, f"The nesting of {what}", file)


def _check_size(document: Json, file: str, what: str) -> None:
    """Aliases can make a few lines stand for billions of items."""
    pending, items, limits = [document], 0, active_limits()
    while pending:
        item = pending.pop()
        if isinstance(item, dict | list | tuple):
            items += len(item)
            limits.check("collection_items", items, f"The number of items in {what}", file)
            pending.extend(item.values() if isinstance(item, dict) else item)
