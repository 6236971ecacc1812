"""The steps of `policy-gate fix`."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from policy_gate.edits.proposals import FEWER_PROPOSALS, Subject
from policy_gate.errors import GateError
from policy_gate.fixing.bench import Bench
from policy_gate.fixing.mending import Mended, mend
from policy_gate.fixing.patch import patch_of, shows_a_secret
from policy_gate.fixing.readers import folder_of, other_stacks, sharing_files
from policy_gate.fixing.search import Reader, Wanted
from policy_gate.fixing.writing import name_of, write_together
from policy_gate.gate.parallel import in_parallel
from policy_gate.gate.pipeline import Pipeline
from policy_gate.gate.search.targets import Target, VariableOption
from policy_gate.model.fixed import FixResult
from policy_gate.model.result import Finding, Problem, Result
from policy_gate.storage.local import native
from policy_gate.verdict.decide import with_errors


@dataclass(frozen=True)
class Fixer:
    pipeline: Pipeline
    templates: Sequence[str]
    variables: Sequence[VariableOption]
    recursive: bool
    environment: str | None
    shard: tuple[int, int] | None
    progress: Callable[[str], None]

    def fix(self) -> FixResult:
        """The check of the files once they are written."""
        result = self._check()
        groups = self._mended(result, for_patch=False)
        for mended in groups:
            try:
                write_together(mended.drafts, mended.read)
            except GateError as error:
                mended.fixed, mended.errors = [], [Problem.from_error(error)]
        result = self._check() if any(each.drafts for each in groups) else result
        return FixResult.model_construct(**dict(_annotated(result, groups, {})), fixed=_fixed(groups))

    def diff(self) -> tuple[Result, list[Finding], str]:
        """The check of the files as they are, the findings that the patch fixes, and the patch."""
        self.pipeline.reader.modules.keep_lock_unwritten()
        result = self._check()
        groups = self._mended(result, for_patch=True)
        drafts = {key: draft for mended in groups for key, draft in mended.drafts.items()}
        named = filter(None, [self.pipeline.settings.root, *map(native, self.templates)])
        folders = [Path(each).resolve() for each in named]
        patch = "".join(patch_of(name_of(key, folders), drafts[key]) for key in sorted(drafts))
        at_once = (each for mended in groups for findings in mended.fixed[:1] for each in findings)
        verified = {(each.stack, Subject.of(each)): each for each in at_once}
        return _annotated(result, groups, verified), _fixed(groups), patch

    def _check(self) -> Result:
        pipeline = self.pipeline
        result = pipeline.check(
            self.templates,
            self.variables,
            recursive=self.recursive,
            environment=self.environment,
            shard=self.shard,
            reuse=True,
        )
        if all(note.hint != FEWER_PROPOSALS for note in result.warnings):
            return result
        # The limit is lifted only now, so that most runs can use what `check` has cached.
        limits = replace(pipeline.settings.limits, proposals=sys.maxsize)
        pipeline.settings = pipeline.settings.model_copy(update={"limits": limits})
        return self._check()

    def _mended(self, result: Result, *, for_patch: bool) -> list[Mended]:
        pipeline, settings = self.pipeline, self.pipeline.settings
        names = {
            each.stack for each in result.findings if each.fix and (settings.unsafe or not each.fix.unsafe)
        }
        if not names:
            return []
        targets, twins = self._targets(names)
        bench = Bench(pipeline.reader, pipeline.checker([each for each in targets if each.name in names]))
        pipeline.engine.preload(bench.checker.policies.program, bench.checker.policies.rego_rule_ids)
        self.progress("Finding what each stack reads")
        files = in_parallel(
            lambda index: bench.files_read(targets[index]), len(targets), settings.jobs, _reraise
        )
        groups = sharing_files(map(Reader, targets, list(files)))
        groups = [group for group in groups if any(each.target.name in names for each in group)]

        def work(index: int) -> Mended:
            try:
                return mend(bench, groups[index], names, twins, shows_a_secret if for_patch else None)
            except Exception as error:
                return failed(index, error)

        def failed(index: int, error: Exception) -> Mended:
            return Mended(errors=[Problem.from_error(error, groups[index][0].target.name)])

        done = []
        for mended in in_parallel(work, len(groups), settings.jobs, failed):
            done.append(mended)
            self.progress(f"Tried the fixes of {len(done):,} of {len(groups):,} groups of stacks")
        return done

    def _targets(self, names: set[str]) -> tuple[list[Target], set[str]]:
        """Every stack that may be touched, and the names of those whose folder holds a file that is named."""
        targets = self.pipeline.find(
            self.templates, self.variables, recursive=self.recursive, environment=self.environment
        )
        is_whole = self.recursive and not self.environment
        searched = {Path(native(each)).resolve() for each in self.templates or ["."] if is_whole}
        taken = {each.name for each in targets}
        others = [
            replace(each, name=f"{each.name} (in {each.template})") if each.name in taken else each
            for each in other_stacks(self.pipeline, targets, searched)
        ]
        lone = {
            folder_of(each) for each in targets if each.name in names and Path(str(each.template)).is_file()
        }
        return [*targets, *others], {each.name for each in others if folder_of(each) in lone}


def _reraise(index: int, error: Exception) -> set[str]:
    raise error


def _fixed(groups: Sequence[Mended]) -> list[Finding]:
    fixed = (each for mended in groups for findings in mended.fixed for each in findings)
    return sorted(fixed, key=lambda finding: finding.stack)


def _annotated(result: Result, groups: Sequence[Mended], verified: dict[Wanted, Finding]) -> Result:
    """A fix that was tried and refused is no longer offered."""
    reasons = {wanted: reason for mended in groups for wanted, reason in mended.reasons.items()}

    def annotated(finding: Finding) -> Finding:
        wanted = finding.stack, Subject.of(finding)
        if finding.fix and wanted in verified:
            return finding.model_copy(update={"fix": verified[wanted].fix})
        if finding.fix and wanted in reasons:
            return finding.model_copy(update={"fix": None, "unfixable": reasons[wanted]})
        return finding

    result = result.model_copy(update={"findings": list(map(annotated, result.findings))})
    return with_errors(result, [error for mended in groups for error in mended.errors])
