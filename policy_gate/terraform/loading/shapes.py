"""Which properties of a JSON template are blocks, and which strings are not templates."""

from collections.abc import Iterator, Mapping

from policy_gate.hcl.json import Shape, as_body
from policy_gate.hcl.syntax import Body, Expression
from policy_gate.terraform.provider.facts import BlockFacts, ProviderFacts

_PLAIN = Shape()
_CONDITIONS = {"precondition": _PLAIN, "postcondition": _PLAIN}
_LIFECYCLE = Shape(
    blocks={**_CONDITIONS, "action_trigger": _PLAIN}, static=("ignore_changes", "replace_triggered_by")
)
_PROVISIONING = {
    "connection": _PLAIN,
    "provisioner": Shape(1, {"connection": _PLAIN}, static=("when", "on_failure")),
}
_SETTINGS = {
    "required_providers": _PLAIN,
    "backend": Shape(1),
    "cloud": _PLAIN,
    "provider_meta": Shape(1),
    "encryption": _PLAIN,
}
_FIXED = {
    "terraform": Shape(blocks=_SETTINGS, static=("experiments", "language")),
    "language": _PLAIN,
    "action": Shape(2),
    "locals": _PLAIN,
    "variable": Shape(1, {"validation": _PLAIN}, ("type",), ("default", "description", "deprecated")),
    "output": Shape(1, _CONDITIONS, ("depends_on", "type"), ("description", "deprecated")),
    "module": Shape(1, {"lifecycle": _LIFECYCLE, "_": _PLAIN}, ("depends_on", "providers")),
    "moved": Shape(static=("from", "to")),
    "removed": Shape(blocks={"lifecycle": _LIFECYCLE, **_PROVISIONING}, static=("from",)),
    "import": Shape(static=("to", "provider")),
}
TOP_LEVEL_LABELS = {
    **{name: shape.labels for name, shape in _FIXED.items()},
    "resource": 2,
    "data": 2,
    "ephemeral": 2,
    "provider": 1,
    "check": 1,
}


def template_body(tree: Body | Expression, facts: ProviderFacts | None) -> Body:
    if isinstance(tree, Body):
        return tree

    def typed(labels: int, section: str, meta: Mapping[str, Shape]) -> Shape:
        def for_labels(found: list[str]) -> Shape:
            declared = facts.block(section, found[0]) if facts else None
            blocks = _Blocks(declared, {**meta, "_": Shape(blocks=_Blocks(declared, {}))})
            return Shape(blocks=blocks, static=("depends_on", "provider"), is_open=declared is None)

        return Shape(labels, for_labels=for_labels)

    data = typed(2, "data_sources", {"lifecycle": _LIFECYCLE})
    blocks = {
        **_FIXED,
        "resource": typed(2, "resources", {"lifecycle": _LIFECYCLE, **_PROVISIONING}),
        "data": data,
        "ephemeral": Shape(2, _Blocks(None, {"lifecycle": _LIFECYCLE}), ("depends_on", "provider")),
        "provider": typed(1, "providers", {}),
        "check": Shape(1, {"data": data, "assert": _PLAIN}),
    }
    return as_body(tree, Shape(blocks=blocks))


class _Blocks(Mapping[str, Shape]):
    """The blocks that a provider declares. Without its facts, a JSON object is an argument."""

    def __init__(self, facts: BlockFacts | None, meta: Mapping[str, Shape]) -> None:
        self._declared = facts.blocks if facts else {}
        self._meta = meta

    def __getitem__(self, name: str) -> Shape:
        if name in self._meta:
            return self._meta[name]
        if name == "dynamic":
            return Shape(1, for_labels=self._dynamic)
        facts = self._declared[name]
        return Shape(int(facts.labelled), _Blocks(facts, {}))

    def _dynamic(self, labels: list[str]) -> Shape:
        content = Shape(blocks=_Blocks(self._declared.get(labels[0]), {}))
        return Shape(blocks={"content": content}, static=("iterator",))

    def __iter__(self) -> Iterator[str]:
        return iter([*self._meta, "dynamic", *self._declared])

    def __len__(self) -> int:
        return len(self._meta) + 1 + len(self._declared)
