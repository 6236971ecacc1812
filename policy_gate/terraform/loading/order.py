"""The order of evaluation: Terraform's dependency graph, in which a cycle is an error.

Each variable and output of a module is a vertex of its own, so two modules may feed each other.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from policy_gate.limits import check_deadline
from policy_gate.terraform.loading.declarations import Key, Local, ModuleCall, ProviderChoice, Resource, spell
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.providers import resolve_provider
from policy_gate.terraform.loading.references import Use, argument_key
from policy_gate.terraform.problems import Problems

Vertex: TypeAlias = tuple[ModuleNode, Key]

_EVERYTHING: Key = ("everything", "")  # in a module
_MOST_CYCLES = 10
_MOST_NAMED = 8


def evaluation_order(nodes: Sequence[ModuleNode], problems: Problems) -> list[Vertex]:
    """Each declaration of each module, after all that it needs. No recursion, as chains can be long."""
    order: list[Vertex] = []
    done: set[Vertex] = set()
    cycles = 0
    for start in ((node, key) for node in nodes for key in node.config.declarations):
        path: dict[Vertex, Iterator[Vertex]] = {} if start in done else {start: _needs(start, problems)}
        while path:
            vertex = next(reversed(path))
            for needed in path[vertex]:
                if needed in path:
                    cycles += 1
                    if cycles <= _MOST_CYCLES:
                        _refuse_cycle(list(path), needed, problems)
                elif needed not in done:
                    path[needed] = _needs(needed, problems)
                    break
            else:
                check_deadline()
                path.popitem()
                done.add(vertex)
                if vertex[1] in vertex[0].config.declarations:
                    order.append(vertex)
    return order


def _needs(vertex: Vertex, problems: Problems) -> Iterator[Vertex]:
    node, key = vertex
    if node.parent and node.call:
        yield node.parent, ("module", node.call.name)
        if key[0] == "var":
            yield node.parent, argument_key(node.call.name, key[1])
    if key == _EVERYTHING:
        yield from (
            (node, inner) for inner in node.config.declarations if inner[0] not in ("check", "provider")
        )
        yield from ((child, _EVERYTHING) for child in node.children.values())
    for use in node.uses.get(key, ()):
        yield node, use.key
        if use.key[0] == "module" and use.key[1] in node.children:
            yield _within(node.children[use.key[1]], use)
    declaration = node.config.declarations.get(key)
    if isinstance(declaration, Resource):
        yield from _provider(node, declaration.provider, problems)
    elif isinstance(declaration, ModuleCall):
        for choice in declaration.providers.values():
            list(_provider(node, choice, problems))


def _within(child: ModuleNode, use: Use) -> Vertex:
    return child, _EVERYTHING if use.output is None else ("output", use.output)


def _provider(node: ModuleNode, choice: ProviderChoice, problems: Problems) -> Iterator[Vertex]:
    owner, name, declaration = resolve_provider(node, choice)
    if declaration is not None:
        yield owner, ("provider", str(name))
    elif choice.written and name.alias and not owner.config.incomplete and not _is_expected(owner, choice):
        hint = "Declare it in a provider block with that alias, or pass it in the module's `providers`."
        problems.refuse(f"The provider configuration {name} is not declared", choice.written.span, hint)


def _is_expected(owner: ModuleNode, choice: ProviderChoice) -> bool:
    """A module that is checked as the root may leave its `configuration_aliases` to its caller."""
    requirement = owner.config.requirements.get(choice.provider.name)
    return owner.parent is None and requirement is not None and choice.provider in requirement.aliases


def _refuse_cycle(path: list[Vertex], first: Vertex, problems: Problems) -> None:
    cycle = [(node, key) for node, key in path[path.index(first) :] if key in node.config.declarations]
    names = [node.prefix + spell(key) for node, key in cycle]
    shown = (
        names if len(names) <= _MOST_NAMED else [*names[:_MOST_NAMED], f"({len(names) - _MOST_NAMED} more)"]
    )
    node, key = cycle[0]
    declaration = node.config.declarations[key]
    span = declaration.attribute.span if isinstance(declaration, Local) else declaration.block.header
    if not problems.has_refused(span):
        problems.refuse(f"Cycle: {' -> '.join([*shown, names[0]])}", span, "A value cannot depend on itself.")
