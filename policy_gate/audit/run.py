"""The steps of an audit: list the stacks, read several at a time, and check them as any others."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from policy_gate.audit.deployed import Deployed, read_stack
from policy_gate.config.environment import Environment
from policy_gate.config.settings import Settings
from policy_gate.errors import GateError, RfsError
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.reading.modules import lock_path
from policy_gate.gate.search.targets import Target
from policy_gate.model.pin import Lock
from policy_gate.model.result import Problem, Result
from policy_gate.rfs.account import find_account, unread_variables
from policy_gate.rfs.connection import Connection
from policy_gate.rfs.inventory import list_stacks
from policy_gate.rfs.names import require_name
from policy_gate.rfs.stored import without_terraforms_variables
from policy_gate.verdict.decide import with_errors

MOST_AT_ONCE = 4  # RFS publishes no rate limit, so this is modest, and a 429 is waited out

Progress = Callable[[str], None]


def audit(named: Sequence[str], settings: Settings, environment: Environment, progress: Progress) -> Result:
    for name in named:
        require_name(name, "stack")
    connection = Connection(find_account(settings, environment, settings.region, "An audit"))
    with Pipeline(
        settings, environment=without_terraforms_variables(environment), progress=progress
    ) as pipeline:
        policies = pipeline.compile_policies(pipeline.fetch_policies(settings.region))
        baseline, lock = pipeline.load_baseline(), _lock(settings)
        progress("Listing the stacks")
        names, failures = (set(named), []) if named else _listed(connection)
        stacks = _read_all(connection, sorted(names), settings, progress)
        targets = [replace(each.target, lock=lock) for each in stacks if each.target]
        if not (targets or failures):
            failures.append(_nothing_deployed(named, settings))
        result = pipeline.run(targets, policies, baseline, partial=bool(named or failures))
    notes = [*unread_variables(environment, hint=None), *(each.note for each in stacks if each.note)]
    # An edit to RFS's copy of a template is of no use to anyone.
    findings = [each.model_copy(update={"fix": None, "unfixable": None}) for each in result.findings]
    result = result.model_copy(update={"findings": findings, "warnings": [*notes, *result.warnings]})
    return with_errors(result, list(map(Problem.from_error, failures)))


def _listed(connection: Connection) -> tuple[set[str], list[GateError]]:
    """If a later page fails, the stacks of the earlier ones are still checked."""
    names = set()
    try:
        for name in list_stacks(connection):
            names.add(name)
    except RfsError as error:
        if not names:
            raise
        return names, [error.replaced(message=f"Only some of the stacks were checked. {error.message}")]
    return names, []


def _read_all(
    connection: Connection, names: list[str], settings: Settings, progress: Progress
) -> list[Deployed]:
    def read(name: str) -> Deployed:
        try:
            return read_stack(connection, name, settings.limits)
        except Exception as error:
            problem = Problem.from_error(error)
            cause = error if isinstance(error, GateError) else GateError(problem.message, problem.hint)
            return Deployed(Target(name, "", error=cause))

    stacks: list[Deployed] = []
    pool = ThreadPoolExecutor(min(settings.jobs or MOST_AT_ONCE, MOST_AT_ONCE))
    try:
        for stack in pool.map(read, names):
            stacks.append(stack)
            progress(f"Read {len(stacks):,} of {len(names):,} stacks")
    finally:  # after Ctrl-C, no request is waited for
        pool.shutdown(wait=len(stacks) == len(names), cancel_futures=True)
    return stacks


def _lock(settings: Settings) -> Lock | None:
    """The repository's pins hold, but what is deployed adds none to them."""
    if not settings.fetches_modules:
        return None
    from policy_gate.modules.lock import FixedLock, read_lock

    path = lock_path(settings)
    return FixedLock(str(path), lambda: read_lock(path))


def _nothing_deployed(named: Sequence[str], settings: Settings) -> GateError:
    if named:
        return RfsError("Nothing was checked: none of these stacks has been deployed")
    message = f"Nothing was checked: the project has no deployed stack in {settings.region}"
    return RfsError(message, "Check the region, and that HW_PROJECT_ID is that region's project.")
