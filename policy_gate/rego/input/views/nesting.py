"""Lays a block's nested blocks out as the rule expects them. Where that cannot be done, there is a gap."""

from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Schema
from policy_gate.rego.input.layout import Layout
from policy_gate.rego.input.links import Gap, dotted
from policy_gate.rego.input.mounts import Mount
from policy_gate.rego.input.patterns import Cursor
from policy_gate.rego.input.uncertain import Blocks, Vague
from policy_gate.values.marks import Pieces

_LABELLED = ("provisioner", "backend")


class Nesting:
    """For one entity."""

    def __init__(self, entity: Entity, layout: Layout) -> None:
        self._entity, self._layout = entity, layout
        self.gaps: list[Gap] = []

    def as_blocks(self, body: Json, schema: Schema | None, path: AttributePath, *, is_bare: bool) -> Json:
        """As in conftest. Without a schema, any object in a list may be a block."""
        if not isinstance(body, dict) or not self._layout.objects:
            return body
        shown = dict(body)
        for name, value in body.items():
            nested, here = schema.listed_blocks.get(name) if schema else None, (*path, name)
            if name in _LABELLED and isinstance(value, dict):
                shown[name] = self.as_blocks(value, None, here, is_bare=is_bare)
            elif _may_be_blocks(value) and (not _is_argument(name, schema) or self._layout.objects.has(here)):
                is_lone = self._is_lone(value, here, otherwise=is_bare)
                items = [
                    self.as_blocks(item, nested, here if is_lone else (*here, index), is_bare=is_bare)
                    for index, item in enumerate(value)
                ]
                shown[name] = items[0] if is_lone else items
        return shown

    def as_expressions(self, body: Json, schema: Schema | None, path: AttributePath) -> Json:
        """As in a plan's `configuration`."""
        if not isinstance(body, dict):
            return body
        shown: dict[str, Json] = {}
        layout = self._layout
        for name, value in body.items():
            nested, here = schema.listed_blocks.get(name) if schema else None, (*path, name)
            is_constant = layout.constants.has(here)
            is_entered = layout.lists.has(here) or layout.objects.has(here)
            if not _may_be_blocks(value) or not (
                (is_entered and not _is_argument(name, schema)) or (nested and not is_constant)
            ):
                shown[name] = {"constant_value": value}
            elif not is_constant and self._is_lone(value, here, otherwise=False):
                shown[name] = self.as_expressions(value[0], nested, here)
            else:
                shown[name] = [self.as_expressions(one, nested, (*here, at)) for at, one in enumerate(value)]
                if is_constant:
                    self._doubt(here, (name,), f"the rule takes {name} both for a block and for an argument")
        return shown

    def _is_lone(self, blocks: list[Json], path: AttributePath, *, otherwise: bool) -> bool:
        is_one = len(blocks) == 1 and blocks[0] is not None
        if is_one and self._layout.wants_object(path, otherwise=otherwise):
            return True
        self.note_list(path, path[-1:])
        return False

    def note_list(self, path: AttributePath, name: AttributePath = ()) -> None:
        """The blocks at the path are shown as a list."""
        if self._layout.objects.has(path):
            what = dotted(name) or "the block"
            reason = (
                f"the rule reads {what} both as one block and as a list of blocks"
                if self._layout.lists.has(path)
                else f"the rule reads {what} as one block, and there may be several: go through them with [_]"
            )
            self._doubt(path, name, reason)

    def _doubt(self, path: AttributePath, name: AttributePath, reason: str) -> None:
        marker = Vague() if self._layout.by_keys.has(path) else Blocks(defined=True)
        self.gaps.append(Gap("shape", path, self._entity, Hole(name, frozenset()), marker, reason=reason))


def _is_argument(name: str, schema: Schema | None) -> bool:
    return schema is not None and (name in schema.null_if_omitted or name in schema.chosen_if_omitted)


def _may_be_blocks(value: Json) -> bool:
    """An unknown number of dynamic blocks is null."""
    return (
        isinstance(value, list)
        and all(item is None or isinstance(item, dict) for item in value)
        and any(item is not None for item in value)
    )


def appearance(shown: Json, cursor: Cursor, *mounts: Mount) -> str:
    """It is the same for two instances that the rules cannot tell apart.

    `cursor` is at the first mount's item, and the other mounts lie within that.
    """
    start, unknown = len(mounts[0].item), []
    for mount in mounts:
        for hole in mount.entity.holes:
            if (place := mount.place(hole.path)) is not None:
                path = (*mount.item[start:], *place)
                if cursor.follow(path).is_read:
                    unknown.append((path, hole.is_set, hole.may_be_empty, _wording(hole.pieces)))
    return repr((cursor.prune(shown), unknown, [gap.path[start:] for one in mounts for gap in one.gaps]))


def _wording(pieces: Pieces) -> list[object]:
    """Without the causes of the blanks, which no rule sees."""
    return [one if isinstance(one, str) else (one.kind, _wording(one.encoded)) for one in pieces]
