"""The names of workspaces, and whether a stack depends on its own."""

import re

from policy_gate.errors import InputError, UsageError
from policy_gate.model.stack import Stack

WORKSPACE_NAME = re.compile(r"[\w.~$&+=:@-]+", re.ASCII)  # what needs no escaping in a URL's path
_READS_WORKSPACE = re.compile(r"\b(terraform|tofu)\s*\.\s*workspace\b")


def reads_workspace(stack: Stack) -> bool:
    return any(_READS_WORKSPACE.search(file.text) for file in stack.sources.values())


def selected_by(text: str, source: str) -> str:
    if text and not WORKSPACE_NAME.fullmatch(text):
        raise InputError(f"{source} does not hold a valid name of a workspace")
    return text or "default"


def selection_note(name: str, source: str) -> UsageError:
    message = f'The stack was checked in the workspace "{name}", which {source} selects'
    return UsageError(message, "To check another, give --workspace.")
