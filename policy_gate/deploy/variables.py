"""The checked variables, shared out among RFS's three forms. RFS refuses one that comes in two."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.stack import GivenValue
from policy_gate.model.variables import GivenVariables, VariableAssignment
from policy_gate.preflight.upload import MOST_INLINE_BYTES
from policy_gate.preflight.variables import LONGEST_PAIR_VALUE, MOST_PAIRS, PAIR_NAME

Form: TypeAlias = Literal["vars_structure", "vars_body", "vars_uri"]


@dataclass
class Variables:
    pairs: dict[str, str] = field(default_factory=dict, repr=False)  # vars_structure
    body: bytes = field(default=b"", repr=False)  # vars_body
    file: bytes = field(default=b"", repr=False)  # what vars_uri names
    forms: dict[str, Form] = field(default_factory=dict)
    secret: list[str] = field(default_factory=list)

    @property
    def file_is_secret(self) -> bool:
        return any(self.forms[name] == "vars_uri" for name in self.secret)


def share_out(target: EvaluatedTarget, *, takes_pairs: bool) -> Variables:
    given, mask = target.stack.given, target.stack.masker.mask
    secret = {name for name, value in given.items() if value.sensitive or mask(value.hcl) != value.hcl}
    texts = _texts(target.given) if takes_pairs else {}
    variables, overflow = Variables(secret=sorted(secret)), []
    # Secrets choose first, so that they stay out of the staging bucket if they can.
    for name in sorted(given, key=lambda name: (name not in secret, name)):
        value = given[name]
        line = f"{name} = {value.hcl}\n".encode()
        if len(variables.pairs) < MOST_PAIRS and _suits_a_pair(name, value, texts):
            variables.pairs[name] = texts[value.source]
            variables.forms[name] = "vars_structure"
        elif len(variables.body) + len(line) <= MOST_INLINE_BYTES:
            variables.body += line
            variables.forms[name] = "vars_body"
        else:
            overflow.append(line)
            variables.forms[name] = "vars_uri"
    variables.file = b"".join(overflow)
    return variables


def _texts(given: GivenVariables) -> dict[str, str]:
    """What was given as bare text, by source."""
    assignments = (option for option in given.options if isinstance(option, VariableAssignment))
    return {
        **{f"TF_VAR_{name}": text for name, text in given.environment.items()},
        **{f"--var {each.name}": each.text for each in assignments},
    }


def _suits_a_pair(name: str, value: GivenValue, texts: dict[str, str]) -> bool:
    """Only text that Terraform took as it stands: RFS does not say how it reads a pair of another type."""
    text = texts.get(value.source)
    return (
        text is not None
        and text == value.string == text.strip()
        and text.isprintable()
        and 0 < len(text.encode()) <= LONGEST_PAIR_VALUE
        and re.fullmatch(PAIR_NAME, name) is not None
    )
