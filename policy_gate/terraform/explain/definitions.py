"""What a name leads to: the definition that gave it its value."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from policy_gate.hcl.syntax import Attribute, Call, Expression, Literal, ObjectOf, Parentheses, TupleOf
from policy_gate.model.assumptions import WORKING_FOLDER
from policy_gate.model.snapshot import Snapshot
from policy_gate.model.stack import AttributePath
from policy_gate.source import SourceFile
from policy_gate.terraform.evaluation.instances import Configured, Instances, ModuleInstance
from policy_gate.terraform.evaluation.places import Expanded, Located, locate
from policy_gate.terraform.explain.arguments import FileUse
from policy_gate.terraform.explain.documents import line_of
from policy_gate.terraform.explain.routes import (
    EVERY,
    KEY,
    Route,
    Turn,
    Wildcard,
    is_hidden,
    item_of,
    plain,
    value_at,
)
from policy_gate.terraform.explain.sites import (
    FAILED,
    Definition,
    Frame,
    Hop,
    Iteration,
    Outside,
    Part,
    Replay,
)
from policy_gate.terraform.functions.files import paths
from policy_gate.terraform.loading.declarations import Key, Local, Output, Resource, Variable
from policy_gate.terraform.loading.forms import CONSTANTS
from policy_gate.terraform.loading.variables import RootVariables
from policy_gate.terraform.provider.conform import written_path
from policy_gate.terraform.secrets.masking import is_secret_name
from policy_gate.values.deep import causes_in
from policy_gate.values.marks import Cause
from policy_gate.values.presence import presence_of
from policy_gate.values.value import Presence, Unknown, Value, is_null

_ITERATORS = {"count": "count", "for_each": "each"}


class Argument(NamedTuple):
    located: Located
    part: Part | None  # None if the template does not set it


class Definitions:
    def __init__(self, replay: Replay, variables: RootVariables) -> None:
        self._replay = replay
        self._variables = variables
        self._constants = Frame(CONSTANTS, {})
        self._frames: dict[object, Frame] = {}
        self._known: dict[object, Definition] = {}
        self._expanded: Expanded = {}
        self._files: dict[str, SourceFile] = {}

    def frame(self, owner: ModuleInstance | Configured) -> Frame:
        if owner not in self._frames:
            bindings = {}
            if isinstance(owner, Configured) and (repetition := owner.declaration.repetition):
                collection = Part(repetition.value, self.frame(owner.module))
                bindings = {_ITERATORS.get(repetition.name, ""): Iteration(collection, owner.key)}
            self._frames[owner] = Frame(owner.scope, bindings)
        return self._frames[owner]

    def argument(self, instance: Configured, path: AttributePath) -> Argument:
        """The expression that sets a path of an instance's values."""
        located = locate(instance, written_path(instance.written, instance.facts, path), self._expanded)
        if located.attribute is None:
            return Argument(located, None)
        frame = self.frame(instance)
        for block in located.blocks:
            if block.nested.for_each and block.scope is not frame.scope:
                iterator = Iteration(Part(block.nested.for_each.value, frame), block.key)
                child = frame.child(block.scope, {block.nested.iterator: iterator})
                frame = self._frames.setdefault(id(block.scope), child)
        return Argument(located, Part(located.attribute.value, frame, located.rest))

    def once(self, identity: object, definition: Definition) -> Definition:
        """The same object each time, so that what is worked out about it is remembered."""
        return self._known.setdefault(identity, definition)

    def iterated(self, name: str, iterator: Iteration, route: Route) -> Hop:
        collection = iterator.collection
        value = self._replay.value(collection.expression, collection.frame)
        field = route[0] if route and route[0] in ("key", "index") else "value"
        definition = Definition(f"{name}.{field}", collection.expression.span, value, collection)
        definition = self.once((collection, name, field), definition)
        if field == "index":
            return Hop(definition, ())
        item = self._replay.item_route(value, iterator.key, of_key=field == "key")
        return Hop(definition, (*item, *route[1:]))

    def in_file(self, snapshot: Snapshot, use: FileUse) -> Hop:
        """A step with no value, since nothing says which parts of a file are secret."""
        shown = snapshot.shown(paths.locate(snapshot, use.path))
        if shown not in self._files:
            self._files[shown] = SourceFile(shown, paths.read_text(snapshot, use.path))
        file, text, line = self._files[shown], plain(use.text), 1
        # A template's directives may have moved its lines.
        if use.decoder and isinstance(text, str) and (text == file.text or _keeps_lines(file.text, text)):
            line = line_of(use.decoder, text, use.route)
        span = file.line_span(min(line, file.position(len(file.text))[0]))
        return Hop(self.once(span, Definition("the file", span, None, secret=True)), ())

    def named(
        self, module: ModuleInstance, root: str, route: Route, *, in_full: bool = False
    ) -> Iterable[Hop]:
        """Of instances whose number is unknown, a trace names only why. `in_full` goes into them too."""
        if root in ("path", "terraform", "tofu"):
            value = value_at(module.fixed[root], route[:1])
            what = f"{root}.{route[0] if route else ''}"
            if what == WORKING_FOLDER and type(value) is not Unknown:
                return [
                    Hop(self.once(what, Definition(f"--value {what}", None, value, origin="deployment")), ())
                ]
            if root == "path" and type(value) is not Unknown:
                return []
            return [Hop(self.once(what, Definition(what, None, value)), ())]
        if root not in ("var", "local", "module", "data", "ephemeral", "resource"):
            root, route = "resource", (root, *route)
        length = 1 if root in ("var", "local", "module") else 2
        key, rest = (root, ".".join(map(str, route[:length]))), route[length:]
        declaration = module.node.config.declarations.get(key)
        if isinstance(declaration, Variable):
            given = self.variable(module, declaration, rest)
            filled = self.variable(module, declaration, rest, may_fill=True)
            return list(dict.fromkeys([given, filled, *self._possible_defaults(module, declaration, rest)]))
        if isinstance(declaration, Local):
            return [Hop(self._written(module, key, f"local.{key[1]}", declaration.attribute), rest)]
        return self._instances(module.blocks[key], rest, in_full) if key in module.blocks else []

    def _written(self, module: ModuleInstance, key: Key, what: str, attribute: Attribute) -> Definition:
        if (module, key) not in self._known:
            part = Part(attribute.value, self.frame(module))
            value = module.values.get(key, FAILED)
            self._known[module, key] = Definition(
                what, attribute.span, value, part, secret=is_secret_name(key[1]), by_name=not is_hidden(value)
            )
        return self._known[module, key]

    def variable(
        self, module: ModuleInstance, variable: Variable, route: Route, *, may_fill: bool = False
    ) -> Hop:
        """With `may_fill`, an unknown value is taken to leave out all that a default can stand in for."""
        key = module, variable, may_fill and self._may_fall_back(module, variable)
        if key not in self._known:
            definition = self._known[key] = self._supplier(*key)
            _note_secrecy(definition, variable)
        definition = self._known[key]
        final = module.values.get(("var", variable.name), FAILED)
        route = self._replay.positions.before_conversion(final, definition.value, route)
        declared = variable.block.body.attributes.get("type")
        default = (
            self._optional_default(declared.value, definition.value, route, may_fill) if declared else None
        )
        return Hop(definition, route) if default is None else self._default(variable, default)

    def _default(self, variable: Variable, default: Part) -> Hop:
        part, value = Part(default.expression, self._constants), self._replay.value(*default[:2])
        optional = Definition(f"var.{variable.name}", part.expression.span, value, part)
        _note_secrecy(optional, variable)
        return Hop(self.once(part, optional), default.route)

    def _possible_defaults(self, module: ModuleInstance, variable: Variable, route: Route) -> Iterator[Hop]:
        """Each `optional()` default, on the route or beyond its end, that an unknown may leave to apply."""
        declared = variable.block.body.attributes.get("type")
        final = module.values.get(("var", variable.name), FAILED)
        pending: list[tuple[Expression, Value, Route]] = [(declared.value, final, route)] if declared else []
        while pending:
            node, value, rest = pending.pop()
            if not causes_in(value) or rest[:1] == (KEY,):
                continue
            if type(node) is Call and node.name == "optional" and node.arguments:
                if len(node.arguments) > 1 and type(plain(value)) is Unknown:
                    yield self._default(variable, Part(node.arguments[1], self._constants, rest))
                node = node.arguments[0]
            is_named = rest and not isinstance(rest[0], Wildcard)
            for turn in rest[:1] if is_named else _turns_into(node, value):
                if inner := _inner_type(node, turn):
                    pending.append((inner, value if turn is EVERY else item_of(value, turn), rest[1:]))

    def _may_fall_back(self, module: ModuleInstance, variable: Variable) -> bool:
        """With `nullable = false`, an argument that turns out null gives way to the default."""
        if variable.nullable or variable.required or module.caller is None:
            return False
        given = plain(module.caller.values.get(variable.name))
        return type(given) is Unknown and presence_of(given) is Presence.MAYBE_NULL

    def _supplier(self, module: ModuleInstance, variable: Variable, falls_back: bool) -> Definition:
        what, caller = f"var.{variable.name}", module.caller
        found = None
        if caller and (argument := caller.declaration.content.attributes.get(variable.name)):
            part = Part(argument.value, self.frame(caller))
            value = caller.values.get(variable.name, FAILED)
            found = Definition(f"{module.address}.{variable.name}", argument.span, value, part)
        elif caller is None and (given := self._variables.given.get(variable.name)):
            found = Definition(given.source, None, given.value, origin="deployment")
            if given.attribute and given.scope:  # the steps are those of the other program's files
                part = Part(given.attribute.value, Frame(given.scope, {}))
                found = Definition("", given.attribute.span, given.value, part, "deployment")
            elif given.attribute:
                part = Part(given.attribute.value, self._constants)
                found = Definition(what, given.attribute.span, given.value, part, "deployment")
        if found and type(unknown := plain(found.value)) is Unknown:
            # Terragrunt's `inputs` may turn out to lack it, and even a required variable may be given null.
            may_give_way = caller is None or not (variable.nullable or unknown.not_null)
            if may_give_way and not variable.required:
                found.also_from = lambda: [Hop(self._supplier(module, variable, falls_back=True), ())]
                if caller is None and not falls_back and _may_be_left_out(found, variable):
                    found.fallback = self._supplier(module, variable, falls_back=True)
        if found and not falls_back and (variable.nullable or not is_null(found.value)):
            return found
        if default := variable.block.body.attributes.get("default"):
            part = Part(default.value, self._constants)
            return Definition(what, default.span, self._replay.value(default.value, self._constants), part)
        missing = Unknown(frozenset({Cause("variable", what)}))
        return Definition(what, variable.block.header, missing, origin="deployment")

    def _optional_default(
        self, declared: Expression | None, value: Value, route: Route, may_fill: bool
    ) -> Part | None:
        """The innermost `optional(TYPE, DEFAULT)` that filled in something on the route."""
        found = None
        for depth, turn in enumerate(route):
            if declared is None or isinstance(turn, Wildcard) or is_null(value):
                break
            declared, value = _inner_type(declared, turn), item_of(value, turn)
            if type(declared) is Call and declared.name == "optional" and declared.arguments:
                is_left_out = is_null(value) or (may_fill and type(plain(value)) is Unknown)
                if is_left_out and len(declared.arguments) > 1:
                    found = Part(declared.arguments[1], self._constants, route[depth + 1 :])
                    value = self._replay.value(found.expression, self._constants)
                declared = declared.arguments[0]
        return found

    def _instances(self, instances: Instances, route: Route, in_full: bool) -> Iterator[Hop]:
        members: Iterable[Configured] = instances.members.values()
        if instances.expansion.unknown:
            yield from self.repetition(instances.members[None])
            if not in_full:
                return
            if instances.expansion.form != "single":
                which = Definition("an instance", None, FAILED, only_counts=True, taken=route[:1])
                yield Hop(self.once((which.what, which.taken), which), ())
                route = route[1:]
        elif instances.expansion.form != "single" and route:
            key, route = route[0], route[1:]
            if not isinstance(key, Wildcard):
                is_count = instances.expansion.form == "count"
                found = instances.members.get(int(key) if is_count and str(key).isdecimal() else str(key))
                members = [found] if found else []
        for member in members:
            if isinstance(member.declaration, Resource):
                yield self._attribute(member, member.declaration, route)
            else:
                yield from self._outputs(member, route)

    def repetition(self, instance: Configured) -> list[Hop]:
        """Each count or for_each, of the instance or a module around it, that is not known."""
        owner: Configured | None = instance
        hops = []
        while owner is not None:
            if (argument := owner.declaration.repetition) and owner.key is None:
                part = Part(argument.value, self.frame(owner.module))
                value = self._replay.value(part.expression, part.frame)
                if type(plain(value)) is not bool:
                    what = f"{owner.address.removesuffix('[*]')}.{argument.name}"
                    counting = Definition(what, argument.span, value, part, only_counts=True)
                    hops.append(Hop(self.once(part, counting), ()))
            owner = owner.module.caller
        return hops

    def _outputs(self, call: Configured, route: Route) -> Iterator[Hop]:
        if call.child is None:
            missing = Unknown(frozenset({Cause("module", call.address)}))
            unread = Definition(call.address, call.declaration.block.header, missing, origin="computed")
            unread.taken = route
            yield Hop(self.once((call, route), unread), ())
            return
        config = call.child.node.config
        for name in [route[0]] if route and route[0] is not EVERY else config.names("output"):
            key = ("output", str(name))
            if isinstance(output := config.declarations.get(key), Output) and output.value:
                yield Hop(self._written(call.child, key, f"{call.address}.{name}", output.value), route[1:])

    def _attribute(self, instance: Configured, resource: Resource, route: Route) -> Hop:
        known = next((depth for depth, turn in enumerate(route) if isinstance(turn, Wildcard)), len(route))
        path = tuple(turn for turn in route[:known] if not isinstance(turn, Wildcard))
        located, part = self.argument(instance, path)
        part = None if path and path[0] in instance.overwritten else part
        passed = path[: len(path) - len(part.route)] if part else path
        what = ".".join([instance.address, *(turn for turn in passed if isinstance(turn, str))])
        if part and located.attribute and not is_null(value := self._replay.value(*part[:2])):
            written = Definition(what, located.attribute.span, value, Part(*part[:2]))
            written.secret = is_secret_name(located.attribute.name)
            return Hop(self.once((instance, written.part), written), (*part.route, *route[known:]))
        if (instance, route) not in self._known:
            value = value_at(instance.as_object(resource), path)
            self._known[instance, route] = (
                Definition(
                    f"--value {what}", None, value, origin="deployment", secret=is_secret_name(given[-1])
                )
                if (given := next((each for each in instance.assumed if path[: len(each)] == each), ()))
                else Definition(what, located.place.block, value, origin="computed", taken=route)
            )
        return Hop(self._known[instance, route], ())


def _note_secrecy(definition: Definition, variable: Variable) -> None:
    is_declared = variable.sensitive or variable.ephemeral
    definition.secret, definition.by_name = is_declared or is_secret_name(variable.name), not is_declared


def _may_be_left_out(given: Definition, variable: Variable) -> bool:
    context = given.part.frame.scope.context if given.part else None
    if not isinstance(context, Outside):
        return False
    may_be_null = presence_of(plain(given.value)) is Presence.MAYBE_NULL
    return context.may_lack(variable.name) or (may_be_null and not variable.nullable)


def _keeps_lines(template: str, rendered: str) -> bool:
    return "%{" not in template and template.count("\n") == rendered.count("\n")


def _turns_into(declared: Expression, value: Value) -> list[Turn]:
    """To each part of a value of this type."""
    if isinstance(items := plain(value), dict | tuple):
        return [*items] if isinstance(items, dict) else [*range(len(items))]
    inner = declared.arguments[0] if type(declared) is Call and declared.arguments else None
    if type(inner) is ObjectOf:
        return [str(key.value) for key, _ in inner.items if type(key) is Literal]
    return [*range(len(inner.items))] if type(inner) is TupleOf else [EVERY]


def _inner_type(declared: Expression, turn: Turn) -> Expression | None:
    while type(declared) is Parentheses:
        declared = declared.inner
    if type(declared) is not Call or not declared.arguments:
        return None
    inner = declared.arguments[0]
    if type(inner) is ObjectOf:
        return next((value for key, value in inner.items if type(key) is Literal and key.value == turn), None)
    if type(inner) is TupleOf:
        return inner.items[turn] if isinstance(turn, int) and turn < len(inner.items) else None
    return inner
