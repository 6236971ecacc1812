"""From the files of one module to its declarations."""

from collections.abc import Callable, Iterator, Sequence

from policy_gate.errors import did_you_mean
from policy_gate.hcl.syntax import Attribute, Block, Body, Node
from policy_gate.limits import check_deadline
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import SourceFile
from policy_gate.terraform.literals import is_identifier
from policy_gate.terraform.loading import blocks, forms
from policy_gate.terraform.loading.declarations import Declaration, Key, Local, ModuleConfig, spell
from policy_gate.terraform.loading.files import is_override, read_template
from policy_gate.terraform.loading.moves import check_moves
from policy_gate.terraform.loading.overrides import overridden
from policy_gate.terraform.loading.shapes import TOP_LEVEL_LABELS, template_body
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.values.types import ANY

_READERS: dict[str, Callable[[Block, Problems], Declaration]] = {
    "output": blocks.read_output,
    "resource": blocks.read_resource,
    "data": blocks.read_resource,
    "ephemeral": blocks.read_resource,
    "module": blocks.read_module_call,
    "provider": blocks.read_provider,
    "check": blocks.read_check,
    "import": blocks.read_import,
}
_SETTINGS_ARGUMENTS = ("required_version", "experiments", "language")
_SETTINGS_BLOCKS = {"required_providers": 0, "backend": 1, "cloud": 0, "provider_meta": 1, "encryption": 0}


def read_module(
    snapshot: Snapshot,
    paths: Sequence[str],
    facts: ProviderFacts,
    sources: dict[str, SourceFile],
    problems: Problems,
) -> ModuleConfig:
    merger = _Merger(problems)
    for path in sorted(paths, key=is_override):
        body = None
        with problems.collecting():
            body = template_body(read_template(snapshot, path, sources), facts)
        if body is None:
            merger.config.incomplete = True
        else:
            # A lone file has nothing to override, whatever its name.
            merger.add_file(body, is_override(path) and path != snapshot.file)
    return merger.finish()


class _Merger:
    def __init__(self, problems: Problems) -> None:
        self.config = ModuleConfig()
        self._problems = problems
        self._declared: dict[Key, Block | Attribute] = {}
        self._layers: dict[Key, list[Block]] = {}  # of what is overridden
        self._moves: list[Block] = []
        self._singletons: dict[tuple[str, str], Block] = {}

    def add_file(self, body: Body, override: bool) -> None:
        for name, attribute in body.attributes.items():
            hint = "Values for variables belong in a .tfvars file."
            self._problems.refuse_argument(f'The argument "{name}" is outside any block', attribute, hint)
        for block in self._well_formed(body.blocks):
            if block.type == "terraform":
                self._add_settings(block, override)
            elif block.type == "locals":
                forms.expect(block, self._problems, optional=block.body.attributes)
                for name, attribute in block.body.attributes.items():
                    self._declare(("local", name), attribute, override)
            elif block.type in ("moved", "removed", "import", "check") and override:
                self._problems.refuse(f'An override file cannot hold a "{block.type}" block', block.header)
            elif block.type in ("moved", "removed"):
                self._moves.append(block)
                for inner in (each for each in block.body.blocks if each.type == "provisioner"):
                    self._problems.warn("The provisioner of a removed block is not checked", inner.header)
            elif block.type == "action":
                self._problems.warn("An action is not checked: it changes no planned value", block.header)
            elif block.type != "language":
                self._add_block(block, override)

    def _well_formed(self, found: list[Block]) -> Iterator[Block]:
        for block in found:
            if block.type not in TOP_LEVEL_LABELS:
                hint = did_you_mean(block.type, TOP_LEVEL_LABELS)
                self._problems.refuse(f'There is no "{block.type}" block in Terraform', block.header, hint)
            elif forms.has_labels(block, TOP_LEVEL_LABELS[block.type], self._problems):
                if not all(map(is_identifier, block.labels)):
                    hint = "A name starts with a letter or _, and holds only letters, digits, _ and -."
                    self._problems.refuse(
                        f'This "{block.type}" block has an invalid name', block.header, hint
                    )
                yield block
                continue
            self._problems.withheld.append(block.body.span)
            self.config.incomplete = True

    def _add_block(self, block: Block, override: bool) -> None:
        name = ".".join(block.labels)
        if block.type == "import":
            self._moves.append(block)
            name = str(len(self._moves))
        elif block.type == "provider" and (alias := forms.text(block.body, "alias", self._problems)):
            name += f".{alias}"
        key = ("var" if block.type == "variable" else block.type, name)
        # The default configuration of a provider exists, empty, even if no block declares it.
        implied = block.type == "provider" and "." not in name and key not in self._declared
        self._declare(key, block, override and not implied)
        if block.type == "check":
            for inner in self._well_formed([inner for inner in block.body.blocks if inner.type == "data"]):
                self._add_block(inner, override)
                self.config.scoped["data", ".".join(inner.labels)] = key

    def _declare(self, key: Key, node: Block | Attribute, override: bool) -> None:
        earlier = self._declared.get(key)
        span = node.header if isinstance(node, Block) else node.span
        if override and earlier is None:
            if not self.config.incomplete:
                self._problems.refuse(f"There is no {spell(key)} to override", span)
        elif override and isinstance(earlier, Block) and isinstance(node, Block):
            self._layers.setdefault(key, [earlier]).append(node)
            self._declared[key] = overridden(earlier, node, self._problems)
        elif override or earlier is None:
            self._declared[key] = node
        else:
            self._problems.refuse(f"{spell(key)} is already declared at {_where(earlier)}", span)

    def _add_settings(self, block: Block, override: bool) -> None:
        forms.expect(block, self._problems, (), _SETTINGS_ARGUMENTS, _SETTINGS_BLOCKS)
        self.config.settings.append(block)
        for inner in block.body.blocks:
            if inner.type in ("required_providers", "backend", "cloud"):
                # An override file replaces the others' backend, but can itself have only one.
                kind = "backend" if inner.type == "cloud" else inner.type
                within = inner.file.path if override else ""
                first = self._singletons.setdefault((kind, within), inner)
                if first is not inner and not (override and kind == "required_providers"):
                    message = f'The module already has a "{first.type}" block, at {_where(first)}'
                    self._problems.refuse(message, inner.header)
            if inner.type == "provider_meta" and inner.labels:
                with self._problems.collecting(inner.header):
                    forms.check_provider_name(inner.labels[0], inner.header)
                    # In JSON, a string here is no template.
                    for attribute in (
                        () if inner.file.path.endswith(".json") else inner.body.attributes.values()
                    ):
                        forms.constant(attribute, ANY)
            if inner.type == "required_providers":
                forms.expect(inner, self._problems, optional=inner.body.attributes)
                for name, attribute in inner.body.attributes.items():
                    with self._problems.collecting(attribute.span):
                        self.config.requirements[name] = blocks.read_requirement(attribute)

    def finish(self) -> ModuleConfig:
        for key, node in self._declared.items():
            check_deadline()
            self.config.declarations[key] = self._read(key, node)
        check_moves(self._moves, self.config, self._problems)
        return self.config

    def _read(self, key: Key, node: Block | Attribute) -> Declaration:
        if isinstance(node, Attribute):
            return Local(node)
        if node.type == "variable":
            return blocks.read_variable(node, self._problems, self._layers.get(key, ()))
        return _READERS[node.type](node, self._problems)


def _where(node: Node) -> str:
    return f"{node.file.path}:{node.span.line}"
