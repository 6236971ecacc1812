"""The last lines of `deploy`: what was done, and what is left behind. They come from the record."""

from collections.abc import Iterator

from policy_gate.deploy.record import Record


def look_first(record: Record) -> str:
    where = "stack set's operations" if record.stack_set else "stack's events"
    return f"Look at the {where} in RFS before you deploy again."


def closing_lines(record: Record, status: int) -> Iterator[str]:
    if record.outcome == "dry_run" and status == 0:
        yield from _dry_run(record)
    elif record.outcome in ("refused", "not_deployed", "dry_run"):
        yield "Nothing was deployed."
        yield from _left_behind(record)
    else:
        yield from _instances(record)
    if record.outcome == "complete":
        yield f"The {_subject(record)} is deployed."
    elif record.outcome == "in_progress":
        named = f", as {record.deployment_id}" if record.deployment_id else ""
        yield f"The deployment goes on in RFS{named}: stopping here does not cancel it."
    elif record.outcome == "requested":
        yield f"If RFS received the request, the deployment goes on. {look_first(record)}"


def _subject(record: Record) -> str:
    return f"stack set {record.stack_set.name}" if record.stack_set else f"stack {record.stack}"


def _instances(record: Record) -> Iterator[str]:
    for each in record.stack_set.instances if record.stack_set and record.deployment_id else ():
        seen = (
            ": ".join(filter(None, (each.status, each.message))) or "RFS does not show this operation on it"
        )
        yield f"{each.outcome:9}  {each.region}/{each.account}  {seen}"


def _left_behind(record: Record) -> Iterator[str]:
    if record.settings_sent:
        names = ", ".join(record.settings_sent)
        yield f"A change of the stack's settings was sent, and is not undone: {names}"
    for request in record.requests:
        if request.operation == "CreateStack" and request.answer != "refused":
            verb = "was" if request.answer == "accepted" else "may have been"
            yield f"The empty stack {record.stack} {verb} created for the plan, and stays."


def _dry_run(record: Record) -> Iterator[str]:
    assert record.sent is not None
    if record.plan:
        yield f"Would apply such a plan to the {_subject(record)} in {record.region}"
        yield from (f"{address} was staged for the plan, and stays" for address in record.staged.values())
        yield "This was a dry run: nothing was deployed."
        return
    if record.stack_set:
        yield f"Would deploy the {_subject(record)} from {record.region}, to these instances:"
        yield from (
            f"{each.region}/{each.account}, checked as {each.checked_as}"
            for each in record.stack_set.instances
        )
    else:
        yield f"Would {record.action or 'create or update'} the {_subject(record)} in {record.region}"
    yield f"Would send {record.sent.size:,} bytes as {record.sent.form}, with SHA-256 {record.sent.sha256}"
    for form in sorted(set(record.variables.values())):
        names = ", ".join(name for name, its in record.variables.items() if its == form)
        yield f"Would send in {form}: {names}"
    yield from (f"Would stage {address}" for address in record.staged.values())
    yield "This was a dry run: nothing was changed."
