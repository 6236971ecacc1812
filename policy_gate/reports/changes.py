"""The changes of an execution plan, as the rows of a table."""

from collections import Counter
from collections.abc import Sequence

from policy_gate.model.result import ChangeReport, Result
from policy_gate.reports.language import later, listed, tr

_ACTIONS = {
    "delete": later("delete"),
    "replace": later("replace"),
    "update": later("update"),
    "create": later("create"),
    "no-op": later("keep"),
}
_MOST_NAMED = 6  # of the attributes of one change


def planned(result: Result) -> list[ChangeReport] | None:
    """The gravest first, and drift last. None if no plan was checked."""
    changes = next((stack.changes for stack in result.stacks if stack.changes is not None), None)
    order = list(_ACTIONS)
    return changes and sorted(changes, key=lambda change: (change.drift, order.index(change.action)))


def destroys(change: ChangeReport) -> bool:
    return change.action in ("delete", "replace") and not change.drift


def totals(changes: Sequence[ChangeReport]) -> str:
    counts = Counter(change.action for change in changes if not change.drift)
    return tr(
        "Changes: {create} to create, {update} to update, {replace} to replace, {delete} to delete",
        create=counts["create"],
        update=counts["update"],
        replace=counts["replace"],
        delete=counts["delete"],
    )


def headings() -> tuple[str, str, str]:
    return tr("Action"), tr("Resource"), tr("Details")


def cells(change: ChangeReport) -> tuple[str, str, str]:
    """Values are left out: RFS does not mark the secret ones."""
    names = [*change.attributes[:_MOST_NAMED], *(["..."] if change.attributes[_MOST_NAMED:] else [])]
    if change.drift:
        details = tr("deleted outside RFS") if change.action == "delete" else listed(names)
        return tr("drift"), change.address, details
    details = listed([tr("imported"), *names] if change.imported else names)
    return tr(_ACTIONS[change.action]), change.address, details or change.reason or ""
