"""What a module declares, once its files are merged and their meta-arguments set apart."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from policy_gate.hcl.constraints import Constraint
from policy_gate.hcl.syntax import Attribute, Block, Expression
from policy_gate.model.stack import Steps
from policy_gate.values.marks import EPHEMERAL, SENSITIVE, Marks
from policy_gate.values.value import Value

Mode: TypeAlias = Literal["resource", "data", "ephemeral"]

# A kind and a name within one module: ("var", "acl"), ("data", "huaweicloud_vpc.main").
Key: TypeAlias = tuple[str, str]


def spell(key: Key) -> str:
    """A key as an expression names it."""
    return key[1] if key[0] == "resource" else f"{key[0]}.{key[1]}"


@dataclass(slots=True, eq=False)
class Content:
    """The arguments that go to a provider."""

    attributes: dict[str, Attribute]
    blocks: dict[str, list["Nested"]]


@dataclass(slots=True, eq=False)
class Nested:
    """A nested block. It is dynamic if it has `for_each`."""

    block: Block
    content: Content
    for_each: Attribute | None = None
    iterator: str = ""


class Condition(NamedTuple):
    """A validation, precondition, postcondition or assert block."""

    kind: str
    test: Expression
    message: Expression


class ProviderName(NamedTuple):
    name: str
    alias: str = ""

    def __str__(self) -> str:
        return f"{self.name}.{self.alias}" if self.alias else self.name


class ProviderChoice(NamedTuple):
    """`huaweicloud.north` or `huaweicloud.by_region[each.key]`."""

    provider: ProviderName
    key: Expression | None = None
    written: Expression | None = None  # None where the resource's type implies it


@dataclass(slots=True, eq=False)
class Variable:
    name: str
    block: Block
    constraint: Constraint | None = None
    default: Value = None
    sensitive: bool = False
    ephemeral: bool = False
    nullable: bool = True
    description: str | None = None
    conditions: list[Condition] = field(default_factory=list)
    has_placeholder: bool = False  # an empty default that its own validation refuses
    may_be_empty: bool = False  # it is required, but its validation names an empty value and accepts one

    @property
    def required(self) -> bool:
        return self.has_placeholder or "default" not in self.block.body.attributes

    @property
    def marks(self) -> Marks:
        return _marks(self.sensitive, self.ephemeral)


@dataclass(slots=True, eq=False)
class Local:
    attribute: Attribute


@dataclass(slots=True, eq=False)
class Output:
    name: str
    block: Block
    value: Attribute | None
    sensitive: bool
    ephemeral: bool
    description: str | None
    depends_on: list[Expression]
    conditions: list[Condition]
    constraint: Constraint | None

    @property
    def marks(self) -> Marks:
        return _marks(self.sensitive, self.ephemeral)


def _marks(sensitive: bool, ephemeral: bool) -> Marks:
    return frozenset(mark for mark, is_set in ((SENSITIVE, sensitive), (EPHEMERAL, ephemeral)) if is_set)


@dataclass(slots=True, eq=False)
class Resource:
    mode: Mode
    type: str
    name: str
    block: Block
    content: Content
    repetition: Attribute | None  # count, for_each or enabled
    provider: ProviderChoice
    depends_on: list[Expression]
    conditions: list[Condition]
    provisioners: list[Content]  # and connection blocks


@dataclass(slots=True, eq=False)
class ModuleCall:
    name: str
    block: Block
    source: Attribute | None
    version: Attribute | None
    content: Content
    repetition: Attribute | None
    providers: dict[ProviderName, ProviderChoice]
    depends_on: list[Expression]


@dataclass(slots=True, eq=False)
class Provider:
    name: ProviderName
    block: Block
    content: Content
    repetition: Attribute | None

    @property
    def is_empty(self) -> bool:
        return not (self.content.attributes or self.content.blocks or self.repetition)


@dataclass(slots=True, eq=False)
class Aside:
    """A check or import block: nothing can refer to it, but its expressions must hold."""

    block: Block
    conditions: list[Condition]
    expressions: list[Expression]
    repetition: Attribute | None = None


Declaration: TypeAlias = Variable | Local | Output | Resource | ModuleCall | Provider | Aside


class Requirement(NamedTuple):
    """An entry of `required_providers`."""

    source: str | None
    version: str | None
    aliases: frozenset[ProviderName]


@dataclass(eq=False)
class ModuleConfig:
    declarations: dict[Key, Declaration] = field(default_factory=dict)
    requirements: dict[str, Requirement] = field(default_factory=dict)
    settings: list[Block] = field(default_factory=list)  # the `terraform` blocks, overrides last
    scoped: dict[Key, Key] = field(default_factory=dict)  # each data source of a check, and that check
    moves: dict[Steps, Steps] = field(default_factory=dict)  # the `moved` blocks
    incomplete: bool = False  # something was not read, so a name that seems undeclared may not be

    def names(self, kind: str) -> list[str]:
        return [name for found, name in self.declarations if found == kind]

    def provider_type(self, local_name: str) -> str:
        """The provider's own name, which `required_providers` may have given another."""
        requirement = self.requirements.get(local_name)
        if requirement is None or requirement.source is None:
            return local_name
        return requirement.source.rpartition("/")[2].lower()
