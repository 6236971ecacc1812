"""The functions, blocks and resource types that RFS refuses, whether or not they are ever evaluated."""

from collections import Counter
from collections.abc import Iterator, Sequence

from policy_gate.hcl.syntax import Block, Body, Call
from policy_gate.model.policy import Hit
from policy_gate.model.stack import Entity, Stack
from policy_gate.preflight.objections import Site, objection, only_on
from policy_gate.preflight.templates import UploadedModule, expressions_of, nodes_in
from policy_gate.source import Span

_BANNED_FUNCTIONS = frozenset(
    {
        *("abspath", "basename", "dirname", "pathexpand", "file", "fileexists", "fileset", "templatefile"),
        *("filebase64", "filebase64sha256", "filebase64sha512"),
        *("filemd5", "filesha1", "filesha256", "filesha512"),
    }
)
_BANNED_TYPES = frozenset(
    f"huaweicloud_{name}"
    for name in (
        *("cce_chart", "compute_keypair", "cse_microservice", "identity_access_key", "images_image_v2"),
        *("iotda_batchtask", "iotda_batchtask_file", "kps_keypair", "obs_bucket_object"),
        "vod_watermark_template",
    )
)
_BANNED_IN_CHINA = tuple(
    f"huaweicloud_{service}_"
    for service in (
        *("asm", "bcs", "cdm", "cloudtable", "codearts_deploy", "cph", "dis"),
        *("ges", "iec", "meeting", "sdrs", "ucs", "vod"),
    )
)
_MOST_INSTANCES_IN_CHINA = 1024


def check_language(modules: Sequence[UploadedModule], stack: Stack, site: Site | None) -> Iterator[Hit]:
    instances = _instances_by_labels(stack)
    for module in modules:
        for body in module.bodies:
            yield from _check_functions(body)
        for block in module.blocks("terraform"):
            for inner in block.body.blocks:
                if inner.type in ("backend", "cloud"):
                    message = f"RFS keeps the state itself, and refuses a {inner.type} block"
                    yield objection("rfs-backend", message, inner.type, inner.header)
        for block in module.blocks("resource", "removed"):
            entity = _instance_of(block, instances, stack)
            yield from _check_provisioners(block, entity)
            if block.type == "resource" and block.labels:
                yield from _check_type(block, entity, site)
    yield from _check_repetition(stack, site)


def _instances_by_labels(stack: Stack) -> dict[tuple[str, ...], list[Entity]]:
    instances: dict[tuple[str, ...], list[Entity]] = {}
    for entity in stack.entities.values():
        if entity.section == "resources":
            instances.setdefault((entity.written_type, entity.name), []).append(entity)
    return instances


def _instance_of(block: Block, instances: dict[tuple[str, ...], list[Entity]], stack: Stack) -> Entity | None:
    """The block's first instance, if it has any, so that a waiver can name it."""
    for entity in instances.get(tuple(block.labels), ()):
        place = stack.explainer.place(entity.address, ())
        if place and place.block.file.path == block.file.path:
            return entity
    return None


def _check_functions(file: Body) -> Iterator[Hit]:
    for owner, expression in expressions_of(file):
        for call in (node for node in nodes_in(expression) if isinstance(node, Call)):
            name = call.name.removeprefix("core::")
            if name in _BANNED_FUNCTIONS:
                yield objection("rfs-banned-function", f"RFS refuses {name}()", f"{owner}:{name}", call.span)
            elif name == "nonsensitive":
                message = "RFS advises against nonsensitive(), which can put a secret in its logs"
                yield objection("rfs-discouraged-function", message, owner, call.span)


def _check_provisioners(block: Block, entity: Entity | None) -> Iterator[Hit]:
    for inner in block.body.blocks:
        if inner.type == "provisioner":
            message = f'RFS refuses provisioners, such as this "{"".join(inner.labels)}"'
            key = ".".join([*block.labels, *inner.labels])
            yield objection("rfs-provisioner", message, key, inner.header, entity.address if entity else None)


def _check_type(block: Block, entity: Entity | None, site: Site | None) -> Iterator[Hit]:
    written = block.labels[0]
    where: tuple[str, Span, str | None] = (
        ".".join(block.labels),
        block.header,
        entity.address if entity else None,
    )
    if written in _BANNED_TYPES:
        yield objection("rfs-banned-resource", f"RFS refuses {written}", *where)
    elif written.startswith(_BANNED_IN_CHINA):
        hit = objection("rfs-banned-resource", f"RFS's China site refuses {written}", *where)
        yield from only_on("China", site, hit)
    elif entity and entity.type in _BANNED_TYPES:
        message = f"{written} is another name for {entity.type}, which RFS refuses"
        yield objection("rfs-resource-alias", message, *where)


def _check_repetition(stack: Stack, site: Site | None) -> Iterator[Hit]:
    counts: Counter[tuple[str, ...]] = Counter()
    firsts: dict[tuple[str, ...], Entity] = {}
    for entity in stack.entities.values():
        if entity.key is not None:
            block: tuple[str, ...] = (entity.section, entity.module, entity.written_type, entity.name)
            counts[block] += 1
            firsts.setdefault(block, entity)
    for block, count in counts.items():
        if count > _MOST_INSTANCES_IN_CHINA:
            message = (
                f"This block makes {count:,} instances, "
                f"and RFS's China site takes {_MOST_INSTANCES_IN_CHINA} at most"
            )
            hit = objection("rfs-instance-count", message, "instances", address=firsts[block].address)
            yield from only_on("China", site, hit)
