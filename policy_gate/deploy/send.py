"""Create or update the stack, asking for the deployment once."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from policy_gate.deploy.decide import Clearance, refuse_imports
from policy_gate.deploy.follow import Before, Ending, Follower, newest_events
from policy_gate.deploy.order import DeployOrder
from policy_gate.deploy.record import Journal
from policy_gate.errors import RfsError, UsageError
from policy_gate.rfs.connection import ROLLBACK_HINT
from policy_gate.rfs.errors import RfsNoAnswerError, RfsRefusedError
from policy_gate.rfs.stacks import Rfs, StackState


def rehearse(clearance: Clearance, journal: Journal, say: Callable[[str], None]) -> None:
    """A dry run, which only reads."""
    if clearance.rfs is not None:
        if stack := _find_stack(clearance.rfs, clearance, journal):
            newest_events(clearance.rfs, stack.id)
        if clearance.rfs.events_refusal:
            say(f"{clearance.rfs.events_refusal}, and without it no deployment exits 0")
        for each in clearance.staged.values():
            each.inspect(clearance.storage, clearance.region)
    journal.note(outcome="dry_run")


def deploy(clearance: Clearance, journal: Journal, seconds: float, say: Callable[[str], None]) -> Ending:
    """However this ends, the journal's outcome says how far it got."""
    rfs, order = clearance.rfs, clearance.order
    assert rfs is not None
    stack = _find_stack(rfs, clearance, journal)
    content = _content(clearance, say)
    if stack is not None:
        _configure(rfs, stack, order, journal, say)
        if clearance.staged or order.agencies or order.auto_rollback is not None:  # it may have changed
            stack = _find_stack(rfs, clearance, journal, stack.id)
    before = Before(stack.status, newest_events(rfs, stack.id)) if stack else Before()
    say(f"{'Updating' if stack else 'Creating'} the stack {order.stack} in {clearance.region}")
    try:
        with journal.sending("DeployStack" if stack else "CreateStack", deploys=True) as request_id:
            if stack is None:
                started = rfs.create(request_id, content, order.agencies, order.auto_rollback)
            else:
                started = rfs.deploy(request_id, content, stack.id)
    except RfsNoAnswerError as error:
        return Ending("unknown", None, f"{error.message}. The request was not repeated{_glance(rfs)}")
    journal.note(outcome="in_progress", stack_id=started.stack_id, deployment_id=started.deployment_id)
    with suppress(UsageError):  # the deployment must be followed anyway, and the last save will say so
        journal.save()
    say(f"Deployment {started.deployment_id or 'of the new stack'} has been accepted")
    return Follower(rfs, started, before, say).follow(seconds)


def _find_stack(
    rfs: Rfs, clearance: Clearance, journal: Journal, seen_id: str | None = None
) -> StackState | None:
    """Raises what RFS is documented to refuse of the stack as it stands."""
    order = clearance.order
    stack, wanted = rfs.state(), seen_id or order.stack_id
    if wanted is not None and (stack is None or stack.id != wanted):
        found = f"has the id {stack.id}" if stack else "does not exist"
        hint = "It may have been deleted, or belong to another project or region."
        raise RfsError(f"The stack {order.stack} should have the id {wanted}, but {found}", hint)
    journal.note(action="update" if stack else "create", stack_id=stack.id if stack else None)
    if stack is not None and stack.status.endswith("_IN_PROGRESS"):
        message = f"The stack {order.stack} is busy: {stack.status}"
        raise RfsError(message, "Deploy again when that has ended.")
    if stack is not None:
        _require_possible_rollback(stack, clearance)
    return stack


def _require_possible_rollback(stack: StackState, clearance: Clearance) -> None:
    name, wanted = clearance.order.stack, clearance.order.auto_rollback
    if wanted and not stack.auto_rollback and stack.status.endswith("_FAILED"):
        message = f"RFS cannot turn on automatic rollback while the stack {name} is in {stack.status}"
        raise RfsError(message, ROLLBACK_HINT)
    if wanted is None and stack.auto_rollback:
        refuse_imports(clearance.imports, f"the stack {name} has automatic rollback")


def _content(clearance: Clearance, say: Callable[[str], None]) -> dict[str, Any]:
    """The fields of a request that carry the template and the variables."""
    parcel, variables = clearance.parcel, clearance.parcel.variables
    content: dict[str, Any] = {
        "template_body": parcel.content.decode() if parcel.is_inline else None,
        "vars_structure": [{"var_key": key, "var_value": text} for key, text in variables.pairs.items()]
        or None,
        "vars_body": variables.body.decode() or None,
    }
    # Every address comes first: nothing is stored, least of all a secret, if RFS would not take one of them.
    content |= {
        form: each.presign(clearance.storage, clearance.region) for form, each in clearance.staged.items()
    }
    for each in clearance.staged.values():
        say(f"Staging {each.address}")
        each.upload(clearance.storage, clearance.region)
    return content


def _configure(
    rfs: Rfs, stack: StackState, order: DeployOrder, journal: Journal, say: Callable[[str], None]
) -> None:
    """A deployment takes neither setting. RFS replaces the whole list, so other providers' are kept."""
    agencies = {each.provider: each for each in (*stack.agencies, *order.agencies)}
    new_agencies = [] if set(order.agencies) <= set(stack.agencies) else list(agencies.values())
    rollback = None if order.auto_rollback == stack.auto_rollback else order.auto_rollback
    if new_agencies or rollback is not None:
        say(f"Changing the settings of the stack {order.stack}")
        sent = {"agencies": dict(new_agencies) or None, "auto_rollback": rollback}
        try:
            journal.note(settings_sent={name: value for name, value in sent.items() if value is not None})
            with journal.sending("UpdateStack") as request_id:
                rfs.configure(request_id, stack.id, new_agencies, rollback)
        except (UsageError, RfsRefusedError):
            journal.note(settings_sent={})
            raise


def _glance(rfs: Rfs) -> str:
    """Only a clue: RFS cannot be asked which request started a deployment."""
    try:
        stack = rfs.state()
    except RfsError:
        return ""
    return f", and the stack now shows {stack.status}" if stack else ", and the stack does not exist so far"
