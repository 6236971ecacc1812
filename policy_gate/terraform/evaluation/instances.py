"""Instances of modules and resources, and what names mean inside a module."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import did_you_mean
from policy_gate.hcl.scope import Lazy, Scope
from policy_gate.terraform.evaluation.expansion import NO_CAUSES, Expansion, InstanceKey
from policy_gate.terraform.evaluation.objects import resource_object
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.loading.declarations import Key, ModuleCall, Provider, Resource
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.problems import failed
from policy_gate.terraform.provider.facts import BlockFacts
from policy_gate.values.access import get_attribute
from policy_gate.values.marks import Cause, Reference
from policy_gate.values.operators import index
from policy_gate.values.presence import presence_as
from policy_gate.values.types import ANY
from policy_gate.values.value import Presence, Unknown, Value, with_marks


@dataclass(eq=False, slots=True)
class Configured:
    """One instance of a resource, data source, provider or module call."""

    declaration: Resource | Provider | ModuleCall
    module: "ModuleInstance"  # the one that declares it
    address: str
    key: InstanceKey
    scope: Scope
    stand_in: frozenset[Cause]
    values: dict[str, Value] = field(default_factory=dict)  # as the provider would get them
    written: dict[str, Value] = field(default_factory=dict)  # before conversion and defaults
    facts: BlockFacts | None = None
    provider: str = ""  # the address of a resource's provider configuration
    child: "ModuleInstance | None" = None  # of a module call whose code was read
    assumed: set[tuple[str, ...]] = field(default_factory=set)  # the attributes that --value gives
    overwritten: frozenset[str] = frozenset()  # a data source's arguments that do not tell its result

    def as_object(self, resource: Resource) -> Value:
        """What an expression sees of it."""
        values = self.values
        if unknown := self.overwritten.difference(path[0] for path in self.assumed):
            values = {name: value for name, value in values.items() if name not in unknown}
        return resource_object(resource, self.address, values, self.facts)


class Instances(Lazy):
    """All instances of one block, as an expression sees them."""

    __slots__ = ("_splats", "_whole", "expansion", "members")

    def __init__(self, expansion: Expansion, members: dict[InstanceKey, Configured]) -> None:
        self.expansion = expansion
        self.members = members
        self._whole: list[Value] = []
        self._splats: dict[object, Value] = {}

    def splat_results(self) -> dict[object, Value]:
        return self._splats

    def step(self, key: str | int) -> Value | Lazy:
        if self.expansion.unknown:
            stand_in = _StandIn(self.members[None], self.expansion.unknown)
            return stand_in.step(key) if self.expansion.form == "single" else stand_in
        if self.expansion.form == "count" and isinstance(key, str) and key.isidentifier():
            hint = f"Choose one, as in [0].{key}, or take all with [*].{key}."
            raise TemplateError(f'With count, this is a list of instances, which has no "{key}"', hint=hint)
        member = self.members.get(None if self.expansion.form == "single" else key)
        if member is None or member.child is None:
            return index(self.force(), key)
        outputs = _Outputs(member.child)
        return outputs.step(key) if self.expansion.form == "single" else outputs

    def force(self) -> Value:
        if not self._whole:
            self._whole.append(self._assemble())
        return self._whole[0]

    def _assemble(self) -> Value:
        if self.expansion.unknown:
            return Unknown(self.expansion.unknown, not_null=self.expansion.form != "single")
        objects = [_object(member) for member in self.members.values()]
        if self.expansion.form == "single":
            return objects[0] if objects else None
        if self.expansion.form == "count":
            return tuple(objects)
        return dict(zip(map(str, self.members), objects, strict=True))


def _object(member: Configured) -> Value:
    if isinstance(member.declaration, Resource):
        return member.as_object(member.declaration)
    if member.child is None:
        return Unknown(
            frozenset({Cause("module", member.address)}), not_null=True, presence=Presence.SUPPLIED
        )
    return _Outputs(member.child).force()


class _Outputs(Lazy):
    """One output can be read before the others have a value."""

    __slots__ = ("_module",)

    def __init__(self, module: "ModuleInstance") -> None:
        self._module = module

    def step(self, key: str | int) -> Value:
        config = self._module.node.config
        if ("output", key) not in config.declarations and not config.incomplete:
            hint = did_you_mean(str(key), config.names("output")[:200])
            raise TemplateError(f'{self._module.node.prefix[:-1]} has no output "{key}"', hint=hint)
        return self._module.values.get(("output", str(key)), failed(f"{self._module.prefix}{key}"))

    def force(self) -> Value:
        return {name: self.step(name) for name in self._module.node.config.names("output")}


class _StandIn(Lazy):
    """An instance that may not exist. Even its configured arguments are unknown to others."""

    __slots__ = ("_causes", "_member")

    def __init__(self, member: Configured, causes: frozenset[Cause]) -> None:
        self._member = member
        self._causes = causes

    def step(self, key: str | int) -> Value:
        """The instance may not be there, which only `try` can turn into a value."""
        if not isinstance(self._member.declaration, Resource):
            return Unknown(self._causes, presence=self._presence_of(key))
        unknown = Unknown(self._causes, presence=self._presence_of(key))
        return with_marks(unknown, frozenset({Reference(self._member.address, str(key))}))

    def _presence_of(self, key: str | int) -> Presence:
        child = self._member.child
        whole = _Outputs(child).step(key) if child else get_attribute(_object(self._member), str(key))
        return presence_as(whole, ANY)

    def force(self) -> Value:
        return Unknown(self._causes, presence=Presence.SUPPLIED)


class ModuleInstance:
    """The context of every expression in one instance of a module."""

    def __init__(
        self, node: ModuleNode, caller: Configured | None, functions: Functions, fixed: Mapping[str, Value]
    ) -> None:
        self.node = node
        self.caller = caller
        self.address = caller.address if caller else ""
        self.prefix = f"{self.address}." if caller else ""
        self.stand_in = caller.stand_in if caller else NO_CAUSES
        self.values: dict[Key, Value] = {}  # of variables, locals and outputs
        self.blocks: dict[Key, Instances] = {}
        self.scope = Scope(self, {})
        self.call = functions.call
        self.snapshot = functions.snapshot
        self.fixed = fixed  # `path` and `terraform`
        self._names: dict[str, Value | Lazy] = dict(fixed)

    def lookup(self, name: str) -> Value | Lazy:
        if name not in self._names:
            is_kind = name in ("var", "local", "module", "data", "ephemeral", "resource")
            self._names[name] = _Names(self, name, "") if is_kind else _Names(self, "resource", f"{name}.")
        return self._names[name]


# The name is left out, since it may be a password that was typed without quotes.
_UNDECLARED = failed("an undeclared name")


class _Names(Lazy):
    """`var`, `data`, `data.TYPE` and the like.

    Every reference was checked when the module was read, so whatever is missing has been reported.
    """

    __slots__ = ("_kind", "_module", "_type")

    def __init__(self, module: ModuleInstance, kind: str, type_prefix: str) -> None:
        self._module = module
        self._kind = kind
        self._type = type_prefix

    def step(self, key: str | int) -> Value | Lazy:
        name = (self._kind, f"{self._type}{key}")
        if name in self._module.values:
            return self._module.values[name]
        if name in self._module.blocks:
            return self._module.blocks[name]
        if self._kind in ("data", "ephemeral", "resource") and not self._type:
            return _Names(self._module, self._kind, f"{key}.")
        return _UNDECLARED if self._kind == "resource" else failed(".".join(name))

    def force(self) -> Value:
        return _UNDECLARED
