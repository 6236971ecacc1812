"""The templates that RFS would load: the root module's, and those of the local modules that it reaches."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError, InputError
from policy_gate.hcl.json import Shape, as_body, as_expression, parse_json
from policy_gate.hcl.native import parse_body
from policy_gate.hcl.syntax import Block, Body, Expression, Literal, ObjectOf, Parentheses
from policy_gate.hcl.walk import walk
from policy_gate.limits import check_deadline
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import SourceFile, Span, decode_text

TEMPLATE_SUFFIXES = (".tf", ".tf.json")


class _EveryName(frozenset[str]):
    def __contains__(self, name: object) -> bool:
        return True


def _shape(labels: int = 0, /, **blocks: Shape) -> Shape:
    """Strings stay text: without the provider's schema, one cannot tell which are comments."""
    return Shape(labels, blocks, literal=_EveryName())


_JSON_FILE = _shape(
    resource=_shape(2, provisioner=_shape(1), lifecycle=_shape()),
    data=_shape(2, lifecycle=_shape()),
    ephemeral=_shape(2),
    provider=_shape(1),
    output=_shape(1),
    removed=_shape(provisioner=_shape(1)),
    module=_shape(1, lifecycle=_shape()),
    variable=_shape(1, validation=_shape()),
    terraform=_shape(backend=_shape(1), cloud=_shape(), required_providers=_shape(), encryption=_shape()),
    **{"import": _shape()},
)
# Stored fingerprints name a finding within one of these by the block's type alone.
_NAMED_WHOLE_IN_JSON = ("ephemeral", "import", "lifecycle", "output", "provider")


class WrittenCall(NamedTuple):
    block: Block
    written: Expression
    source: str | None  # None unless it is a plain string
    folder: str | None  # in the tree, if the source is a local path

    @property
    def name(self) -> str:
        return f"module.{'.'.join(self.block.labels)}"


@dataclass(eq=False)
class UploadedModule:
    folder: str
    paths: list[str] = field(default_factory=list)
    bodies: list[Body] = field(default_factory=list)
    calls: list[WrittenCall] = field(default_factory=list)
    unread: list[GateError] = field(default_factory=list)

    def blocks(self, *types: str) -> Iterator[Block]:
        return (block for body in self.bodies for block in body.blocks if block.type in types)


def read_modules(snapshot: Snapshot, sources: Mapping[str, SourceFile]) -> dict[str, UploadedModule]:
    """The modules that belong to the upload, by folder, the root first. `sources` are reused."""
    modules: dict[str, UploadedModule] = {}
    pending = [snapshot.root]
    while pending:
        folder = pending.pop()
        if folder not in modules:
            module = modules[folder] = _read_module(snapshot, folder, sources)
            called = [call.folder for call in module.calls if call.folder]
            pending += [folder for folder in called if is_uploaded(snapshot, folder)]
    return modules


def import_blocks(snapshot: Snapshot, sources: Mapping[str, SourceFile]) -> list[Span]:
    """Only the root module may have them."""
    return [block.header for block in _read_module(snapshot, snapshot.root, sources).blocks("import")]


def is_uploaded(snapshot: Snapshot, folder: str) -> bool:
    """Whether a folder lies within what RFS gets. A lone file brings no folder with it."""
    if snapshot.file is not None:
        return False
    return posixpath.join(folder, "").startswith(f"{snapshot.root}/") or (
        snapshot.root == "." and folder.partition("/")[0] != ".."
    )


def files_in(snapshot: Snapshot, folder: str, suffixes: tuple[str, ...]) -> list[str]:
    """The files that Terraform would see in a folder, by the end of their names."""
    names = [name for name in snapshot.tree.names(folder) if name.endswith(suffixes) and name[0] != "."]
    paths = [posixpath.normpath(posixpath.join(folder, name)) for name in names]
    return [path for path in paths if snapshot.tree.kind(path) != "folder"]


def plain_string(expression: Expression) -> str | None:
    while isinstance(expression, Parentheses):
        expression = expression.inner
    return expression.value if isinstance(expression, Literal) and isinstance(expression.value, str) else None


def expressions_of(file: Body) -> Iterator[tuple[str, Expression]]:
    """Each argument's expression, under a name that does not depend on its line."""
    is_json = file.file.path.endswith(".json")
    pending: list[tuple[tuple[str, ...], Body, bool]] = [((), file, False)]
    while pending:
        check_deadline()
        names, body, is_named = pending.pop()
        # In JSON syntax, the strings of these blocks are text, not templates.
        if not (
            is_json and (names[:1] == ("terraform",) or (names[:1] == ("variable",) and len(names) == 2))
        ):
            for name, item in body.attributes.items():
                yield ".".join(names if is_named else [*names, name]), item.value
        for block in reversed(body.blocks):
            is_whole = is_json and block.type in _NAMED_WHOLE_IN_JSON
            pending.append(((*names, block.type, *(() if is_whole else block.labels)), block.body, is_whole))


def nodes_in(expression: Expression) -> Iterator[Expression]:
    """In JSON syntax, those of the templates in its strings."""
    if not expression.file.path.endswith(".json"):
        yield from walk(expression)
        return
    comments: set[Expression] = set()
    for node in walk(expression):
        if isinstance(node, ObjectOf):
            comments.update(value for key, value in node.items if plain_string(key) == "//")
        elif isinstance(node, Literal) and "{" in str(node.value) and node not in comments:
            try:
                yield from walk(as_expression(node))
            except TemplateError:
                continue  # it is plain text, or else evaluation has reported it


def _read_module(snapshot: Snapshot, folder: str, sources: Mapping[str, SourceFile]) -> UploadedModule:
    module = UploadedModule(folder)
    try:
        module.paths = [snapshot.file] if snapshot.file else files_in(snapshot, folder, TEMPLATE_SUFFIXES)
    except InputError as error:
        module.unread.append(error)
    for path in module.paths:
        check_deadline()
        shown = snapshot.shown(path)
        try:
            file = sources.get(shown) or SourceFile(shown, decode_text(snapshot.read(path), shown))
            is_json = path.endswith(".json")
            module.bodies.append(as_body(parse_json(file), _JSON_FILE) if is_json else parse_body(file))
        except (InputError, TemplateError) as error:
            module.unread.append(error)
    module.calls = [
        _call(block, folder) for block in module.blocks("module") if "source" in block.body.attributes
    ]
    return module


def _call(block: Block, caller: str) -> WrittenCall:
    written = block.body.attributes["source"].value
    source = plain_string(written)
    path = (source or "").replace("\\", "/")
    folder = posixpath.normpath(posixpath.join(caller, path)) if path.startswith(("./", "../")) else None
    return WrittenCall(block, written, source, folder)
