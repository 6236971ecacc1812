"""Runs every check of the preflight on one stack."""

from policy_gate.errors import GateError, UsageError
from policy_gate.model.policy import Evaluation
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import Stack
from policy_gate.model.variables import GivenVariables
from policy_gate.preflight.changes import check_changes
from policy_gate.preflight.dialect import check_dialect
from policy_gate.preflight.language import check_language
from policy_gate.preflight.modules import check_modules
from policy_gate.preflight.objections import site_of
from policy_gate.preflight.templates import read_modules
from policy_gate.preflight.upload import check_upload
from policy_gate.preflight.variables import check_variables


def run_checks(snapshot: Snapshot, stack: Stack, given: GivenVariables, region: str | None) -> Evaluation:
    if snapshot.kind == "plan":
        hint = "Check the template that the plan was made from."
        return Evaluation(errors=[UsageError("RFS takes no plan, so --target rfs cannot judge one", hint)])
    evaluation, site = Evaluation(), site_of(region)
    try:
        by_folder = read_modules(snapshot, stack.sources)
        modules = list(by_folder.values())
        evaluation.errors += [error for module in modules for error in module.unread]
        evaluation.hits += check_language(modules, stack, site)
        evaluation.hits += [hit for module in modules for hit in check_dialect(module)]
        evaluation.hits += check_modules(snapshot, by_folder, stack, site)
        evaluation.hits += check_variables(stack, given)
        evaluation.hits += check_changes(stack.changes or ())
        evaluation.hits += check_upload(snapshot, modules)
    except GateError as error:
        evaluation.errors.append(error)
    if stack.errors:
        # Evaluation met the same unreadable files and folders, and the check is incomplete already.
        evaluation.errors = [error for error in evaluation.errors if error.kind == "limit"]
    return evaluation
