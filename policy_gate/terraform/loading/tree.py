"""Reads the root module and, depth first, every module that it calls."""

import re
from collections.abc import Sequence

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import InputError, did_you_mean
from policy_gate.hcl.syntax import Attribute
from policy_gate.limits import active_limits, check_deadline
from policy_gate.model.credentials import without_credentials
from policy_gate.model.snapshot import Snapshot
from policy_gate.source import SourceFile, Span
from policy_gate.terraform.loading.declarations import (
    Key,
    ModuleCall,
    ModuleConfig,
    Variable,
)
from policy_gate.terraform.loading.early import EarlyEvaluator
from policy_gate.terraform.loading.files import (
    Folder,
    changes_terraforms_reading,
    root_template_paths,
    template_paths,
)
from policy_gate.terraform.loading.module import read_module
from policy_gate.terraform.loading.mounts import MountedTree
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.providers import check_passed_providers
from policy_gate.terraform.loading.references import Use, find_uses
from policy_gate.terraform.loading.sources import (
    Installed,
    ModuleSources,
    is_local,
    local_folder,
)
from policy_gate.terraform.problems import ModuleError, Problems
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.values.convert import convert
from policy_gate.values.marks import SENSITIVE
from policy_gate.values.types import STRING
from policy_gate.values.value import Unknown, unmark

_FETCHED_DIRECTLY = re.compile(r"\w+::|https?://|git@|github\.com/|bitbucket\.org/")


class TreeLoader:
    def __init__(
        self,
        snapshot: Snapshot,
        facts: ProviderFacts,
        modules: ModuleSources,
        sources: dict[str, SourceFile],
        problems: Problems,
    ) -> None:
        self.files = MountedTree(snapshot)
        self.nodes: list[ModuleNode] = []  # each before its children
        self.addresses: set[str] = set()  # the source of each call, with its credentials
        self._snapshot = snapshot
        self._facts = facts
        self._modules = modules
        self._sources = sources
        self._problems = problems
        self._installed = Installed(snapshot, modules.data_folder)
        self._read: dict[Folder, tuple[ModuleConfig, dict[Key, list[Use]]]] = {}
        self._declarations = 0

    def load_root(self) -> ModuleNode:
        snapshot = self._snapshot
        paths = root_template_paths(snapshot)
        if not paths:
            hint = (
                "A stack is the .tf and .tf.json files of one folder. For a tree of stacks, use --recursive."
            )
            raise InputError(f"No template found in {snapshot.name}", hint)
        root = ModuleNode(*self._read_module(snapshot, paths), Folder(snapshot, snapshot.root), ".")
        self.nodes.append(root)
        return root

    def load_children(self, parent: ModuleNode, early: EarlyEvaluator) -> None:
        limits = active_limits()
        for call in parent.config.declarations.values():
            if not isinstance(call, ModuleCall) or call.source is None:
                continue
            check_deadline()
            what = f"The nesting of modules at module.{call.name}"
            limits.check("module_depth", len(parent.names) + 1, what, call.block.file.path)
            with self._problems.collecting(call.source.span):
                if child := self._load_call(parent, call, call.source, early):
                    self._declarations += len(child.uses)
                    limits.check(
                        "collection_items", self._declarations, "The number of blocks in all modules"
                    )
                    limits.check("instances", len(self.nodes), "The number of module calls")
                    parent.children[call.name] = child
                    self.nodes.append(child)
                    self._check_call(call, child.config)
                    check_passed_providers(parent, call, child.config, self._problems)
                    self.load_children(child, early)

    def _read_module(
        self, snapshot: Snapshot, paths: Sequence[str]
    ) -> tuple[ModuleConfig, dict[Key, list[Use]]]:
        for path in filter(lambda path: changes_terraforms_reading(snapshot, path), paths):
            message = "Terraform ignores this file, so the stack was checked only as OpenTofu reads it"
            self._problems.add(InputError(message, file=snapshot.shown(path)), warning=True)
        config = read_module(snapshot, paths, self._facts, self._sources, self._problems)
        return config, find_uses(config, self._problems)

    def _load_call(
        self, parent: ModuleNode, call: ModuleCall, written: Attribute, early: EarlyEvaluator
    ) -> ModuleNode | None:
        source = _early_text(written, parent, early) or ""
        self.addresses.add(source)
        version = _early_text(call.version, parent, early) if call.version else None
        parent.sources[call.name] = (without_credentials(source), version)
        if call.version and version and is_local(source):
            self._problems.refuse("A module with a local source has no version", call.version.span)
        elif call.version and version and _FETCHED_DIRECTLY.match(source):
            hint = "Choose the version in the source, as with ?ref=."
            self._problems.refuse("Only a module from a registry has a version", call.version.span, hint)
        names = (*parent.names, call.name)
        try:
            folder = self._locate(parent, ".".join(names), source, version)
            if folder not in self._read:
                self._read[folder] = self._read_module(folder.snapshot, _module_paths(folder))
            if not self._read[folder][0].declarations:
                self._check_not_empty(call, source, folder)
        except InputError as error:
            self._report_unread(call, source, error, written.span)
            return None
        return ModuleNode(*self._read[folder], folder, self.files.module_path(folder), parent, call, names)

    def _locate(self, parent: ModuleNode, key: str, source: str, version: str | None) -> Folder:
        if is_local(source):
            return local_folder(parent.folder, source)
        return self._modules.locate(source, version, self._installed, key)

    def _check_not_empty(self, call: ModuleCall, source: str, folder: Folder) -> None:
        """OpenTofu accepts an empty local module, but it is seldom meant."""
        if not template_paths(folder):
            problem = f"There is no template in {folder.snapshot.shown(folder.path)}"
            if not is_local(source):
                raise InputError(problem)
            self._problems.warn(problem, call.block.header)

    def _report_unread(self, call: ModuleCall, source: str, cause: InputError, span: Span) -> None:
        reason = cause.message[:1].lower() + cause.message[1:]
        message = f'module.{call.name} ("{without_credentials(source)}") was not checked: {reason}'
        allowed = self._modules.allows(source)
        self._problems.add(ModuleError(message, span, None if allowed else cause.hint), warning=allowed)

    def _check_call(self, call: ModuleCall, config: ModuleConfig) -> None:
        refuse, arguments = self._problems.refuse, call.content.attributes
        for name, attribute in arguments.items():
            if ("var", name) not in config.declarations and not config.incomplete:
                hint = did_you_mean(name, config.names("var")) if len(self._problems.errors) < 20 else None
                self._problems.refuse_argument(
                    f'module.{call.name} has no variable "{name}"', attribute, hint
                )
        variables = [item for item in config.declarations.values() if isinstance(item, Variable)]
        if call.repetition:  # it may have no instance, whose values would show what is secret
            hidden = (item.name for item in variables if item.sensitive or item.ephemeral)
            self._problems.withheld += [arguments[name].value.span for name in hidden if name in arguments]
        missing = [f'"{item.name}"' for item in variables if item.required and item.name not in arguments]
        if missing:
            refuse(f"module.{call.name} needs a value for {', '.join(missing)}", call.block.header)


def _module_paths(folder: Folder) -> list[str]:
    shown = folder.snapshot.shown(folder.path)
    if folder.snapshot.tree.kind(folder.path) != "folder":
        raise InputError(f"There is no folder {shown}")
    return template_paths(folder)


def _early_text(attribute: Attribute, node: ModuleNode, early: EarlyEvaluator) -> str | None:
    value, marks = unmark(convert(early.evaluate(attribute.value, node), STRING))
    if SENSITIVE in marks:
        raise TemplateError(f"A module's {attribute.name} cannot be sensitive")
    if type(value) is Unknown:
        needed = ", ".join(sorted(cause.subject for cause in value.causes))
        message = f"The module was not checked: its {attribute.name} depends on {needed}"
        raise ModuleError(message, hint="Give the value with --var or --var-file.")
    if attribute.name == "source" and (not value or type(value) is not str):
        raise TemplateError("A module's source cannot be empty")
    return value if type(value) is str else None
