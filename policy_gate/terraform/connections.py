"""The passwords and keys of provisioners' connections, which no entity holds."""

from collections.abc import Iterator
from typing import NamedTuple

from policy_gate.hcl.syntax import Attribute, Body
from policy_gate.model.stack import AttributePath, BackendSecret
from policy_gate.terraform.evaluation.entities import Entities
from policy_gate.terraform.explain.reading import Reader
from policy_gate.terraform.explain.routes import plain
from policy_gate.terraform.explain.sites import Hop
from policy_gate.terraform.explain.subjects import Subjects
from policy_gate.terraform.explain.tracing import Tracer
from policy_gate.terraform.loading.declarations import Resource
from policy_gate.values.marks import Cause
from policy_gate.values.value import Unknown


class ConnectionSecrets(NamedTuple):
    written: dict[AttributePath, BackendSecret]
    doubted: dict[AttributePath, frozenset[Cause]]  # they may come from something that was not read
    starts: list[Hop]  # of both, behind which the literals must be hidden
    texts: set[str]  # written or given


def connection_secrets(entities: Entities, subjects: Subjects) -> ConnectionSecrets:
    found = ConnectionSecrets({}, {}, [], set())
    arguments = [
        ((address, "connection", attribute.name), attribute, subjects.start(attribute, instance, ()))
        for address, instance in entities.instances.items()
        if isinstance(instance.declaration, Resource) and instance.declaration.provisioners
        for attribute in _secret_arguments(instance.declaration.block.body)
    ]
    if not arguments:
        return found
    from policy_gate.terraform.explain.makings import MakingsReader
    from policy_gate.terraform.explain.provenance import provenance_of

    tracer = Tracer(Reader(subjects.replay, subjects.definitions))
    makings = MakingsReader(subjects.replay, subjects.definitions)
    for path, attribute, start in arguments:
        value = plain(start.definition.value)
        text = value if isinstance(value, str) else ""
        found.texts.update(filter(None, [text]))
        provenance = provenance_of(start, makings, takes_secret=True)
        if provenance.is_written or (text and tracer.outcome(start).origin == "template"):
            found.written[path] = BackendSecret(attribute.value.span, frozenset(filter(None, [text])))
            found.starts.append(start)
        elif provenance.is_lost:
            causes = value.causes if isinstance(value, Unknown) else {Cause("function", ".".join(path))}
            found.doubted[path] = found.doubted.get(path, frozenset()) | causes
            found.starts.append(start)
    return found


def _secret_arguments(body: Body) -> Iterator[Attribute]:
    for block in body.blocks:
        if block.type == "provisioner":
            yield from _secret_arguments(block.body)
        elif block.type == "connection":
            arguments = block.body.attributes.values()
            yield from (each for each in arguments if each.name.endswith(("password", "private_key")))
