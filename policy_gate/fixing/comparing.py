"""What a stack's check says before and after some fixes, and whether only what they promised differs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from policy_gate.edits.planner import Plan
from policy_gate.edits.proposals import Subject, is_failure
from policy_gate.edits.wishes import Wish, is_same, value_in
from policy_gate.fixing.bench import Checked
from policy_gate.hcl.syntax import Block, Expression
from policy_gate.model.result import Finding
from policy_gate.model.stack import AttributePath, Entity, Json, Stack, names_of
from policy_gate.terraform.explain.explainer import TemplateExplainer
from policy_gate.terraform.explain.origins import Opening, Origins
from policy_gate.terraform.loading.declarations import Resource

_Kind: TypeAlias = tuple[str, str | None, tuple[str, ...], bool]


class Spot(NamedTuple):
    """Where a change starts, and the first name that it inserts there."""

    file: str
    start: int
    name: str = ""


class Fault(NamedTuple):
    """Its cause is a fix for one of the subjects, or a change at one of the spots, where that is known."""

    reason: str
    subjects: Iterable[Subject] = ()
    spots: Iterable[Spot] = ()


def faults_of(name: str, before: Checked, after: Checked, plans: Mapping[Subject, Plan]) -> list[Fault]:
    """`plans` are those for this stack's own findings, if it has any. `before` has no error."""
    name = "the stack" if name == "." else name
    if after.outcome.errors or not (before.target and after.target):
        return [Fault(f"It would cause an error in {name}: {after.outcome.errors[0].message}")]
    values = _Values(name, before.target.stack, after.target.stack, plans)
    return list(values.faults()) or list(_in_findings(name, before, after, plans))


def _in_findings(
    name: str, before: Checked, after: Checked, plans: Mapping[Subject, Plan]
) -> Iterator[Fault]:
    old, new = _every_finding(before), _every_finding(after)
    by_resource: dict[str | None, list[Subject]] = defaultdict(list)
    for subject in plans:
        by_resource[subject.address].append(subject)
    staying = (each for each in old if not is_failure(each) or Subject.of(each) not in plans)
    messages = {_kind(each): each.message for each in new}
    for kind in _counted(new) - _counted(staying):
        rule, address, _, is_undecided = kind
        if own := [each for each in by_resource[address] if each.rule == rule]:
            outcome = "be undecided." if is_undecided else f"still fail: {messages[kind]}"
            yield Fault(f"The rule would {outcome}", own)
    blocking, waived = (
        [_counted(filter(test, side)) for side in (old, new)]
        for test in (lambda each: each.blocking, lambda each: each.status == "waived")
    )
    for said, differing in (
        ("Then {} would block", blocking[1] - blocking[0]),
        ("It would undo what is waived for {}", waived[0] - waived[1]),
        ("A waiver would come to cover {}", waived[1] - waived[0]),
    ):
        for rule, address, *_ in differing:
            suspects = by_resource[address]
            yield Fault(
                f"{said.format(rule)} on {address or 'all'} in {name}.", suspects * (len(suspects) == 1)
            )


def _every_finding(checked: Checked) -> list[Finding]:
    return [each for finding in checked.outcome.findings for each in (finding, *finding.conceals)]


def _counted(findings: Iterable[Finding]) -> Counter[_Kind]:
    return Counter(map(_kind, findings))


def _kind(finding: Finding) -> _Kind:
    """Not by fingerprint: that of a finding in a block changes with the block's other arguments."""
    return finding.rule, finding.resource, names_of(tuple(finding.path)), finding.undecided


class _Values:
    """Variables and the arguments of a module only hand values on, so they may differ."""

    def __init__(self, name: str, before: Stack, after: Stack, plans: Mapping[Subject, Plan]) -> None:
        self._name, self._before, self._after, self._plans = name, before, after, plans
        self._promised: dict[str, set[AttributePath]] = defaultdict(set)
        for subject, plan in plans.items():
            for wish in plan.wishes:
                address, path = _promise(before.entities[str(subject.address)], wish)
                self._promised[address].add(path)

    def faults(self) -> Iterator[Fault]:
        before, after = self._before, self._after
        for subject, plan in self._plans.items():
            entity = after.entities.get(str(subject.address))
            for wish in plan.wishes:
                if wish.kind == "set" and not is_same(
                    wish.value, entity and value_in(entity.values, wish.path)
                ):
                    yield Fault(f"{wish.name} would not get that value.", [subject])
        if (before.settings, before.region) != (after.settings, after.region):
            yield Fault(f"It would also change the terraform block or the region of {self._name}.")
        if list(_origins(before).imports()) != list(_origins(after).imports()):
            yield Fault(f"It would also change what {self._name} imports.")
        for address in {**before.entities, **after.entities}:
            promised = self._promised.get(address, set())
            for path in self._moved(address):
                is_promised = any(path[:length] in promised for length in range(len(path) + 1))
                if not (is_promised or self._only_tells_of_a_fix(address, path)):
                    what = before.masker.mask(".".join([address, *names_of(path)[:1]]))
                    yield Fault(
                        f"It would also change {what} in {self._name}.", (), self._spots(address, path)
                    )

    def _moved(self, address: str) -> Iterator[AttributePath]:
        stacks = self._before, self._after
        if not all(address in stack.entities for stack in stacks):
            yield ()
        elif not _hands_on(self._before, address):
            old, new = (_with_provisioners(stack, address) for stack in stacks)
            yield from _differences(old.values, new.values, ())
            were, are = (
                {hole.path: (hole, _origins(stack).ingredients(address, hole.path)) for hole in entity.holes}
                for stack, entity in zip(stacks, (old, new), strict=True)
            )
            yield from (path for path in {**were, **are} if were.get(path) != are.get(path))

    def _only_tells_of_a_fix(self, address: str, path: AttributePath) -> bool:
        """An output that reads a fixed resource has to follow it."""
        steps = self._after.explainer.trace(address, path) if address.startswith("output.") else []
        ends = ((step.what, end) for step in steps for end, mark in enumerate(f"{step.what}.") if mark == ".")
        return any(what[:end] in self._promised for what, end in ends)

    def _spots(self, address: str, path: AttributePath) -> Iterator[Spot]:
        origins = _origins(self._before)
        for site in origins.way(address, path).sites if path and address in origins.instances else ():
            if isinstance(site, Opening):
                holder = site.holder
                is_json = isinstance(holder, Block) and holder.file.text[holder.start] in '"{'
                start = holder.body.start if isinstance(holder, Block) and is_json else holder.start
                yield Spot(holder.file.path, start, site.names[0])
            elif isinstance(site, Expression):
                yield Spot(site.file.path, site.start)


def _origins(stack: Stack) -> Origins:
    assert isinstance(stack.explainer, TemplateExplainer)
    return stack.explainer.origins


def _hands_on(stack: Stack, address: str) -> bool:
    """What a module does with its arguments is not seen if its code was not read."""
    section = stack.entities[address].section
    return section == "variables" or (section == "modules" and bool(_origins(stack).instances[address].child))


def _with_provisioners(stack: Stack, address: str) -> Entity:
    entity, instance = stack.entities[address], _origins(stack).instances.get(address)
    has_any = instance and isinstance(instance.declaration, Resource) and instance.declaration.provisioners
    return stack.extras.with_meta_arguments(entity) if has_any and stack.extras else entity


def _promise(entity: Entity, wish: Wish) -> tuple[str, AttributePath]:
    """The entity and the path under which values may differ. A new block brings its defaults."""
    if wish.kind == "create":
        module = f"{entity.module}." if entity.module else ""
        return module + wish.name + entity.address.removeprefix(module + entity.written_type), ()
    path = wish.path[:-1] if wish.kind != "set" and isinstance(wish.path[-1], int) else wish.path
    for length in range(1, len(path) + 1):
        if value_in(entity.values, path[:length]) in (None, []):
            return entity.address, path[:length]
    blocks = value_in(entity.values, path)
    return entity.address, (*path, len(blocks)) if wish.kind == "add" and isinstance(blocks, list) else path


def _differences(old: Json, new: Json, path: AttributePath) -> Iterator[AttributePath]:
    if isinstance(old, list) and isinstance(new, list):
        old, new = dict(enumerate(old)), dict(enumerate(new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _differences(old.get(key), new.get(key), (*path, key))
    elif old != new or type(old) is not type(new):
        yield path
