"""How far each finding goes, so that a baseline or a pull request can tell when it has got worse."""

import hmac
import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from policy_gate.gate.checking.variants import Twins
from policy_gate.gate.reading.templates import EvaluatedTarget
from policy_gate.model.policy import Hit
from policy_gate.model.result import Extent
from policy_gate.model.stack import AttributePath, Entity, Hole, Json, Recipe, names_of
from policy_gate.rego.reads.inspected import Bodies, Names, inspected_by
from policy_gate.rego.reads.readset import ReadSet
from policy_gate.terraform.literals import as_hcl
from policy_gate.terraform.provider.names import value_at
from policy_gate.terraform.secrets.masking import texts_in
from policy_gate.terraform.secrets.nature import embedded_secrets, is_secret_name
from policy_gate.values.pieces import FILLINGS, as_sent
from policy_gate.verdict.extent import case_of, digest
from policy_gate.verdict.fingerprint import block_fingerprint, entry_labels, fingerprint

if TYPE_CHECKING:
    from policy_gate.gate.checking.denials import Denials
    from policy_gate.gate.checking.terms import Terms

_Subject = tuple[str, Entity, Names]
_INSTANCES: Names = ("(instances)",)  # stands for a count or for_each that is not known
_COVERS, _SECRET = "covers", "secret"  # keys of a stated extent: see docs/writing-policies.md
_NO_READS = ReadSet(())
_SEAL_KEY = os.urandom(32)  # of this process and the workers that it forks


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
        self._content, self._allowed = cache(self._with_recipes), cache(self._allowed_digests)
        self._wording = cache(self._rule_digest)
        self._of_other = cache(
            lambda stack: Extents(replace(target, stack=stack), reads, hidden=self._hidden)
        )

    @cached_property
    def _terms(self) -> "Terms":
        return self._terms_by(self._recipe)

    def _terms_by(self, recipe: Callable[[str, AttributePath], Recipe]) -> "Terms":
        from policy_gate.gate.checking.terms import Terms

        return Terms(self._stack, recipe, self._target.moved, self._target.snapshot.kind == "plan")

    @cached_property
    def _denials(self) -> "Denials":
        from policy_gate.gate.checking.denials import Denials

        return Denials(self._stack.entities, self._terms_by(self._made))  # it keeps its terms for later hits

    def _recipe(self, address: str, path: AttributePath) -> Recipe:
        """The empty text tells a pull request that there were recipes, even if they hid nothing."""
        recipe = self._made(address, path)
        self._hidden.update(recipe.hidden, [""])
        return recipe

    def of(self, hit: Hit, severity: int | None) -> Extent:
        self._hidden.clear()
        extent, bounds = self._reach(hit, severity), dict(sorted(self._bounds(hit)))
        more = {
            "bounds": bounds,
            "cases": self._cases(hit, extent),
            "pooled": not hit.when if hit.whenever else hit.status == "unknown" and bool(bounds),
            "secrets": len(self._embedded_at(hit)),  # all that may be stored of them
            "secret_seals": extent.secret_seals.union(map(_seal, [*self._secrets_at(hit), *self._hidden])),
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
            self._hidden.update(self._secrets_at(hit), (seal.hex() for seal in seals))
        return dict(sorted(extents.items()))

    def _as_before_moves(self, text: str) -> str:
        for address in sorted((each for each in self._target.moved if each in text), key=len, reverse=True):
            text = text.replace(address, self._target.moved[address])
        return text

    def _rule_digest(self, rule: str) -> str:
        parameters = json.dumps(self._target.context.get("parameters"), sort_keys=True)
        return digest([sorted(self._inspected(rule).names), self._mask(parameters)])

    def _fingerprint(self, hit: Hit) -> str:
        return fingerprint(hit, self._stack, self._target.name, self._target.moved)

    def _block(self, hit: Hit, graded: set[str]) -> str | None:
        return block_fingerprint(hit, graded, self._stack, self._target.name, self._target.moved)

    def _embedded_at(self, hit: Hit) -> list[str]:
        entity = self._stack.entities.get(hit.address or "")
        if entity is None or not hit.path:
            return []
        texts = [as_sent(hole.pieces) for hole in entity.holes if hole.pieces and hole.path == hit.path]
        if hit.path in entity.sensitive and isinstance(text := value_at(entity.values, hit.path), str):
            texts.append(text)
        return [secret for text in texts for secret in embedded_secrets(text) if secret not in FILLINGS]

    def _secrets_at(self, hit: Hit) -> Iterator[str]:
        """Another secret in the same place is another leak. An edit to the script around one is not."""
        entity = self._stack.entities.get(hit.address or "")
        if in_backend := self._stack.backend_secrets.get((entity.address, *hit.path) if entity else hit.path):
            yield from in_backend.texts
        if entity is None or not hit.path:
            return
        yield from self._embedded_at(hit)
        is_variable = entity.section == "variables"
        path = ("value",) if is_variable else hit.path
        is_named = any(map(is_secret_name, [entity.name] if is_variable else names_of(path)[-1:]))
        if is_variable or path in entity.sensitive:
            for text in texts_in([value_at(entity.values, path)]):
                if self._mask(text) != text or path in entity.sensitive:
                    yield from [text] if is_named else embedded_secrets(text) or [text]
        for hole in entity.holes if hit.status == "fail" else ():  # it may fall back on a literal
            if hole.path == path and (is_named or (path in entity.sensitive and not hole.pieces)):
                yield self._recipe(entity.address, path).full

    def _bounds(self, hit: Hit) -> Iterator[tuple[str, list[str]]]:
        """What confines the finding, each with digests of the values that it may have."""
        entities = self._stack.entities
        if hit.when and hit.whenever:
            yield "(some values)", []
        for kind, subject in hit.causes if hit.status == "unknown" else ():
            if kind == "variable" and (allowed := self._allowed(subject.removeprefix("var."))):
                yield subject, allowed
        if hit.status == "fail" and hit.address in entities and entities[hit.address].stand_in:
            yield _INSTANCES[0], [digest(self._recipe(hit.address, ()).public)]

    def _allowed_digests(self, name: str) -> list[str]:
        values = self._stack.extras and self._stack.extras.allowed_values(name)
        return sorted(digest(as_hcl(value)) for value in values or ())

    def _reach(self, hit: Hit, severity: int | None) -> Extent:
        if hit.suspects:
            each = (replace(hit, address=address, suspects=frozenset()) for address in hit.suspects)
            return Extent(severity=severity, grants=self._each(each, severity))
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
        bodies = inspected.bodies_of(hit, entity) if entity else frozenset()
        subjects = list(self._subjects(hit, entity, bodies)) if entity else []
        has_secret = any(_holds_secret(entity, names) for _, entity, names in subjects)
        holes = list(_holes_in(subjects, hit))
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
        for name, holder, names in subjects if hit.extent is None else ():
            within = hit.path if holder.address == hit.address else ()
            shown, whole = self._content(holder, names[:1])
            if labels and within and names == within[:1]:  # the whole entry, under a name of its own
                name, shown, whole = (
                    f"{name}.*",
                    *(_unlabelled(each, within, labels) for each in (shown, whole)),
                )
            public[name].append(shown_digest := digest(_selected(shown, names, within)))
            full[name].append(shown_digest if whole == shown else digest(_selected(whole, names, within)))
        attributes = {self._mask(name): digest(sorted(each)) for name, each in sorted(public.items())}
        if has_secret and hit.status == "fail":
            attributes["(message)"] = message  # all that may be kept of what the rule saw
        if hit.extent is not None and holes:  # to the rule they all look alike
            attributes["(unknowns)"] = digest(self._terms.unknowns(holes, list(hit.extent)))
        listed = inspected.itemised(bodies) & attributes.keys() if hit.status == "fail" else set()
        lists = {name: attributes.pop(name) for name in sorted(listed)}
        unhidden = hit.extent or {name: sorted(full[name]) for name in full.keys() - listed}
        seal = _seal(unhidden)
        return Extent(
            severity=severity,
            attributes=attributes,
            lists=lists,
            message=message,
            rule=self._wording(hit.rule) if hit.status == "fail" else "",
            block=self._block(hit, set()) if labels else None,
            seal=seal,
            limits=sorted(limits),
            **self._granted(hit, entity, covered),
        )

    def _granted(
        self, hit: Hit, entity: Entity | None, covered: set[str], secrets: Sequence[Json] = ()
    ) -> dict[str, Any]:
        hidden = list(secrets)
        own = self._grant(entity, hit.path, covered, hidden) if entity else {}
        grants: dict[str, Extent] = {}
        for key, other, path in self._uses(hit, entity) if entity and hit.status == "unknown" else ():
            if key not in grants and (grant := self._grant(other, path, set(), hidden)):
                grants[key] = Extent(**grant)
        linked = {"grants": dict(sorted(grants.items()))} if grants else {}
        return {**own, **linked, "secret_seals": frozenset(map(_seal, hidden))}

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
        """Where the rule would object once the unknown is known: an undecided finding sits on its holder."""
        types, entities = self._inspected(hit.rule).types, self._stack.entities
        for link in entity.referrers:
            if link.type == entity.type or link.type not in types or link.address not in entities:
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

    def _guards(self, holes: list[tuple[Entity, Hole]], subjects: list[_Subject]) -> set[str]:
        """The conditions on these unknowns. Where a variable has a few allowed values, those say it all."""
        places = [(entity.address, hole.path) for entity, hole in holes]
        places += [(entity.address, ()) for _, entity, names in subjects if names == _INSTANCES]
        lines = (
            line.rpartition(" ") for place in places for line in self._recipe(*place).guards.splitlines()
        )
        return {
            each for owner, _, each in lines if not (owner.startswith("var.") and self._allowed(owner[4:]))
        }

    def _subjects(self, hit: Hit, entity: Entity, bodies: Bodies) -> Iterator[_Subject]:
        """What the rule looks at for this hit, in its resource and the linked ones, each with a name."""
        entities, inspected = self._stack.entities, self._inspected(hit.rule)
        is_undecided = hit.status == "unknown"
        own = inspected.attributes(bodies, entity, presence_counts=is_undecided)
        if is_undecided and hit.path:
            own = own | {(str(hit.path[0]),)}
        yield from ((".".join(names) or "*", entity, names) for names in own)
        if is_undecided and entity.stand_in:
            yield "(instances)", entity, _INSTANCES
        links = [*entity.referrers, *(link for links in entity.refs.values() for link in links)]
        linked = {link.address for link in links if link.type != entity.type and link.type in inspected.types}
        if "refs" in inspected.names:  # `tf.refs` follows an argument, and names no type
            followed = (entity.refs[name] for name in entity.refs.keys() & inspected.names)
            linked.update(link.address for links in followed for link in links)
        for address in linked.union(hit.related) & entities.keys():
            other = entities[address]
            read = inspected.attributes(bodies, other, presence_counts=is_undecided)
            if is_undecided and address in hit.related:
                read = read | {
                    (str(hole.path[0]),) for hole in other.holes if hole.path and hole.causes & hit.causes
                }
                read |= {_INSTANCES} if other.stand_in else set()
            yield from ((f"{other.type}.{'.'.join(names) or '*'}", other, names) for names in read)

    def _with_recipes(self, entity: Entity, first: Names) -> tuple[Json, Json]:
        """One attribute's values, or all, with a recipe for each unknown: without secrets, and with them."""
        if first == _INSTANCES:
            recipe = self._made(entity.address, ())
            return {first[0]: recipe.public}, {first[0]: recipe.full}
        values = {name: value for name, value in entity.values.items() if first in ((), (name,))}
        public, full = entity.without_secrets(values, (), self._mask) or {}, deepcopy(values)
        for hole in entity.holes:
            if hole.path and first in ((), hole.path[:1]):
                recipe = self._made(entity.address, hole.path)
                _put(public, hole.path, recipe.public)
                _put(full, hole.path, recipe.full)
        return public, full


def _seal(data: Json) -> bytes:
    return hmac.digest(_SEAL_KEY, json.dumps(data, sort_keys=True).encode(), "sha256")


def _covered(hit: Hit) -> set[str]:
    """The arguments that a stated extent answers for."""
    objects = [each for each in hit.extent or () if isinstance(each, dict)]
    listed = (name for each in objects for name in texts_in([each.get(_COVERS)]))
    return {*map(str, hit.path[:1]), *listed, *(key for each in objects for key in each)}


def _beside_secret(entity: Entity, path: AttributePath) -> set[str]:
    """The arguments of a lone block such as `db`. They do not make its password another one."""
    blocks = entity.values.get(str(path[0])) if len(path) == 3 and is_secret_name(str(path[2])) else None
    return set(blocks[0]) if isinstance(blocks, list) and len(blocks) == 1 and blocks[0] else set()


def _holes_in(subjects: list[_Subject], hit: Hit) -> Iterator[tuple[Entity, Hole]]:
    """Not those in other blocks than the hit's own, nor those for which each allowed value was tried."""
    tried = {name for each in hit.whenever for name in each}
    for _, entity, names in subjects:
        own = hit.path[:2] if entity.address == hit.address and hit.path[2:] else ()
        for hole in entity.holes:
            is_beside = own and hole.path[1:] and hole.path[0] == own[0] and hole.path[1] != own[1]
            at = tuple(names_of(hole.path))
            is_tried = tried and all(cause.subject in tried for cause in hole.causes)
            if at and not (is_beside or is_tried) and at[: len(names)] == names[: len(at)]:
                yield entity, hole


def _holds_secret(entity: Entity, names: Names) -> bool:
    secrets = (tuple(step for step in path if isinstance(step, str)) for path in entity.sensitive)
    return any(secret[: len(names)] == names[: len(secret)] for secret in secrets)


def _put(values: Json, path: AttributePath, recipe: str) -> None:
    for step in path[:-1]:
        inner = values.get(step) if isinstance(values, dict) else values[step]
        if not isinstance(inner, dict | list):
            values[step] = {}  # a secret was left out here
        values = values[step]
    values[path[-1]] = recipe


def _unlabelled(values: Json, path: AttributePath, labels: frozenset[str]) -> Json:
    """With only the entry on the path, which keeps its position."""
    entry = value_at(values, path[:2])
    kept = {name: entry[name] for name in entry.keys() - labels} if isinstance(entry, dict) else entry
    return {path[0]: [None] * int(path[1]) + [kept]}


def _selected(value: Json, names: Names, within: AttributePath) -> Json:
    """What the names lead to. Of a list of blocks, only the one on the path `within` counts, if any is."""
    if isinstance(value, list):
        if within and isinstance(within[0], int) and 0 <= within[0] < len(value):
            return _selected(value[within[0]], names, within[1:])
        items = [_selected(item, names, ()) for item in value]
        return sorted(items, key=digest) if any(isinstance(item, dict) for item in value) else items or None
    if isinstance(value, dict) and names:
        return _selected(value.get(names[0]), names[1:], within[1:] if within[:1] == names[:1] else ())
    if isinstance(value, dict):
        value = {key: _selected(value[key], (), ()) for key in sorted(value, key=str)}
    return None if value is False or value in ("", {}) else value  # each says as much as leaving it out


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
