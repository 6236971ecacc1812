"""Turn what the user named into the list of stacks to check."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from policy_gate.config.settings import Settings, StackEnvironment, StackSettings, stack_path
from policy_gate.errors import GateError, InputError, UsageError, did_you_mean
from policy_gate.gate.search.discovery import boundary_of, find_root_modules, holds_templates, holds_unit
from policy_gate.gate.search.roots import Root
from policy_gate.model.credentials import mask_credentials
from policy_gate.model.pin import Lock
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.variables import VariableAssignment, VariableFile
from policy_gate.storage.address import is_remote, parse_address
from policy_gate.storage.local import native, portable, relative, reporting_root, repository_of, shown_path
from policy_gate.terraform.loading.sources import DataFolder

VariableOption: TypeAlias = VariableAssignment | VariableFile | str  # a string names a file


@dataclass(frozen=True)
class Target:
    """One stack: a template with one set of variables."""

    name: str
    template: str | Snapshot = field(repr=False)
    variables: tuple[VariableOption, ...] = field(default=(), repr=False)
    region: str | None = None  # in place of the settings'
    workspace: str | None = None
    root: Path | None = None  # how far it may read, where neither a repository nor the settings say
    modules: Mapping[str, Snapshot] = field(default_factory=dict, repr=False)  # in place of mapped folders
    lock: Lock | None = field(default=None, repr=False)  # in place of the lock file on disk
    data_folder: DataFolder | None = field(default=None, repr=False)  # for a template that is not on disk
    uninstalled: frozenset[str] = frozenset()  # module calls for which `init` installed other code
    error: GateError | None = None  # why it cannot be checked, if that is known already
    is_unused: bool = False  # a module whose resources no caller creates
    # Whether a variable file, by the name that reports show, is known to be committed without asking git.
    is_committed: Callable[[str], bool] = field(default=lambda _: False, repr=False, compare=False)
    home_region: str | None = None  # where its files and policies must be, if not where it deploys
    label: str | None = None  # in reports, where one stack is checked several times
    ignores_region: bool = False  # of the settings, so that its provider's counts
    # Those that it had at an earlier commit, which its text may still quote.
    former_secrets: Callable[[], Iterable[str]] = field(default=tuple, repr=False, compare=False)


def plan_targets(
    templates: Sequence[str],
    settings: Settings,
    variables: Sequence[VariableOption] = (),
    *,
    environment: str | None = None,
    created_by: Callable[[Target], Iterable[str]] | None = None,
    entered: str | None = None,
    left_out: list[str] | None = None,
) -> list[Target]:
    """With `created_by`, which gives the folders whose resources a stack creates, folders are searched.

    `entered` is the working directory as the shell spells it, links and all. `left_out` gets the names of the
    stacks that were found but lack the environment. A template that has no other stack is an error.
    """
    configured: dict[Path, list[StackSettings]] = {}
    for stack in settings.stacks:
        configured.setdefault(Path(native(stack.path)).resolve(), []).append(stack)

    def stacks_of(plain: Target, only: str | None) -> Iterator[tuple[tuple[object, ...], Target]]:
        place = _place_of(plain)
        entries = configured.get(place, [])
        found = [target for entry in entries for target in environments_of(entry, plain, only)]
        for target in found if entries else [plain]:
            identity = (place, target.name, target.variables, target.region, target.workspace)
            yield identity, replace(target, variables=(*target.variables, *variables))

    if created_by:

        def in_any_environment(plain: Target) -> Iterator[str]:
            return (folder for _, target in stacks_of(plain, None) for folder in created_by(target))

        groups = [_roots_under(each, settings, in_any_environment) for each in templates or ["."]]
    else:
        groups = [[_named(template, settings)] for template in templates or _default_templates(settings)]
    targets: dict[tuple[object, ...], Target] = {}
    here = Path(entered) if entered and Path(os.path.realpath(entered)) == Path.cwd() else Path.cwd()
    named = _told_apart([_unless_linked_unit(each, settings, here) for group in groups for each in group])
    refused: dict[str, Target] = {}
    for group in groups:
        plains = list(islice(named, len(group)))
        found = [each for plain in plains for each in stacks_of(plain, environment)]
        for identity, target in found:
            targets.setdefault(identity, target)
        for plain in plains if environment is not None else ():
            for lacking in _lacking(configured.get(_place_of(plain), []), plain, environment or ""):
                if templates and not found:
                    refused[lacking.name] = lacking
                elif left_out is not None:
                    left_out.append(lacking.name)
    chosen = list(targets.values())
    _check_choice(chosen, settings, environment)
    return [*chosen, *refused.values()]


def _place_of(target: Target) -> Path:
    return Path(native(str(target.template))).resolve()


def _lacking(entries: Sequence[StackSettings], plain: Target, environment: str) -> Iterator[Target]:
    """A target with an error for each entry that has only other environments."""
    for entry in entries:
        if entry.environments and environment not in entry.environments:
            name = entry.name or plain.name
            message = f'The stack {name} has no environment "{environment}", so it was not checked'
            hint = f"Its environments are: {', '.join(entry.environments)}."
            yield replace(plain, name=name, error=UsageError(message, hint))


def environments_of(stack: StackSettings, plain: Target, only: str | None = None) -> Iterator[Target]:
    """A target for each environment of a configured stack, or one for the stack if it has none."""
    name = stack.name or plain.name
    for label, environment in (stack.environments or {"": StackEnvironment()}).items():
        if only is None or label in (only, ""):
            yield replace(
                plain,
                name=f"{name}:{label}" if label else name,
                variables=(*stack.var_files, *environment.var_files),
                region=environment.region or stack.region,
                workspace=environment.workspace or stack.workspace,
            )


def _named(template: str, settings: Settings) -> Target:
    """Names are relative to the repository, so that fingerprints do not depend on where the gate is run."""
    if is_remote(template):
        try:
            return Target(parse_address(template, settings.obs_endpoint).shown, template)
        except GateError as error:
            return Target("(an address)", template, error=error)
    given = Path(native(template))
    if mask_credentials(template) != template and not os.path.lexists(given):
        refusal = UsageError(
            f"{template} is neither a path nor an address in OBS", "Check out the code first."
        )
        return Target("(an address)", template, error=refusal)
    if given.is_file():
        template = stack_path(template)
        given = Path(native(template))
    path = given.resolve() if given.is_dir() else given.parent.resolve() / given.name
    top = reporting_root(path)
    return Target(
        relative(path, top) if top else portable(Path(os.path.normpath(given)).as_posix()), template
    )


def _unless_linked_unit(target: Target, settings: Settings, here: Path) -> Target:
    """Terragrunt looks for a unit's parents above the link, and the gate would look above its target."""
    if target.error or is_remote(template := str(target.template)):
        return target
    given = Path(native(template))
    real = Path(os.path.realpath(given))
    written = Path(os.path.normpath(here / given))
    if written == real or os.path.realpath(written) != str(real) or not holds_unit(real):
        return target
    top = boundary_of(target.root or real, settings)
    above = next((each for each in written.parents if each.resolve() == top), None)
    if above is None or top / written.relative_to(above) == real:
        return target
    name = shown_path(top / written.relative_to(above), top)
    message = "This Terragrunt unit is reached by a symbolic link, and cannot be read from the link's place"
    hint = f"Make it a folder, whose files may be links. To check {target.name} itself, name that."
    return replace(target, name=name, error=InputError(message, hint, name))


def _told_apart(targets: list[Target]) -> Iterator[Target]:
    """Stacks of different repositories may have one name, and would then share fingerprints."""
    names = Counter(target.name for target in targets)
    places = {(one.name, _place_of(one)) for one in targets if names[one.name] > 1}
    uses = Counter(name for name, _ in places)
    for target in targets:
        path = str(target.template)
        is_ambiguous = uses[target.name] > 1 and not is_remote(path)
        yield replace(target, name=Path(os.path.normpath(path)).as_posix()) if is_ambiguous else target


def _default_templates(settings: Settings) -> list[str]:
    """The configured stacks from here down, and this folder itself unless it only holds those."""
    paths = _configured_under(".", settings)
    if paths and not holds_templates([path.name for path in Path().iterdir()]):
        return paths
    return [".", *paths]


def _roots_under(
    template: str, settings: Settings, created_by: Callable[[Target], Iterable[str]]
) -> list[Target]:
    folder = Path(native(template))
    if is_remote(template) or not folder.is_dir():
        return [_named(template, settings)]
    boundary = None if repository_of(folder.resolve()) else folder

    def target_of(root: Root) -> Target:
        return replace(_named(root.path, settings), root=boundary, is_unused=root.is_unused)

    try:
        declared = _configured_under(template, settings)
        roots = find_root_modules(folder, settings, declared, lambda root: created_by(target_of(root)))
        if not roots:
            raise UsageError("No root module was found", "Check the path and the excludes.", template)
        return list(map(target_of, roots))
    except GateError as error:
        return [replace(_named(template, settings), error=error)]


def _configured_under(folder: str, settings: Settings) -> list[str]:
    top = Path(folder).resolve()
    return [stack.path for stack in settings.stacks if Path(stack.path).resolve().is_relative_to(top)]


def require_own_names(targets: Iterable[Target]) -> None:
    local = Counter(target.name for target in targets if not is_remote(str(target.template)))
    if repeated := [name for name, count in local.items() if count > 1]:
        hint = "Give each [[stacks]] entry a `name` of its own: findings and baselines are tied to it."
        raise UsageError(f'Two stacks are named "{repeated[0]}"', hint)


def _check_choice(targets: list[Target], settings: Settings, environment: str | None) -> None:
    require_own_names(targets)
    if environment is not None and not any(target.name.endswith(f":{environment}") for target in targets):
        known = {name for stack in settings.stacks for name in stack.environments} - {environment}
        raise UsageError(
            f'None of these stacks has an environment "{environment}"', did_you_mean(environment, known)
        )
