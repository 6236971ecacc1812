"""What callers send and receive. The OpenAPI document is made from these models."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from policy_gate.model.policy import Rule
from policy_gate.model.result import PolicyReport

# A constraint also makes pydantic refuse text that is not valid Unicode.
Text = Annotated[str, Field(min_length=0)]
Address = Annotated[str, Field(min_length=1, max_length=8192)]
Region = Annotated[str, Field(pattern=r"^[a-z][a-z0-9-]{1,62}$")]
StackName = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=128)]


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, hide_input_in_errors=True)


class Kms(Fields):
    id: Text
    cipher_text: Text


class Encryption(Fields):
    kms: Kms


class VariablePair(Fields):
    var_key: str = Field(min_length=1, max_length=255)
    var_value: Text = Field(description="Read as `--var` reads it.")
    encryption: Encryption | None = Field(None, description="If given, the value is unknown to the check.")


class CheckRequest(Fields):
    """RFS's own fields. Give exactly one of `template_body` and `template_uri`, and no variable twice."""

    template_body: str | None = Field(None, min_length=1, description="HCL, or Terraform's JSON.")
    template_uri: Address | None = Field(None, description="A .tf, .tf.json or .zip in an allowed bucket.")
    vars_structure: Annotated[list[VariablePair], Field(fail_fast=True, max_length=10_000)] | None = None
    vars_body: Text | None = Field(None, description="A tfvars file, in HCL or JSON.")
    vars_uri: Address | None = Field(None, description="A tfvars file in an allowed bucket.")
    stack_name: StackName | None = Field(None, description="The stack's name in the report and the log.")
    region: Region | None = Field(None, description="Where the stack deploys.")


@dataclass(frozen=True, slots=True)
class Upload:
    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class CheckOrder:
    """One request, read and found valid."""

    fields: CheckRequest = field(repr=False)
    upload: Upload | None
    format: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedRule(Rule):
    enabled: bool
    sisters: dict[str, list[str]]  # by sister provider, the types that it also applies to


class RuleList(BaseModel):
    policies: list[PolicyReport]
    rules: list[ListedRule]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(BaseModel):
    ready: bool
    policies: bool = Field(description="A good policy set has been read.")
    opa: bool = Field(description="OPA answers, and holds that set.")
    workers: bool = Field(description="At least one worker is running.")
