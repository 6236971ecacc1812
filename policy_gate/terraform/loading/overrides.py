"""Override files, which change the blocks of a module's other files."""

from collections.abc import Collection

from policy_gate.hcl.syntax import Attribute, Block, Body, TupleOf
from policy_gate.terraform.loading.blocks import META_ARGUMENTS
from policy_gate.terraform.problems import Problems

_CONDITIONS = ("validation", "precondition", "postcondition")


def overridden(base: Block, override: Block, problems: Problems) -> Block:
    """Arguments replace their namesakes, and nested blocks all those of their type. `lifecycle` merges."""
    if any(block.type == "_" for each in (base, override) for block in each.body.blocks):
        meta = META_ARGUMENTS.get(base.type, ())
        (base, escaped), (override, escaped_over) = _split(base, meta), _split(override, meta)
        merged, inner = _merged(base, override, problems), _merged(escaped, escaped_over, problems)
        return _refilled(merged, merged.body.attributes, [*merged.body.blocks, inner])
    return _merged(base, override, problems)


def _split(block: Block, meta: Collection[str]) -> tuple[Block, Block]:
    """The meta-arguments, and a `_` block with all the rest, wherever it was written."""
    attributes, blocks = block.body.attributes, block.body.blocks
    escapes = [each.body for each in blocks if each.type == "_"]
    rest = _refilled(
        Block(*block.span, "_", [], block.body, block.header_end),
        {name: each for name, each in attributes.items() if name not in meta}
        | {name: each for body in escapes for name, each in body.attributes.items()},
        [each for each in blocks if each.type not in (*meta, "_")]
        + [each for body in escapes for each in body.blocks],
    )
    own = {name: each for name, each in attributes.items() if name in meta}
    return _refilled(block, own, [each for each in blocks if each.type in meta]), rest


def _merged(base: Block, override: Block, problems: Problems) -> Block:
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
            added.append(_merged(base_lifecycle, lifecycle, problems) if base_lifecycle else lifecycle)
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
