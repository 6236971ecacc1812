"""What the gate reads, as OpenTofu does, but RFS's Terraform may not.

RFS does not publish its version. It takes `import` blocks, which came with Terraform 1.5, so whatever is
newer than that is in doubt, and none of it is known to be refused.
"""

from collections.abc import Iterator

from policy_gate.hcl.syntax import Block, Call, For, GetAttribute, Index, Literal, Name
from policy_gate.model.policy import Hit
from policy_gate.preflight.objections import objection
from policy_gate.preflight.templates import UploadedModule, expressions_of, nodes_in, plain_string
from policy_gate.preflight.versions import is_narrow
from policy_gate.source import Span

_OLDEST_LIKELY = "1.5.7"
_OPENTOFU, _RECENT = "OpenTofu", "a recent Terraform"
_FUNCTIONS = {
    **dict.fromkeys(("base64gunzip", "cidrcontains", "urldecode"), _OPENTOFU),
    "issensitive": "Terraform 1.8",
    "templatestring": "Terraform 1.9",
    "ephemeralasnull": "Terraform 1.10",
    "convert": _RECENT,
}
# By the types of the blocks that lead to it, and then its own type or name.
_SYNTAX = {
    ("removed",): "Terraform 1.7",
    ("import", "for_each"): "Terraform 1.7",
    ("ephemeral",): "Terraform 1.10",
    ("variable", "ephemeral"): "Terraform 1.10",
    ("output", "ephemeral"): "Terraform 1.10",
    ("import", "identity"): "Terraform 1.12",
    ("action",): _RECENT,
    ("variable", "const"): _RECENT,
    ("variable", "deprecated"): _RECENT,
    ("output", "deprecated"): _RECENT,
    ("output", "type"): _RECENT,
    ("resource", "lifecycle", "destroy"): _RECENT,
    ("language",): _OPENTOFU,
    ("provider", "for_each"): _OPENTOFU,
    ("terraform", "encryption"): _OPENTOFU,
}


def check_dialect(module: UploadedModule) -> Iterator[Hit]:
    for body in module.bodies:
        for owner, expression in expressions_of(body):
            for call in (node for node in nodes_in(expression) if isinstance(node, Call)):
                if newer := _newer_function(call.name):
                    yield _doubt(*newer, owner, call.span)
        for block in body.blocks:
            yield from _check_syntax(block, (block.type,), _name(block))
    for block in module.blocks("resource", "data", "ephemeral", "module"):
        yield from _check_enabled(block)
    for block in module.blocks("variable"):
        yield from _check_validations(block)
    for block in module.blocks("terraform"):
        wanted = block.body.attributes.get("required_version")
        if wanted and is_narrow(plain_string(wanted.value), _OLDEST_LIKELY):
            message = "RFS does not publish its version of Terraform, which may not meet required_version"
            yield objection("rfs-terraform-version", message, "required_version", wanted.span)


def _newer_function(function: str) -> tuple[str, str] | None:
    """What to call it, and what it needs. A name that we do not know may be a password that lacks quotes."""
    plain = function.removeprefix("core::")
    if plain in _FUNCTIONS:
        return f"{function}()", _FUNCTIONS[plain]
    if plain.startswith("assume"):
        return "An assume function", _OPENTOFU
    return ("A function with a namespace", "Terraform 1.8") if "::" in function else None


def _check_syntax(block: Block, path: tuple[str, ...], owner: str) -> Iterator[Hit]:
    if needs := _SYNTAX.get(path):
        yield _doubt(f'The "{block.type}" block', needs, owner, block.header)
    for name, attribute in block.body.attributes.items():
        if needs := _SYNTAX.get((*path, name)):
            yield _doubt(f'"{name}" in this {block.type} block', needs, owner, attribute.span)
    if len(path) == 1:
        for inner in block.body.blocks:
            yield from _check_syntax(inner, (*path, inner.type), owner)


def _check_enabled(block: Block) -> Iterator[Hit]:
    """What it turns off is never checked, so here a warning would not be enough."""
    for inner in block.body.blocks:
        if inner.type == "lifecycle" and (enabled := inner.body.attributes.get("enabled")):
            if isinstance(enabled.value, Literal) and enabled.value.value is True:
                yield _doubt('"enabled" in a lifecycle block', _OPENTOFU, _name(block), enabled.span)
            else:
                message = (
                    'Only OpenTofu has "enabled" in a lifecycle block. What it turns off is not checked, '
                    "and it is not known that RFS would leave it out"
                )
                yield Hit(
                    "rfs-lifecycle-enabled", "unknown", message, None, key=_name(block), span=enabled.span
                )


def _check_validations(variable: Block) -> Iterator[Hit]:
    for validation in variable.body.blocks:
        for attribute in validation.body.attributes.values():
            nodes = list(nodes_in(attribute.value))
            own = {
                node.target
                for node in nodes
                if isinstance(node, GetAttribute | Index)
                and _step(node) in variable.labels
                and isinstance(node.target, Name)
                and node.target.name == "var"
            }
            bound = {
                name for node in nodes if isinstance(node, For) for name in (node.key_name, node.value_name)
            }
            others = (
                node
                for node in nodes
                if isinstance(node, Name) and node not in own and node.name not in bound
            )
            if other := next(others, None):
                what = "A validation that refers to anything but its own variable"
                yield _doubt(what, "Terraform 1.9", _name(variable), other.span)
                return


def _step(node: GetAttribute | Index) -> str | None:
    return node.name if isinstance(node, GetAttribute) else plain_string(node.key)


def _name(block: Block) -> str:
    return ".".join([block.type, *block.labels])


def _doubt(what: str, needs: str, owner: str, span: Span) -> Hit:
    if needs == _OPENTOFU:
        message = f"{what} is OpenTofu's own, and Huawei describes RFS as Terraform"
        return objection("rfs-opentofu-only", message, f"{owner}:{what}", span)
    message = f"{what} needs {needs}, and RFS does not publish its version"
    return objection("rfs-terraform-version", message, f"{owner}:{what}", span)
