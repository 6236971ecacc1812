"""The note on resources that hand RFS a template of their own, which no rule sees."""

import re
from collections.abc import Iterator

from policy_gate.errors import InputError
from policy_gate.model.stack import Entity, Stack

_HOLDERS = re.compile(
    r"[a-z0-9]+_(rgc_template|rfs?_(stack(_set(_deployment)?)?|execution_plan(_v2)?"
    r"|(template|private_module)(_version)?))"
)
_ARGUMENTS = ("template_body", "template_uri", "module_uri")
_MOST_NAMED = 10


def embedded_template_notes(stack: Stack) -> Iterator[InputError]:
    found = [address for address, entity in stack.entities.items() if _holds_template(entity)]
    if found:
        more = f" and {len(found) - _MOST_NAMED:,} more" if len(found) > _MOST_NAMED else ""
        subject = "The template in {} was" if len(found) == 1 else "The templates in {} were"
        message = f"{subject.format(', '.join(found[:_MOST_NAMED]) + more)} not checked"
        hint = "Rules see only the resource that holds a template. Check its file, zip or OBS address too."
        yield InputError(stack.masker.mask(message), hint)


def _holds_template(entity: Entity) -> bool:
    return (
        entity.section == "resources"
        and bool(_HOLDERS.fullmatch(entity.type))
        and any(entity.values.get(name) or entity.holes_over(name) for name in _ARGUMENTS)
    )
