"""The keys of `input.context` that tell what no entity of the stack shows."""

from policy_gate.model.stack import Json, Stack

_KEYS = ("backend_secrets", "connection_secrets", "overridden_secrets")


def with_facts_of(stack: Stack, context: dict[str, Json]) -> dict[str, Json]:
    """They replace those of an earlier evaluation. A key with nothing to list is left out."""
    found = {key: value for key, value in context.items() if key not in _KEYS}
    for path in stack.backend_secrets:
        if path[0] in stack.entities:
            found.setdefault(f"{path[1]}_secrets", []).append([path[0], path[-1]])
        else:
            found.setdefault("backend_secrets", []).append(list(path))
    for path in stack.doubted_secrets:  # the input has a gap at the end of the list
        found.setdefault(f"{path[1]}_secrets", [])
    return found
