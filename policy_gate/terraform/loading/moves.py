"""`moved`, `removed` and `import` blocks. They change no value, but must fit the configuration."""

from policy_gate.diagnostics import TemplateError
from policy_gate.hcl.syntax import Attribute, Block, Expression, GetAttribute, Index, Literal
from policy_gate.model.stack import Steps
from policy_gate.terraform.literals import quote
from policy_gate.terraform.loading import forms
from policy_gate.terraform.loading.declarations import Key, ModuleConfig, Resource, spell
from policy_gate.terraform.problems import Problems

_Address = tuple[object, ...]


def check_moves(blocks: list[Block], config: ModuleConfig, problems: Problems) -> None:
    moves: list[tuple[Attribute, Attribute]] = []
    imported: set[_Address] = set()
    for block in blocks:
        attributes = block.body.attributes
        with problems.collecting():
            if block.type == "moved" and forms.expect(block, problems, ("from", "to")):
                _check_moved(attributes["from"], attributes["to"], config)
                moves.append((attributes["from"], attributes["to"]))
                config.moves[_steps(attributes["from"])] = _steps(attributes["to"])
            elif block.type == "removed":
                inner = {"lifecycle": 0, "provisioner": 1, "connection": 0}
                if forms.expect(block, problems, ("from",), blocks=inner):
                    _check_removed(attributes["from"], config)
            elif block.type == "import" and "to" in attributes:
                _check_import_target(attributes["to"], config, imported)
                _check_import_provider(attributes, config)
    with problems.collecting():
        _check_together(moves)


def _exact(attribute: Attribute) -> _Address:
    """The address with its keys. A key that is not a literal equals no other."""
    steps: list[object] = []
    node = attribute.value
    while isinstance(node, GetAttribute | Index):
        if isinstance(node, GetAttribute):
            steps.append(node.name)
        else:
            steps.append((node.key.value,) if type(node.key) is Literal else object())
        node = node.target
    return (_address(attribute)[0], *reversed(steps))


def _steps(attribute: Attribute) -> Steps:
    def spelt(step: object) -> str:
        if not isinstance(step, tuple):
            return step if isinstance(step, str) else "[?]"
        return f"[{quote(step[0]) if isinstance(step[0], str) else step[0]}]"

    return tuple(map(spelt, _exact(attribute)))


def _check_together(moves: list[tuple[Attribute, Attribute]]) -> None:
    targets: dict[_Address, _Address] = {}
    sources: dict[_Address, _Address] = {}
    for source, target in moves:
        old, new = _exact(source), _exact(target)
        if targets.setdefault(old, new) != new or sources.setdefault(new, old) != old:
            raise TemplateError("Another move has this source or this target", source.span)
    # The moves now form chains and rings. Taking the chains away leaves the rings.
    for address in targets.keys() - sources.keys():
        end = address
        while end in targets:
            end = targets.pop(end)
    for source, _ in moves:
        if _exact(source) in targets:
            raise TemplateError("The moves from here lead back to where they began", source.span)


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


def _check_removed(source: Attribute, config: ModuleConfig) -> None:
    if _has_key(source.value) or _address(source)[0] == "data":
        raise TemplateError("Only a whole resource or module can be removed", source.span)
    _check_gone(source, config)


def _check_gone(source: Attribute, config: ModuleConfig) -> None:
    key = _own_key(_address(source))
    if key is not None and key in config.declarations:
        raise TemplateError(f"{spell(key)} is said to be gone, but is still declared", source.span)


def _check_import_target(target: Attribute, config: ModuleConfig, imported: set[_Address]) -> None:
    if (address := _exact(target)) in imported:
        raise TemplateError("Another import has this target", target.span)
    imported.add(address)
    names = _address(target)
    key = _own_key(names[:2])
    if key is not None and key not in config.declarations and not config.incomplete:
        raise TemplateError(f"The import's target {spell(key)} is not declared", target.span)


def _check_import_provider(attributes: dict[str, Attribute], config: ModuleConfig) -> None:
    names, given = _address(attributes["to"]), attributes.get("provider")
    if given is None:
        return
    hint = "Choose the provider where the resource is declared, and leave it out here."
    if names[0] == "module":
        raise TemplateError("An import into a module takes no provider", given.span, hint)
    resource = config.declarations.get(("resource", ".".join(names)))
    chosen = forms.provider_choice(given.value).provider
    if isinstance(resource, Resource) and not (
        resource.provider.written and resource.provider.provider == chosen
    ):
        raise TemplateError("The import's target does not name the same provider", given.span, hint)
