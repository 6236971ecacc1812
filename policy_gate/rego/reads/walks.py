"""`walk` over `planned_values` or `resource_changes`, which is how many plan policies find resources.

The modules and resources that it visits are followed one by one. All else that it visits is one node,
which reads everything, unless the rule treats that node as a resource: arguments are taken not to
imitate a plan's structure.
"""

from collections import defaultdict
from collections.abc import Iterator

from policy_gate.rego.reads import access
from policy_gate.rego.reads.state import Access, Branch, Depth, State
from policy_gate.rego.reads.terms import ANYTHING, NEVER, Term, const, location

_DEEPEST_MODULE = 4  # those further down are read in full
ELSEWHERE = "elsewhere"
_ONLY_SENT = (Term("all", (NEVER,)),)


def walk(state: State, start: Term) -> list[Branch] | None:
    keys = location(start) or ()
    names = [key.value if key.op == "const" else None for key in keys]
    if names == ["resource_changes"]:
        nodes = [(one, change) for one, _, change in access.iterate(state, start, keyed=True)]
    elif names == ["resource_changes", None]:
        nodes = [(state, start)]
    elif names in (["planned_values"], ["planned_values", "root_module"]):
        root = start if len(keys) == 2 else _step(start, "root_module")
        nodes = list(_in_module(access.require(state, root), root, 0))
    else:
        return None
    elsewhere = Term("get", (start, Term("unknown", (), ELSEWHERE)))
    return [
        *((one, _visit(_path_to(node, len(keys)), node)) for one, node in nodes),
        (access.require(state, elsewhere), _visit(ANYTHING, elsewhere)),
    ]


def _step(base: Term, name: str) -> Term:
    return Term("get", (base, const(name)))


def _path_to(node: Term, start: int) -> Term:
    keys = location(node)
    return ANYTHING if keys is None else Term("array", keys[start:])


def _visit(path: Term, value: Term) -> Term:
    return Term("array", (path, value))


def _in_module(state: State, module: Term, depth: int) -> Iterator[Branch]:
    resources, children = _step(module, "resources"), _step(module, "child_modules")
    yield state, module
    for collection in (resources, children):
        yield access.require(state, collection), collection
    for one, _, resource in access.iterate(state, resources, keyed=True):
        yield one, resource
    for one, _, child in access.iterate(state, children, keyed=True):
        if depth < _DEEPEST_MODULE:
            yield from _in_module(one, child, depth + 1)
        else:
            read, _ = access.consume(one, child, Depth.FULL)
            yield read, ANYTHING


def settle_walks(body: State) -> State:
    """Turn what the body reads of each walk's other nodes into reads of the input."""
    walks: dict[tuple[Term, ...], list[Access]] = defaultdict(list)
    plain: list[Access] = []
    for one in body.accesses:
        end = next((at + 1 for at, key in enumerate(one.keys[:3]) if is_elsewhere(key)), 0)
        (walks[one.keys[:end]] if end else plain).append(one)
    for keys, accesses in walks.items():
        if _seeks_resources([one.keys[len(keys) :] for one in accesses]):
            plain.append(Access(keys[:-1], Depth.FULL, _ONLY_SENT))
        else:
            plain += [Access(keys[:-1], Depth.FULL, one.guards, counted=True) for one in accesses]
    return body._replace(accesses=tuple(plain)) if walks else body


def is_elsewhere(key: Term) -> bool:
    return key.op == "unknown" and key.value == ELSEWHERE


def _seeks_resources(paths: list[tuple[Term, ...]]) -> bool:
    """Whether the node, or an item of it or of its `resources`, is read as only a resource would be."""
    fields = set()
    for path in paths:
        names = [key.value for key in path if key.op == "const" and isinstance(key.value, str)]
        names = names[names[:1] == ["resources"] :]
        if (names[:1] == ["values"] and len(names) > 1) or names[:2] == ["change", "after"]:
            return True
        fields.update(names[:1])
    return "type" in fields and not fields.isdisjoint(("address", "values", "change", "provider_name"))
