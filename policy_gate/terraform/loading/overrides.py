"""Override files, which change the blocks of a module's other files."""

from policy_gate.hcl.syntax import Attribute, Block, Body, TupleOf
from policy_gate.terraform.problems import Problems

_CONDITIONS = ("validation", "precondition", "postcondition")


def overridden(base: Block, override: Block, problems: Problems) -> Block:
    """Arguments replace their namesakes, and nested blocks all those of their type. `lifecycle` merges."""
    depends_on = override.body.attributes.get("depends_on")
    if depends_on and not (type(depends_on.value) is TupleOf and not depends_on.value.items):
        problems.refuse("depends_on cannot be overridden", depends_on.span)
    base_lifecycle = next((block for block in base.body.blocks if block.type == "lifecycle"), None)
    added = []
    for block in override.body.blocks:
        if block.type in _CONDITIONS:
            problems.refuse(f'A "{block.type}" block cannot be overridden', block.header)
        elif block.type == "lifecycle":
            lifecycle = _without_enabled(block, problems)
            added.append(overridden(base_lifecycle, lifecycle, problems) if base_lifecycle else lifecycle)
        else:
            added.append(block)
    replaced = {*map(_generated_type, added), *override.body.attributes} - {"depends_on"}
    attributes = {name: item for name, item in base.body.attributes.items() if name not in replaced}
    attributes |= {name: item for name, item in override.body.attributes.items() if item is not depends_on}
    if (
        "count" in attributes
        and "for_each" in attributes
        and attributes["count"].file is not attributes["for_each"].file
    ):
        del attributes["for_each"]  # OpenTofu keeps both, and count decides
    kept = [block for block in base.body.blocks if _generated_type(block) not in replaced]
    return _refilled(base, attributes, kept + added)


def _without_enabled(lifecycle: Block, problems: Problems) -> Block:
    attributes = dict(lifecycle.body.attributes)
    if enabled := attributes.pop("enabled", None):
        problems.warn('OpenTofu ignores "enabled" in an override file', enabled.span)
    return _refilled(lifecycle, attributes, lifecycle.body.blocks)


def _refilled(block: Block, attributes: dict[str, Attribute], blocks: list[Block]) -> Block:
    body = Body(block.file, block.body.start, block.body.end, attributes, blocks)
    return Block(block.file, block.start, block.end, block.type, block.labels, body, block.header_end)


def _generated_type(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type
