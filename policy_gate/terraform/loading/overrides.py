"""Override files, which change the blocks of a module's other files."""

from policy_gate.hcl.syntax import Block, Body, TupleOf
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
        elif block.type == "lifecycle" and base_lifecycle:
            added.append(overridden(base_lifecycle, block, problems))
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
    body = Body(base.file, base.body.start, base.body.end, attributes, kept + added)
    return Block(base.file, base.start, base.end, base.type, base.labels, body, base.header_end)


def _generated_type(block: Block) -> str:
    return block.labels[0] if block.type == "dynamic" and block.labels else block.type
