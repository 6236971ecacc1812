"""A Terragrunt unit as a stack. The reader is imported only once a unit is met."""

from pathlib import Path
from typing import NamedTuple, Self

from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import UsageError
from policy_gate.gate.reading.ambient import Workspace
from policy_gate.gate.search.targets import Target, environments_of
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import Stack
from policy_gate.model.variables import GivenVariables, OwnValues, VariableFile
from policy_gate.storage.address import is_remote
from policy_gate.storage.local import native, repository_of, shown_path
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.terraform.stack import ModuleSources

_FOR_TERRAGRUNT = ("TF_VAR_*", "TG_*")
_REDIRECTING = ("SOURCE", "SOURCE_MAP", "CONFIG")


class UnitPlace(NamedTuple):
    """What a unit's place on the disk means for reading it."""

    is_whole: bool  # its tree is the whole repository
    readable: tuple[str, ...]  # the environment variables whose values it may learn
    configured: dict[str, list[OwnValues]]  # by the stacks' folders, as reports show them
    on_disk: str | None  # its absolute path, unless it is in a commit or a zip

    @classmethod
    def of(cls, target: Target, snapshot: Snapshot, settings: Settings) -> Self:
        # The author of a commit or a zip need not be the one who runs the gate.
        on_disk = isinstance(target.template, str) and snapshot.packed is None
        root = settings.root or target.root
        is_whole = (
            not on_disk
            or snapshot.tree.kind(".git") is not None
            or (root is not None and repository_of(root.resolve()) is None)
        )
        readable = ("*",) if on_disk else (*_FOR_TERRAGRUNT, *settings.terragrunt_env)
        path = Path(native(str(target.template))).resolve().as_posix() if on_disk else None
        return cls(is_whole, readable, _configured_apart(settings), path)


class UnitReader(NamedTuple):
    settings: Settings
    environment: Environment
    facts: ProviderFacts
    modules: ModuleSources

    def evaluate(
        self, place: UnitPlace, snapshot: Snapshot, given: GivenVariables, workspace: Workspace
    ) -> Stack:
        from policy_gate.preflight.variables import names_in
        from policy_gate.terragrunt.repository import Repository
        from policy_gate.terragrunt.session import Variables
        from policy_gate.terragrunt.unit import MOVING_CACHE, Units
        from policy_gate.terragrunt.workspaces import Selections

        if self.settings.target == "rfs":
            raise UsageError(
                "This is a Terragrunt unit, and RFS would deploy it without its inputs and generated files",
                "Check it without --target rfs, and deploy it with Terragrunt.",
                snapshot.shown(snapshot.root),
            )
        selections = None
        if workspace.data_folder:
            moved_by = next(filter(self.environment.get, MOVING_CACHE), None)
            selections = Selections(snapshot, place.on_disk, workspace.data_folder, moved_by)
        units = Units(
            Repository(snapshot, place.is_whole),
            Variables(self.environment.variables, place.readable),
            self.facts,
            self.modules,
            workspace.name,
            [
                name
                for option in given.options
                for name in (names_in(option) if isinstance(option, VariableFile) else [option.name])
            ],
            lambda folder: place.configured.get(snapshot.shown(folder), ()),
            reads_all=not place.on_disk,
            selections=selections,
        )
        stack = units.evaluate(snapshot.root, given, self.settings.values)
        for name in (prefix + name for prefix in ("TG_", "TERRAGRUNT_") for name in _REDIRECTING):
            if self.environment.get(name):
                message = f"{name} changes what Terragrunt deploys, but the unit was checked as it is written"
                stack.warnings.append(UsageError(message))
        return stack


def _configured_apart(settings: Settings) -> dict[str, list[OwnValues]]:
    root = settings.root.resolve() if settings.root else None
    found: dict[str, list[OwnValues]] = {}
    for stack in settings.stacks:
        if (stack.var_files or stack.environments or stack.workspace) and not is_remote(stack.path):
            place = Path(native(stack.path)).resolve()
            top = root if root and place.is_relative_to(root) else place
            for each in environments_of(stack, Target("", stack.path)):
                files = tuple(_shown(str(file), top) for file in each.variables)
                found.setdefault(shown_path(place, top), []).append(OwnValues(files, each.workspace))
    return found


def _shown(file: str, top: Path) -> str | None:
    if is_remote(file):
        return None
    # A link keeps its own name, which is what a commit knows it by.
    path = Path(native(file)).parent.resolve() / Path(native(file)).name
    return shown_path(path, top) if path.is_relative_to(repository_of(top) or top) else None
