"""How far each finding goes, so that a baseline or a pull request can tell when it has got worse."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any

from policy_gate.gate.checking.reached import USED_BY_GRANTS, users_of
from policy_gate.gate.checking.seals import embedded_at, seal_of, secrets_at
from policy_gate.gate.checking.subjects import (
    INSTANCES,
    Subject,
    beyond_values,
    gone_through,
    holds_secret,
    holes_in,
    presences,
    selected,
    subjects_of,
    unlabelled,
    with_recipes,
)
from policy_gate.gate.checking.variants import Twins
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.policy import Hit
from policy_gate.model.result import Extent
from policy_gate.model.stack import META_BLOCKS, POSITION, AttributePath, Entity, Hole, Json, Recipe
from policy_gate.rego.reads.inspected import Bodies, inspected_by
from policy_gate.rego.reads.places import Place
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.terraform.secrets.nature import is_secret_name
from policy_gate.verdict.extent import case_of, digest
from policy_gate.verdict.fingerprint import block_fingerprint, entry_labels, fingerprint
from policy_gate.version import __version__

if TYPE_CHECKING:
    from policy_gate.gate.checking.denials import Denials
    from policy_gate.gate.checking.terms import Terms

_COVERS, _SECRET = "covers", "secret"  # keys of a stated extent: see docs/writing-policies.md
_NO_READS = ReadSet(())


class Extents:
    """For the hits on one stack."""

    def __init__(
        self,
        target: EvaluatedTarget,
        reads: Mapping[str, ReadSet],
        twins: Twins | None = None,
        hidden: set[str] | None = None,
    ) -> None:
        self._twins = twins
        self._target, self._stack, self._mask = target, target.stack, target.stack.masker.mask
        self._inspected = cache(lambda rule: inspected_by(reads.get(rule) or _NO_READS))
        self._made = cache(target.stack.explainer.recipes(target.moved))
        self._hidden = set() if hidden is None else hidden  # what the present hit's recipes leave out
        self._content = cache(partial(with_recipes, self._made, self._mask))
        self._allowed = cache(self._allowed_digests)
        # A plan shows an omitted flag as false once its resource exists.
        self._selected = partial(selected, keeps_false=target.stack.plan is None)
        self._others = cache(self._read_in)
        self._wording = cache(self._rule_digest)
        self._of_other = cache(
            lambda stack: Extents(replace(target, stack=stack), reads, hidden=self._hidden)
        )

    @cached_property
    def _terms(self) -> "Terms":
        return self._terms_by(self._recipe, self._hidden)

    def _terms_by(self, recipe: Callable[[str, AttributePath], Recipe], hidden: set[str]) -> "Terms":
        from policy_gate.gate.checking.terms import Terms

        return Terms(self._stack, recipe, self._target.moved, self._target.snapshot.kind == "plan", hidden)

    @cached_property
    def _denials(self) -> "Denials":
        from policy_gate.gate.checking.denials import Denials

        # It keeps its terms for later hits.
        return Denials(self._stack.entities, self._terms_by(self._made, set()))

    @cached_property
    def _counts(self) -> Counter[str]:
        return Counter(POSITION.sub("", address) for address in self._stack.entities)

    def _identity(self, hit: Hit) -> dict[str, object]:
        """A position among a block's instances may pass to another resource, which its name then shows."""
        if (entity := self._stack.entities.get(hit.address or "")) is None or entity.section != "resources":
            return {}
        self._hidden.update(
            entity.hidden_names(self._target.moved.get(entity.address, entity.address), self._mask)
        )
        names = [self._content(entity, (name,))[0].get(name) for name in entity.naming]
        count = self._counts[POSITION.sub("", entity.address)]
        return {"name": any(names) and digest(names), "instances": count > 1 and count}

    def _recipe(self, address: str, path: AttributePath) -> Recipe:
        """The empty text tells a pull request that there were recipes, even if they hid nothing."""
        recipe = self._made(address, path)
        self._hidden.update(recipe.hidden, [""])
        return recipe

    def of(self, hit: Hit, severity: int | None) -> Extent:
        self._hidden.clear()
        extent, bounds = self._reach(hit, severity), dict(sorted(self._bounds(hit)))
        more = {
            **self._identity(hit),
            "bounds": bounds,
            "cases": self._cases(hit, extent),
            "pooled": not hit.when if hit.whenever else hit.status == "unknown" and bool(bounds),
            "secrets": len(embedded_at(hit, self._stack)),  # all that may be stored of them
            "secret_seals": extent.secret_seals.union(
                map(seal_of, [*secrets_at(hit, self._stack, self._recipe), *self._hidden])
            ),
            "part_of": hit.gap_path and self._fingerprint(replace(hit, path=hit.gap_path)),
        }
        update: dict[str, object] = {name: value for name, value in more.items() if value}
        return extent.model_copy(update=update) if update else extent

    def _cases(self, hit: Hit, own: Extent) -> dict[str, Extent | bool]:
        """One hit stands for all the allowed values, yet each of them may go further or less far."""
        cases: dict[str, Extent | bool] = {}
        for when, stack, twins in self._twins(hit) if self._twins else ():
            others = self._of_other(stack)._each(twins, own.severity)
            if len(others) == 1 and hit.status == "fail":
                [other] = others.values()
            else:
                other = Extent(grants=others)
            is_same = [*others.values()] == [own]
            cases[case_of(when)] = bool(others) and (is_same or other)
        # With no stated extent, any further value that fails may be a worse one.
        is_uniform = cases and hit.extent is not None and all(each is True for each in cases.values())
        return {"": True} if is_uniform else {values: cases[values] for values in sorted(cases)}

    def _each(self, hits: Iterable[Hit], severity: int | None) -> dict[str, Extent]:
        """Of hits that another stands for, by their fingerprints. It takes on their secrets."""
        extents = {}
        for hit in hits:
            extent = extents[self._fingerprint(hit)] = self._reach(hit, severity)
            seals = filter(None, (extent.seal, *extent.secret_seals))
            self._hidden.update(secrets_at(hit, self._stack, self._recipe), (seal.hex() for seal in seals))
        return dict(sorted(extents.items()))

    def _as_before_moves(self, text: str) -> str:
        for address in sorted((each for each in self._target.moved if each in text), key=len, reverse=True):
            text = text.replace(address, self._target.moved[address])
        return text

    def _rule_digest(self, rule: str) -> str:
        """Another release may see other reads in the same rule."""
        parameters = json.dumps(self._target.context.get("parameters"), sort_keys=True)
        return digest([__version__, sorted(self._inspected(rule).names), self._mask(parameters)])

    def _fingerprint(self, hit: Hit) -> str:
        return fingerprint(hit, self._stack, self._target.name, self._target.moved)

    def _block(self, hit: Hit, graded: set[str]) -> str | None:
        return block_fingerprint(hit, graded, self._stack, self._target.name, self._target.moved)

    def _bounds(self, hit: Hit) -> Iterator[tuple[str, list[str]]]:
        """What confines the finding, each with digests of the values that it may have."""
        entities = self._stack.entities
        if hit.when and hit.whenever:
            yield "(some values)", []
        for kind, subject in hit.causes if hit.status == "unknown" else ():
            if kind == "variable" and (allowed := self._allowed(subject.removeprefix("var."))):
                yield subject, allowed
        if hit.status == "fail" and hit.address in entities and entities[hit.address].stand_in:
            yield INSTANCES[0], [digest(self._recipe(hit.address, ()).public)]

    def _allowed_digests(self, name: str) -> list[str]:
        values = self._stack.extras and self._stack.extras.allowed_values(name)
        return sorted(digest(as_hcl(value)) for value in values or ())

    def _reach(self, hit: Hit, severity: int | None) -> Extent:
        if others := hit.suspects | hit.hidden:
            plain = replace(hit, suspects=frozenset(), hidden=frozenset())
            grants = self._each((replace(plain, address=address) for address in others), severity)
            own = Extent(severity=severity) if hit.suspects else self._reach(plain, severity)
            return own.model_copy(update={"grants": grants})
        if seen := hit.translated:  # the rule's reads are in the names that it saw
            as_seen = replace(hit, address=seen.address, path=seen.path, translated=None)
            return self._of_other(seen.stack)._reach(as_seen, severity)
        message = digest(self._mask(self._as_before_moves(hit.message)))
        entity = self._stack.entities.get(hit.address or "")
        if hit.extent == ([],):  # it has no degrees
            return Extent(
                severity=severity,
                stated=[],
                message=message,
                block=self._block(hit, rest)
                if entity and (rest := _beside_secret(entity, hit.path))
                else None,
                **self._granted(hit, entity, _covered(hit)),
            )
        inspected = self._inspected(hit.rule)
        bodies = inspected.bodies_of(hit, entity)
        subjects = list(subjects_of(hit, self._stack.entities, inspected, bodies)) if entity else []
        has_secret = any(holds_secret(entity, names) for _, entity, names in subjects)
        holes = list(holes_in(subjects, hit))
        limits = self._guards(holes, subjects)
        read_whole = {names[0] for _, of, names in subjects if len(names) == 1 and of is entity}
        covered = _covered(hit) if hit.extent else read_whole
        if hit.extent is not None and not has_secret:
            secrets: list[Json] = []
            stated = _stored(list(hit.extent), self._mask, secrets)
            unknowns, limiting = self._terms.unknowns(holes, stated) if holes else ({}, [])
            return Extent(
                severity=severity,
                stated=stated,
                message=message,
                block=self._block(hit, covered),
                unknowns=unknowns,
                limits=sorted({*limits, *limiting}),
                **self._granted(hit, entity, covered, secrets),
            )
        public: dict[str, list[str]] = defaultdict(list)
        full: dict[str, list[str]] = defaultdict(list)
        labels = entry_labels(entity, hit.path) if entity and hit.extent is None else frozenset()
        totalled = set() if labels else inspected.totalled(bodies)  # of an ACL, only earlier denials count
        for name, holder, names in subjects if hit.extent is None else ():
            within = hit.path if holder.address == hit.address and totalled.isdisjoint(names[:1]) else ()
            shown, whole = self._content(holder, names[:1])
            if labels and within and names == within[:1]:  # the whole entry, under a name of its own
                name, shown, whole = (
                    f"{name}.*",
                    *(unlabelled(each, within, labels) for each in (shown, whole)),
                )
            public[name].append(shown_digest := digest(self._selected(shown, names, within)))
            full[name].append(
                shown_digest if whole == shown else digest(self._selected(whole, names, within))
            )
        loops = inspected.loops_beside(bodies, entity) if hit.status == "unknown" else None
        if loops and (digests := self._others(hit.rule, bodies, loops)):
            public["(others)"], full["(others)"] = ([each] for each in digests)
        attributes = {self._mask(name): digest(sorted(each)) for name, each in sorted(public.items())}
        if entity and hit.extent is None and hit.status == "fail":
            asked = presences(hit, self._stack.entities, inspected, bodies)
            asked |= beyond_values(entity, self._stack, inspected.names)
            attributes |= {self._mask(name): digest(asked[name]) for name in sorted(asked)}
        is_beside = hit.path and (entity is None or hit.path[0] in META_BLOCKS)
        if hit.status == "unknown" and is_beside and self._stack.plan is None:
            attributes["(unknown)"] = digest(self._recipe(hit.address or "", hit.path).public)
        if hit.surroundings:
            attributes["(stack)"] = digest(sorted(hit.surroundings))
        if has_secret and hit.status == "fail":
            attributes["(message)"] = message  # all that may be kept of what the rule saw
        if hit.extent is not None and holes:  # to the rule they all look alike
            attributes["(unknowns)"] = digest(self._terms.unknowns(holes, list(hit.extent)))
        listed = inspected.itemised(bodies) & attributes.keys() if hit.status == "fail" else set()
        lists = {name: attributes.pop(name) for name in sorted(listed)}
        unhidden = hit.extent or {name: sorted(full[name]) for name in full.keys() - listed}
        seal = seal_of(unhidden)
        return Extent(
            severity=severity,
            attributes=attributes,
            lists=lists,
            message=message if hit.status == "fail" else "",  # the other is ours, and names variables
            rule=self._wording(hit.rule),
            block=self._block(hit, set()) if labels else None,
            seal=seal,
            limits=sorted(limits),
            **self._granted(hit, entity, covered),
        )

    def _read_in(self, rule: str, bodies: Bodies, loops: frozenset[Place]) -> list[str]:
        """A digest without secrets, and one with them. Any of these may fail once the unknown is known."""
        sides: tuple[list[Json], list[Json]] = [], []
        for entity, attributes in gone_through(self._stack.entities, self._inspected(rule), bodies, loops):
            address = self._mask(self._target.moved.get(entity.address, entity.address))
            for at, side in enumerate(sides):
                values = [
                    self._selected(self._content(entity, names[:1])[at], names, ()) for names in attributes
                ]
                side.append(digest([address, values]))
        return [digest(sorted(side)) for side in sides if side]

    def _granted(
        self, hit: Hit, entity: Entity | None, covered: set[str], secrets: Sequence[Json] = ()
    ) -> dict[str, Any]:
        hidden = list(secrets)
        own = self._grant(entity, hit.path, covered, hidden) if entity else {}
        grants: dict[str, Extent] = {}
        is_used = entity and (hit.status == "unknown" or USED_BY_GRANTS.fullmatch(entity.type))
        for key, other, path in self._uses(hit, entity) if entity and is_used else ():
            if key not in grants and (grant := self._grant(other, path, set(), hidden)):
                grants[key] = Extent(**grant)
        linked = {"grants": dict(sorted(grants.items()))} if grants else {}
        return {**own, **linked, "secret_seals": frozenset(map(seal_of, hidden))}

    def _grant(
        self, entity: Entity, path: AttributePath, covered: set[str], secrets: list[Json]
    ) -> dict[str, Any]:
        terms, hidden = self._terms.of_grant(entity, path, covered)
        traffic, denied, unknowns = self._denials.before(entity, path)
        secrets += hidden
        for place in unknowns:
            self._recipe(*place)
        parts = {"terms": terms, "traffic": traffic, "denied": denied}
        return {name: part for name, part in parts.items() if part}

    def _uses(self, hit: Hit, entity: Entity) -> Iterator[tuple[str, Entity, AttributePath]]:
        """The grants behind a finding that sits on their group, their policy or their unknown's holder."""
        types, entities = self._inspected(hit.rule).types, self._stack.entities
        for link in users_of(entity, entities):
            is_user = link.type in types or USED_BY_GRANTS.fullmatch(entity.type)
            if link.type == entity.type or not is_user or link.address not in entities:
                continue
            other, (first, *rest) = entities[link.address], link.attribute.split(".")
            user, blocks = self._terms.id_of(link.address), other.values.get(first)
            if not (rest and isinstance(blocks, list)):
                yield digest([user, first]), other, (first,)
                continue
            for index in range(len(blocks)):  # a link does not say which of them makes it
                path: AttributePath = (first, index, *rest)
                if self._terms.items(other, path):
                    yield digest([user, first, self._terms.items(other, path[:2])]), other, path

    def _guards(self, holes: list[tuple[Entity, Hole]], subjects: list[Subject]) -> set[str]:
        """The conditions on these unknowns. Where a variable has a few allowed values, those say it all."""
        places = [(entity.address, hole.path) for entity, hole in holes]
        places += [(entity.address, ()) for _, entity, names in subjects if names == INSTANCES]
        lines = (
            line.rpartition(" ") for place in places for line in self._recipe(*place).guards.splitlines()
        )
        return {
            each for owner, _, each in lines if not (owner.startswith("var.") and self._allowed(owner[4:]))
        }


def _covered(hit: Hit) -> set[str]:
    """The arguments that a stated extent answers for."""
    objects = [each for each in hit.extent or () if isinstance(each, dict)]
    listed = (name for each in objects for name in texts_in([each.get(_COVERS)]))
    return {*map(str, hit.path[:1]), *listed, *(key for each in objects for key in each)}


def _beside_secret(entity: Entity, path: AttributePath) -> set[str]:
    """The arguments of a lone block such as `db`. They do not make its password another one."""
    blocks = entity.values.get(str(path[0])) if len(path) == 3 and is_secret_name(str(path[2])) else None
    return set(blocks[0]) if isinstance(blocks, list) and len(blocks) == 1 and blocks[0] else set()


def _stored(stated: Json, mask: Callable[[str], str], secrets: list[Json]) -> Json:
    """What may be kept of a stated extent. What it calls secret is counted, and added to `secrets`."""
    if isinstance(stated, dict):
        hidden = list(texts_in([stated.get(_SECRET)]))
        secrets += hidden
        return {
            mask(key): len(hidden) if key == _SECRET else _stored(item, mask, secrets)
            for key, item in stated.items()
            if key != _COVERS
        }
    if isinstance(stated, list):
        return [_stored(item, mask, secrets) for item in stated]
    if type(stated) in (int, float) and (masked := mask(str(abs(stated)))) != str(abs(stated)):
        return masked
    return mask(stated) if isinstance(stated, str) else stated
