"""From each top-level block to its declaration."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.constraints import Constraint, read_constraint
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.syntax import Attribute, Block, Call, Expression, Literal, Name, ObjectOf, Splat, TupleOf
from policy_gate.terraform.literals import is_identifier
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import (
    Aside,
    Content,
    Mode,
    ModuleCall,
    Output,
    Provider,
    ProviderChoice,
    ProviderName,
    Requirement,
    Resource,
    Variable,
)
from policy_gate.terraform.problems import Problems, failed_at
from policy_gate.values.value import Value, is_null

_RESOURCE_ARGUMENTS = frozenset({"count", "for_each", "provider", "depends_on"})
_RESOURCE_BLOCKS = {"lifecycle": 0, "provisioner": 1, "connection": 0}
_MANAGED_META = _RESOURCE_ARGUMENTS | _RESOURCE_BLOCKS.keys()
_DATA_META = _RESOURCE_ARGUMENTS | {"lifecycle"}
_MODULE_META = frozenset({"source", "version", "providers", "count", "for_each", "depends_on", "lifecycle"})
_RESERVED_VARIABLES = _MODULE_META | {"locals", "provider", "_"}
_PROVIDER_META = frozenset({"alias", "version", "for_each", "count", "depends_on", "source"})
META_ARGUMENTS = {
    "resource": _MANAGED_META,
    "data": _DATA_META,
    "ephemeral": _DATA_META,
    "module": _MODULE_META,
    "provider": _PROVIDER_META,
}
_MANAGED_LIFECYCLE = (
    *("enabled", "create_before_destroy", "prevent_destroy"),
    *("ignore_changes", "replace_triggered_by", "destroy"),
)
_CONDITIONS = {"precondition": 0, "postcondition": 0}
_VARIABLE_ARGUMENTS = (
    *("type", "default", "description", "sensitive"),
    *("ephemeral", "nullable", "deprecated", "const"),
)
_PROVISIONER_KEYWORDS = {"when": ("create", "destroy"), "on_failure": ("continue", "fail")}
_WITHDRAWN_PROVISIONERS = ("chef", "habitat", "puppet", "salt-masterless")
_TERRAFORM_DATA_ARGUMENTS = ("input", "triggers_replace")


def read_variable(block: Block, problems: Problems, layers: Sequence[Block] = ()) -> Variable:
    """If the block is the result of overriding, `layers` are the blocks as written."""
    body = block.body
    forms.expect(block, problems, (), _VARIABLE_ARGUMENTS, {"validation": 0})
    _check_deprecation(block, problems)
    variable = Variable(
        block.labels[0],
        block,
        sensitive=forms.flag(body, "sensitive", problems),
        ephemeral=forms.flag(body, "ephemeral", problems),
        nullable=forms.flag(body, "nullable", problems, default=True),
        description=forms.text(body, "description", problems),
        conditions=forms.conditions(body, ("validation",), problems),
    )
    if variable.name in _RESERVED_VARIABLES:
        problems.refuse(
            f'A variable cannot be called "{variable.name}": module blocks use that', block.header
        )
    for position, layer in enumerate(layers or [block]):
        _add_type_and_default(variable, layer, position > 0, problems)
    if (default := body.attributes.get("default")) and is_null(variable.default) and not variable.nullable:
        problems.refuse(f"var.{variable.name} is not nullable, so its default cannot be null", default.span)
    return variable


def _check_deprecation(block: Block, problems: Problems) -> None:
    reason = forms.text(block.body, "deprecated", problems)
    if reason is not None and not reason.strip():
        span = block.body.attributes["deprecated"].span
        problems.refuse('"deprecated" cannot be blank', span, "Say what to use instead.")


def _add_type_and_default(variable: Variable, layer: Block, is_override: bool, problems: Problems) -> None:
    """As in a plan, each block converts the default anew, and only the first one's optional() values last."""
    own = _constraint(layer, problems)
    if own and is_override:
        variable.constraint = replace(variable.constraint or Constraint(own.type), type=own.type)
    elif own:
        variable.constraint = own
    default = layer.body.attributes.get("default")
    if written := default or layer.body.attributes.get("type"):
        value, variable.default = variable.default, failed_at(written.span)
        with problems.collecting(written.span):
            if default:
                value = _suited(variable, evaluate(default.value, forms.CONSTANTS), own)
            if is_override and variable.constraint:
                value = _suited(variable, value, Constraint(variable.constraint.type))
                value = _suited(variable, value, variable.constraint)
            variable.default = value


def _constraint(block: Block, problems: Problems) -> Constraint | None:
    if declared := block.body.attributes.get("type"):
        with problems.collecting(declared.span):
            return read_constraint(_spelt_out(declared.value), evaluate)
    return None


def _spelt_out(declared: Expression) -> Expression:
    """Old templates write `list` and `map` for `list(any)` and `map(any)`."""
    if type(declared) is Name and declared.name in ("list", "map"):
        place = (declared.file, declared.start, declared.end)
        return Call(*place, declared.name, [Name(*place, "any")], False)
    return declared


def _suited(variable: Variable, default: Value, constraint: Constraint | None) -> Value:
    try:
        return constraint.apply(default) if constraint else default
    except TemplateError as error:
        raise TemplateError(f"The default does not suit var.{variable.name}: {error.message}") from None


def read_output(block: Block, problems: Problems) -> Output:
    body = block.body
    optional = ("description", "sensitive", "ephemeral", "depends_on", "deprecated", "type")
    forms.expect(block, problems, ("value",), optional, {"precondition": 0})
    _check_deprecation(block, problems)
    return Output(
        block.labels[0],
        block,
        body.attributes.get("value"),
        forms.flag(body, "sensitive", problems),
        forms.flag(body, "ephemeral", problems),
        forms.text(body, "description", problems),
        forms.dependencies(body, problems),
        forms.conditions(body, ("precondition",), problems),
        _constraint(block, problems),
    )


def read_resource(block: Block, problems: Problems) -> Resource:
    body, managed = block.body, block.type == "resource"
    meta = _MANAGED_META if managed else _DATA_META
    _check_meta_forms(block, meta, _RESOURCE_BLOCKS, problems)
    _refuse_reserved(block, ("locals",), problems)
    lifecycle = forms.only_block(body, "lifecycle", problems)
    resource = Resource(
        cast(Mode, block.type),
        block.labels[0],
        block.labels[1],
        block,
        forms.content_of(body, problems, meta),
        forms.repetition(block, lifecycle, problems),
        ProviderChoice(ProviderName(block.labels[0].partition("_")[0])),
        forms.dependencies(body, problems),
        forms.conditions(lifecycle.body, _CONDITIONS, problems) if lifecycle else [],
        _provisioners(block, problems) if managed else [],
    )
    if lifecycle:
        inner = {**_CONDITIONS, "action_trigger": 0} if managed else _CONDITIONS
        forms.expect(lifecycle, problems, (), _MANAGED_LIFECYCLE if managed else ("enabled",), inner)
        forms.flag(lifecycle.body, "create_before_destroy", problems)
        with problems.collecting():
            resource.depends_on += _lifecycle_references(lifecycle)
    if "provider" in body.attributes:
        with problems.collecting():
            resource.provider = forms.provider_choice(body.attributes["provider"].value)
    if managed and resource.type == "terraform_data":
        _check_terraform_data(resource.content, problems)
    return resource


def _lifecycle_references(lifecycle: Block) -> list[Expression]:
    ignored = lifecycle.body.attributes.get("ignore_changes")
    if ignored and not _names_attributes(ignored.value):
        raise TemplateError("ignore_changes must be a list of attributes, or all", ignored.span)
    triggers = lifecycle.body.attributes.get("replace_triggered_by")
    if triggers is None:
        return []
    items = triggers.value.items if type(triggers.value) is TupleOf else None
    if items is None or not all(map(_names_a_resource, items)):
        raise TemplateError("replace_triggered_by must be a list of resources", triggers.span)
    return items


def _names_attributes(ignored: Expression) -> bool:
    if type(ignored) is TupleOf:
        return all(forms.names_in(forms.unquoted(item)) for item in ignored.items)
    return forms.names_in(forms.unquoted(ignored)) == ["all"]


def _names_a_resource(item: Expression) -> bool:
    names = forms.names_in(item.target if type(item) is Splat else forms.unquoted(item))
    return names is not None and names[0] not in ("var", "local", "data", "module")


def _check_meta_forms(block: Block, meta: frozenset[str], blocks: dict[str, int], problems: Problems) -> None:
    """A meta-argument in the wrong form would otherwise be dropped without a word."""
    for inner in block.body.blocks:
        if inner.type in meta and inner.type in blocks:
            forms.has_labels(inner, blocks[inner.type], problems)
        elif inner.type in meta:
            problems.refuse(f'"{inner.type}" is an argument, not a block', inner.header)
    for name in blocks:
        if name in meta and name in block.body.attributes:
            problems.refuse(f'"{name}" is a block, not an argument', block.body.attributes[name].span)


def _refuse_reserved(block: Block, kinds: Sequence[str], problems: Problems) -> None:
    for inner in block.body.blocks:
        if inner.type in kinds:
            problems.refuse(f'A "{block.type}" block cannot hold a "{inner.type}" block', inner.header)


def _provisioners(block: Block, problems: Problems) -> list[Content]:
    forms.only_block(block.body, "connection", problems)
    for inner in (each for each in block.body.blocks if each.type == "provisioner" and each.labels):
        forms.only_block(inner.body, "connection", problems)
        if inner.labels[0] in _WITHDRAWN_PROVISIONERS:
            problems.refuse(f'The "{inner.labels[0]}" provisioner no longer exists', inner.header)
    found = [inner.body for inner in block.body.blocks if inner.type in ("provisioner", "connection")]
    for body in found:
        for name, keywords in _PROVISIONER_KEYWORDS.items():
            with problems.collecting():
                given = body.attributes.get(name)
                if given and ".".join(forms.names_in(forms.unquoted(given.value)) or ()) not in keywords:
                    raise TemplateError(f'"{name}" must be {" or ".join(keywords)}', given.span)
    return [forms.content_of(body, problems, _PROVISIONER_KEYWORDS) for body in found]


def _check_terraform_data(content: Content, problems: Problems) -> None:
    for name, attribute in content.attributes.items():
        if name not in _TERRAFORM_DATA_ARGUMENTS:
            problems.refuse(f'terraform_data takes no argument "{name}"', attribute.span)
    for name, nested in content.blocks.items():
        if name != "store" and not problems.has_refused(nested[0].block.header):
            problems.refuse(f'terraform_data takes no "{name}" block', nested[0].block.header)


def read_module_call(block: Block, problems: Problems) -> ModuleCall:
    body = block.body
    _check_meta_forms(block, _MODULE_META, {"lifecycle": 0}, problems)
    lifecycle = forms.only_block(body, "lifecycle", problems)
    if lifecycle:
        forms.expect(lifecycle, problems, (), ("enabled",))
    call = ModuleCall(
        block.labels[0],
        block,
        body.attributes.get("source"),
        body.attributes.get("version"),
        forms.content_of(body, problems, _MODULE_META),
        forms.repetition(block, lifecycle, problems),
        {},
        forms.dependencies(body, problems),
    )
    if call.source is None:
        problems.refuse('The "module" block needs the argument "source"', block.header)
    for name, nested in call.content.blocks.items():
        problems.refuse(f'A "module" block cannot hold a "{name}" block', nested[0].block.header)
    call.content.blocks.clear()
    if "providers" in body.attributes:
        with problems.collecting():
            call.providers = _passed_providers(body.attributes["providers"].value)
    return call


def _passed_providers(expression: Expression) -> dict[ProviderName, ProviderChoice]:
    if type(expression) is not ObjectOf:
        raise TemplateError("providers must map the module's providers to the caller's", expression.span)
    return {_provider_key(key): forms.provider_choice(value) for key, value in expression.items}


def _provider_key(key: Expression) -> ProviderName:
    if type(key) is Literal and type(key.value) is str:
        name, _, alias = key.value.partition(".")
        return ProviderName(name, alias)
    return forms.provider_choice(key).provider


def read_provider(block: Block, problems: Problems) -> Provider:
    attributes = block.body.attributes
    _refuse_reserved(block, ("lifecycle", "locals"), problems)
    with problems.collecting():
        forms.check_provider_name(block.labels[0], block.header)
    for name in ("count", "depends_on", "source"):
        if name in attributes:
            problems.refuse(f'A "provider" block cannot have "{name}"', attributes[name].span)
    alias = forms.text(block.body, "alias", problems) or ""
    if alias and not is_identifier(alias):
        problems.refuse("A provider's alias must be a valid name", attributes["alias"].span)
    if "for_each" in attributes and not alias:
        problems.refuse("A provider with for_each needs an alias", attributes["for_each"].span)
    content = forms.content_of(block.body, problems, _PROVIDER_META)
    return Provider(ProviderName(block.labels[0], alias), block, content, attributes.get("for_each"))


def read_check(block: Block, problems: Problems) -> Aside:
    forms.expect(block, problems, blocks={"data": 2, "assert": 0})
    if not any(inner.type == "assert" for inner in block.body.blocks):
        problems.refuse('A "check" block needs an "assert" block', block.header)
    return Aside(block, forms.conditions(block.body, ("assert",), problems), [])


def read_import(block: Block, problems: Problems) -> Aside:
    forms.expect(block, problems, ("to",), ("id", "identity", "provider", "for_each"))
    attributes = block.body.attributes
    given = [attributes[name].value for name in ("id", "identity") if name in attributes]
    if not given:
        problems.refuse('The "import" block needs the argument "id"', block.header)
    return Aside(block, [], given, attributes.get("for_each"))


def read_requirement(attribute: Attribute) -> Requirement:
    forms.check_provider_name(attribute.name, attribute.span)
    if type(attribute.value) is not ObjectOf:
        return Requirement(None, _string(attribute.value), frozenset())
    items = {_string(key): value for key, value in attribute.value.items}
    for name in items.keys() - {"source", "version", "configuration_aliases"}:
        raise TemplateError(f'A required provider has no argument "{name}"', attribute.span)
    aliases = items.get("configuration_aliases")
    listed = aliases.items if type(aliases) is TupleOf else []
    return Requirement(
        _provider_source(items["source"]) if "source" in items else None,
        _string(items["version"]) if "version" in items else None,
        frozenset(forms.provider_choice(item).provider for item in listed),
    )


def _provider_source(expression: Expression) -> str:
    source = _string(expression)
    parts = source.split("/")
    if len(parts) > 3 or not all(parts):
        raise TemplateError("A provider's source is written as [HOST/]NAMESPACE/TYPE", expression.span)
    if len(parts) > 1 and parts[-1].startswith("terraform-"):
        hint = "That is how its repository is named. Leave out the prefix."
        raise TemplateError('A provider\'s type cannot start with "terraform-"', expression.span, hint)
    return source


def _string(expression: Expression) -> str:
    value = evaluate(expression, forms.CONSTANTS)
    if type(value) is int:
        return str(value)
    if type(value) is not str:
        raise TemplateError("A provider's source and version are strings", expression.span)
    return value
