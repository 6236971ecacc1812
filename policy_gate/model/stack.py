"""A stack after evaluation: plain data for the policies, and a way back to the source."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from policy_gate.errors import GateError
from policy_gate.model.changes import Change
from policy_gate.source import SourceFile, Span
from policy_gate.values.marks import Cause, Pieces
from policy_gate.values.value import Value

Json: TypeAlias = Any
AttributePath: TypeAlias = tuple[str | int, ...]
Steps: TypeAlias = tuple[str, ...]  # the names and bracketed keys of an address
Section: TypeAlias = Literal["resources", "data_sources", "providers", "variables", "outputs", "modules"]
ValueOrigin: TypeAlias = Literal["template", "deployment", "computed", "unknown"]

MASK = "(sensitive)"
MERGED_BLOCK = "dynamic"  # the step for one of several blocks that one unknown stands for
ANY_KEY = "[*]"  # in the address of a stand-in
INSTANCE_KEY = re.compile(r'\[(?:\d+|\*|"(?:[^"\\]|\\.)*")\]')
META_BLOCKS = ("lifecycle", "provisioner", "connection")  # of a resource, and not among its values
POSITION = re.compile(r'\[(\d+|"\d+")\]')  # a key that says only where an instance stands


def names_of(path: AttributePath) -> tuple[str, ...]:
    return tuple(step for step in path if isinstance(step, str))


def entry_of(path: AttributePath) -> AttributePath:
    """The innermost item of a list that the path leads into, or () if none."""
    return path[: max((at + 1 for at, step in enumerate(path) if isinstance(step, int)), default=0)]


class Hole(NamedTuple):
    """An unknown within an entity's values."""

    path: AttributePath
    causes: frozenset[Cause]
    is_set: bool = False  # it stands for a value that will be there, so it is not an omission
    linked: bool = False  # every cause is an attribute of an entity listed in `refs`
    may_be_empty: bool = False  # it will not be null, but may be "", [] or {}
    pieces: Pieces = ()  # of a string, if some of its text is known
    has_free_text: bool = False  # though linked, it may hold what was written beside the link, or elsewhere

    @property
    def is_there(self) -> bool:
        return self.is_set or self.may_be_empty


class Link(NamedTuple):
    """One end of a reference between two entities."""

    section: Section
    type: str
    address: str
    attribute: str  # on that entity: dotted, without list indices


class Schema(Protocol):
    """What a provider says of a type, or of a block within it."""

    @property
    def null_if_omitted(self) -> frozenset[str]: ...

    @property
    def chosen_if_omitted(self) -> frozenset[str]: ...

    @property
    def listed_blocks(self) -> Mapping[str, "Schema"]: ...


@dataclass(slots=True, eq=False)
class Entity:
    """One instance of a resource, data source, provider, variable, output or module call."""

    section: Section
    address: str  # unique in the stack
    type: str  # canonical for resources, the provider's name for providers, else empty
    name: str
    module: str  # empty in the root module
    values: dict[str, Json]  # as in a plan's `after`
    holes: Sequence[Hole] = ()
    sensitive: Sequence[AttributePath] = ()
    read_only: frozenset[str] = frozenset()  # attributes that only the provider sets; not among the holes
    left_to_provider: frozenset[str] = frozenset()  # omitted arguments that a plan flags as unknown
    schema: Schema | None = None  # None if there are no facts on its type
    written_type: str = ""  # the type as the template spells it
    key: str | int | None = None  # from count or for_each
    provider: str = ""  # the address of the provider configuration
    provider_source: str | None = None  # its provider's source address, if one is written
    stand_in: frozenset[Cause] = frozenset()  # why the number of instances is unknown, if it is
    refs: dict[str, list[Link]] = field(default_factory=dict)  # by this entity's dotted attribute
    referrers: list[Link] = field(default_factory=list)
    # Dotted attributes whose literal may be a resource's unknown name or address, each with one such.
    may_name: Sequence[tuple[str, Link]] = ()

    def open_name(self, attribute: str) -> Hole | None:
        """The unknown at the attribute, if a literal could equal it. None can foretell a computed value."""
        holes = self.holes_over(attribute)
        return next((hole for hole in holes if any(cause.kind != "computed" for cause in hole.causes)), None)

    def holes_over(self, attribute: str) -> list[Hole]:
        """The unknowns at a dotted name, and the unknown blocks that may hold it."""
        names = tuple(attribute.split("."))
        starting = (hole for hole in self.holes if hole.path[:1] == names[:1])
        return [hole for hole in starting if (own := names_of(hole.path)) == names[: len(own)]]

    def name_at_position(self, address: str, mask: Callable[[str], str]) -> list[Json]:
        """Its name, if the address that it counts under has an index, which may pass to another resource."""
        is_named = "name" in self.values and POSITION.search(address)
        return [self.without_secrets(self.values["name"], ("name",), mask)] if is_named else []

    def hidden_names(self, address: str, mask: Callable[[str], str]) -> list[str]:
        """The names that would tell likewise, but that may not be stored."""
        naming = [name for name in self.naming if name in self.values] if POSITION.search(address) else []
        values = {name: self.values[name] for name in naming}
        return [str(values)] if self.without_secrets(values, (), mask) != values else []

    @property
    def naming(self) -> tuple[str, ...]:
        further = (name for name in ("organization", "domain", "domain_name") if name in self.values)
        return ("name", "bucket", *(["key"] if self.type.endswith("_object") else ()), *further)

    def without_secrets(self, item: Json, path: AttributePath, mask: Callable[[str], str]) -> Json:
        """What lies at the path, fit to be digested: the digest of a weak password can be searched for."""
        if any(path[: len(secret)] == secret for secret in self.sensitive):
            return None
        if isinstance(item, dict):
            return {key: self.without_secrets(value, (*path, key), mask) for key, value in item.items()}
        if isinstance(item, list):
            return [self.without_secrets(value, (*path, index), mask) for index, value in enumerate(item)]
        return mask(item) if isinstance(item, str) else item


class Recipe(NamedTuple):
    """Digests of how an unknown value is made."""

    public: str  # with its secrets left out
    full: str  # with them, so it must never be written anywhere
    # Of JSON that is partly known: its text without secrets, and with `${DIGEST}` for each unknown.
    document: str = ""
    guards: str = (
        ""  # a line for each condition that the unknown must meet: whose it is, a space and a digest
    )
    is_reference: bool = True  # no known text takes part, as far as can be told
    hidden: frozenset[str] = frozenset()  # a digest of each thing that `public` leaves out. Never written


class Step(NamedTuple):
    """One hop from an attribute towards the origin of its value."""

    what: str
    span: Span | None  # None for a flag or an environment variable
    value: str | None = None  # short and already masked


class Share(NamedTuple):
    """Of the arguments that set a value. Waivers on them cover it only if none is left open."""

    waived: frozenset[Step] = frozenset()
    open: frozenset[str] = frozenset()  # those that may have set it in place of the waived ones
    joint: frozenset[Step] = frozenset()  # the waived ones that cover it only together


class Place(NamedTuple):
    block: Span  # the header of the entity's block, or of the nearest nested block on the path
    attribute: Span | None = None  # `name = value`
    value: Span | None = None


class GivenSecret(NamedTuple):
    at: Span
    text: str
    doubts: frozenset[Cause]  # the unknowns that decide whether it is the secret, if any do
    files: tuple[str, ...] = ()  # where it is written, if it is only one of the values that an input may have


class Explainer(Protocol):
    """Answers questions afterwards, so that a passing run pays for none of them."""

    def place(self, address: str, path: AttributePath) -> Place | None:
        """Where the path is written. None if there is no source, as in a plan."""

    def trace(self, address: str, path: AttributePath) -> list[Step]:
        """The steps from the attribute back to the origin of its value."""

    def origin(self, address: str, path: AttributePath) -> ValueOrigin:
        """Whether the value at the path is written in the template, given at deployment or computed."""

    def given_secrets(self, address: str, path: AttributePath) -> list[GivenSecret]:
        """The given texts that the secrets at the path are made of, and where each is given."""

    def enclosing(self, address: str, path: AttributePath) -> list[Span]:
        """The whole attribute, each block around it, then each module call that leads there."""

    def shares(self, is_waived: Callable[[Step], bool | None]) -> Callable[[str, AttributePath], Share]:
        """For the value at an address and path. `is_waived` gives None for a step that is no argument."""

    def recipes(self, moved: Mapping[str, str]) -> Callable[[str, AttributePath], Recipe]:
        """For the unknown at an address and path. `moved` gives the addresses that entities count under."""


class Masker(Protocol):
    """Hides the secrets of one stack."""

    def mask(self, text: str) -> str:
        """The text with every secret of the stack replaced by `MASK`."""

    def secret_spans(self, file: SourceFile) -> list[Span]:
        """The stretches of a file that hold a secret."""

    def texts(self) -> set[str]:
        """The secrets themselves."""

    def add(self, value: str) -> None:
        """Hide one more."""


class Declared(NamedTuple):
    """What a module's code declares, whether or not the module has an instance."""

    call: dict[str, Json]  # the `source` and `version` that it is called with
    providers: dict[str, tuple[str | None, str | None]]  # each required one's source and version
    variables: dict[str, Json]
    outputs: dict[str, Json]
    children: dict[str, "Declared"]  # by the call's name
    required_version: str | None = None


class Extras(Protocol):
    """What a template holds besides its entities. It is evaluated only for the rules that read it."""

    def allowed_values(self, name: str) -> Sequence[Value] | None:
        """Every value that a root variable may have, if they are few enough to list."""

    def with_meta_arguments(self, entity: Entity) -> Entity:
        """The entity with `lifecycle`, `provisioner`, `count`, `type` and the like among its values."""

    def as_written(self, entity: Entity) -> dict[str, Json]:
        """The entity's values without defaults, and before a provider converts them."""

    def converted_arguments(self, entity: Entity, names: Set[str]) -> tuple[dict[str, Json], list[Hole]]:
        """Those of a call's named arguments that a type changes, as the module gets them, and their holes."""

    def declared(self) -> Declared:
        """Of the root module."""

    def locals(self, is_wanted: Callable[[str], bool]) -> list[Entity]:
        """The locals of each module instance that has any, as the values of an entity."""


@dataclass(frozen=True, slots=True)
class GivenValue:
    """The value that won for a root variable, as it was checked."""

    hcl: str = field(repr=False)  # an expression on one line
    string: str | None = field(repr=False)  # the text itself, if the value is a string
    sensitive: bool
    source: str  # a variable file's name, `--var NAME` or `TF_VAR_NAME`


class OverriddenValue(NamedTuple):
    """What a file gives a root variable, where a later source wins."""

    name: str
    source: str
    value: Value
    place: Span


class ModuleUse(NamedTuple):
    """What became of the code of a root module, or of one module call."""

    folder: str  # as reports show it
    is_called: bool  # by a module block, or as a Terragrunt unit's source
    has_instance: bool
    declared: frozenset[str]  # its resources, as TYPE.NAME
    created: frozenset[str]  # those that have an instance, or a stand-in
    calls: Mapping[
        str, tuple[str | None, str | None]
    ]  # each one's source and version, by a key such as `a.b`
    variable_files: frozenset[str] = frozenset()  # that a Terragrunt unit reads for it

    @property
    def is_created(self) -> bool:
        return bool(self.created) if self.declared else self.has_instance


class BackendSecret(NamedTuple):
    """An argument that holds secrets which are written in the template, and that no entity has.

    Its path begins with `backend` or `cloud`. Or else it is a resource's address, `connection` and the
    argument's name, or a variable's address, `overridden` and the name of a file.
    """

    place: Span
    texts: frozenset[str]


@dataclass(eq=False)
class Stack:
    entities: dict[str, Entity]  # by address, in a stable order
    explainer: Explainer
    masker: Masker
    settings: dict[str, Json] = field(default_factory=dict)  # the root module's `terraform` block
    sources: Mapping[str, SourceFile] = field(default_factory=dict)  # parsed files, by shown path
    region: str | None = None  # of the default provider, if known
    errors: list[GateError] = field(default_factory=list)  # any one makes the check incomplete
    warnings: list[GateError] = field(default_factory=list)
    given: dict[str, GivenValue] = field(default_factory=dict)  # by name; defaults are not among them
    overridden: Sequence[OverriddenValue] = field(default=(), repr=False)
    extras: Extras | None = None  # of a template
    plan: dict[str, Json] | None = None  # the JSON, if the stack was read from a plan
    changes: Sequence[Change] | None = None  # of a template, once RFS has made an execution plan of it
    moves: Mapping[Steps, Mapping[Steps, Steps]] = field(default_factory=dict)  # by their module's calls
    has_imports: bool = False  # the template has an `import` block
    modules: Sequence[ModuleUse] = ()  # of a template that was evaluated to its end
    outputs: Mapping[str, Value] = field(default_factory=dict, repr=False)  # of a template, not masked
    workspace: str | None = None  # of a template, if it is known
    assumed: Mapping[str, str] = field(default_factory=dict)  # what --value gave, by address; not masked
    backend_secrets: Mapping[AttributePath, BackendSecret] = field(default_factory=dict, repr=False)
    # The paths that may belong among those, if an unknown has it so. Each begins with an address.
    doubted_secrets: Mapping[AttributePath, frozenset[Cause]] = field(default_factory=dict)
    backend_holes: Sequence[Hole] = ()  # the unknowns in `settings`
    assumable: Callable[[], Iterable[str]] = tuple  # the addresses that it could give
    varies_by_command: bool = False  # Terragrunt may give `plan` other values than `apply`

    def backend(self) -> Entity:
        """Where the state is kept. It has no address, so what is said of it concerns the whole stack."""
        values = {name: body for name, body in self.settings.items() if name in ("backend", "cloud")}
        return Entity("variables", "", "", "", "", values, self.backend_holes)

    def types(self) -> set[str]:
        """Every type that a rule can meet, under any of its names. A plan also has those that it deletes."""
        found = {name for entity in self.entities.values() for name in (entity.type, entity.written_type)}
        found.update(change.type for change in self.changes or ())
        return found.union(change["type"] for change in (self.plan or {}).get("resource_changes") or ())
