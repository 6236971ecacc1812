"""YAML as OPA reads it: the result is plain JSON, and dates stay text."""

import json
from functools import cache
from typing import Any

from policy_gate.errors import PolicyError
from policy_gate.limits import active_limits
from policy_gate.model.stack import Json


def load_yaml(text: str, file: str, what: str, first_line: int = 1) -> Json:
    import yaml

    try:
        _check_nesting(text, file, what)
        document = yaml.load(text, _loader())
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
