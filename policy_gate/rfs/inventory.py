"""The calls that list the stacks, and read what each was deployed from."""

from collections.abc import Iterator
from typing import NamedTuple

from policy_gate.errors import RfsError
from policy_gate.limits import Limits
from policy_gate.rfs.connection import Connection, strange_answer
from policy_gate.rfs.downloads import download
from policy_gate.rfs.errors import RfsRefusedError


class StoredVariable(NamedTuple):
    name: str
    text: str | None  # None if it is encrypted


class Metadata(NamedTuple):
    """It holds secrets."""

    id: str
    status: str
    updated: str | None
    pairs: tuple[StoredVariable, ...]
    files: dict[str, str]  # tfvars text, by the field that brought it


def list_stacks(connection: Connection) -> Iterator[str]:
    doing = "list the stacks"
    for page in connection.pages(doing, "ListStacks", "stacks"):
        yield from (each.stack_name for each in page if each.stack_name)
        if not all(each.stack_name for each in page):
            raise strange_answer(doing, "one of them has no name")


def read_metadata(connection: Connection, name: str) -> Metadata:
    doing = f"look up the stack {name}"
    answer = connection.find(doing, "GetStackMetadata", stack_name=name)
    if answer is None:
        hint = "It may have been deleted, or belong to another project or region."
        raise RfsError(f"There is no stack {name}", hint)
    pairs = tuple(
        StoredVariable(each.var_key, None if each.encryption else each.var_value)
        for each in answer.vars_structure or ()
    )
    if not (answer.stack_id and answer.status and all(each.name for each in pairs)):
        raise strange_answer(doing)
    texts = {"vars_body": answer.vars_body, "vars_uri": answer.vars_uri_content}
    files = {form: text for form, text in texts.items() if text}
    return Metadata(answer.stack_id, connection.clean(answer.status), answer.update_time, pairs, files)


def read_template(connection: Connection, limits: Limits, name: str, stack: Metadata) -> bytes | None:
    """None for a stack that has never been deployed."""
    what = f"the template of the stack {name}"
    try:
        return download(connection, limits, what, "GetStackTemplate", stack_name=name, stack_id=stack.id)
    except RfsRefusedError as refusal:
        if refusal.is_missing and stack.status == "CREATION_COMPLETE":
            return None
        raise
