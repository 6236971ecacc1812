"""`moved`, `removed` and `import` blocks. They change no value, but must fit the configuration."""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.syntax import Attribute, Block, Expression, GetAttribute, Index
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import Key, ModuleConfig, spell
from policy_gate.terraform.problems import Problems


def check_moves(blocks: list[Block], config: ModuleConfig, problems: Problems) -> None:
    for block in blocks:
        attributes = block.body.attributes
        with problems.collecting():
            if block.type == "moved" and forms.expect(block, problems, ("from", "to")):
                _check_moved(attributes["from"], attributes["to"], config)
            elif block.type == "removed":
                inner = {"lifecycle": 0, "provisioner": 1, "connection": 0}
                if forms.expect(block, problems, ("from",), blocks=inner):
                    _check_gone(attributes["from"], config)
            elif block.type == "import" and "to" in attributes:
                _check_import_target(attributes["to"], config)


def _address(attribute: Attribute) -> list[str]:
    names = forms.names_in(attribute.value)
    if names is None or len(names) < 2:
        raise TemplateError(f'"{attribute.name}" must be the address of a resource or module', attribute.span)
    return names


def _own_key(names: list[str]) -> Key | None:
    """None for an address inside another module."""
    if len(names) != 2:
        return None
    return ("module", names[1]) if names[0] == "module" else ("resource", ".".join(names))


def _has_key(expression: Expression) -> bool:
    while isinstance(expression, GetAttribute):
        expression = expression.target
    return isinstance(expression, Index)


def _check_moved(source: Attribute, target: Attribute, config: ModuleConfig) -> None:
    old, new = _address(source), _address(target)
    if (old[-2] == "module") != (new[-2] == "module"):
        raise TemplateError("A move is between two resources or between two modules", target.span)
    if not _has_key(source.value) and not _has_key(target.value):
        _check_gone(source, config)


def _check_gone(source: Attribute, config: ModuleConfig) -> None:
    key = _own_key(_address(source))
    if key is not None and key in config.declarations:
        raise TemplateError(f"{spell(key)} is said to be gone, but is still declared", source.span)


def _check_import_target(target: Attribute, config: ModuleConfig) -> None:
    names = _address(target)
    key = _own_key(names[:2])
    if key is not None and key not in config.declarations and not config.incomplete:
        raise TemplateError(f"The import's target {spell(key)} is not declared", target.span)
