"""What providers declare about their types: attributes, defaults, nested blocks and old names."""

from policy_gate.errors import did_you_mean
from policy_gate.model.stack import AttributePath
from policy_gate.terraform.provider.model import AttributeFacts, BlockFacts
from policy_gate.terraform.provider.schema import ProviderSchema
from policy_gate.terraform.provider.spelling import likely_type
from policy_gate.terraform.provider.table import TABLE_PATH, builtin_table
from policy_gate.values.types import ANY, ListType, MapType, ObjectType, Primitive, SetType, Type

__all__ = ["TABLE_PATH", "AttributeFacts", "BlockFacts", "ProviderFacts"]


class ProviderFacts:
    """Our own table, then the output of `tofu providers schema -json` for any other type.

    The table comes first because that output has no defaults. Sections are `resources`,
    `data_sources` and `providers`.
    """

    def __init__(self, extra_schema: bytes | None = None, schema_name: str = "") -> None:
        self._extra = None if extra_schema is None else ProviderSchema(extra_schema, schema_name)
        self._blocks: dict[tuple[str, str], BlockFacts | None] = {}

    def canonical(self, section: str, type: str) -> str:
        """The present name of a type that may be spelt the old way."""
        return builtin_table().aliases.get((section, type), type)

    def block(self, section: str, type: str) -> BlockFacts | None:
        key = (section, type)
        if key not in self._blocks:
            self._blocks[key] = self._look_up(section, type)
        return self._blocks[key]

    def explain_missing(self, section: str, type: str, path: AttributePath) -> str | None:
        """Why a type cannot have this path; None if it can, or if nothing is known of the type.

        List indices may be numbers, `*`, or left out. Any other `*` stands for an unknown name.
        """
        block = self.block(section, type)
        if path and path[0] in ("provisioner", "lifecycle", "depends_on"):
            return f"{path[0]} is not among the values of {type}. Only input.resource has it."
        if block is None:
            return _misspelt_type(section, type)
        shape: BlockFacts | Type = block
        passed: list[str] = []
        for step in path:
            if isinstance(step, int) or (step == "*" and passed and not _is_keyed(shape)):
                continue
            members = _members(shape)
            if members is None or step == "*":
                return None
            if step not in members:
                message = f'{type} has no attribute "{".".join([*passed, step])}".'
                return " ".join(filter(None, [message, did_you_mean(step, members)]))
            shape = members[step]
            passed.append(step)
        return None

    def _look_up(self, section: str, type: str) -> BlockFacts | None:
        canonical = self.canonical(section, type)
        block = builtin_table().block(section, canonical)
        if block is None and self._extra is not None:
            return self._extra.block(section, type) or self._extra.block(section, canonical)
        return block


def _misspelt_type(section: str, type: str) -> str | None:
    """Not every type is described, so only a name within a letter or so of a described one is suspect."""
    if any(name == type for _, name in builtin_table().lines):  # plan policies do not tell data sources apart
        return None
    meant = likely_type(type, section)
    return meant and f'{type} is not a type that is described. Did you mean "{meant}"?'


def _is_keyed(shape: BlockFacts | Type) -> bool:
    return isinstance(shape, MapType | ObjectType)


def _members(shape: BlockFacts | Type) -> dict[str, BlockFacts | Type] | None:
    """What can be named inside a block or value; None if any name can."""
    if isinstance(shape, BlockFacts):
        if shape.labelled:
            return None
        return {**{name: attribute.type for name, attribute in shape.attributes.items()}, **shape.blocks}
    if isinstance(shape, ListType | SetType):
        return _members(shape.element)
    if isinstance(shape, ObjectType):
        return dict(shape.attributes)
    return {} if isinstance(shape, Primitive) and shape is not ANY else None
