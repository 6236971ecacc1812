"""Evaluates each declaration, for every instance of its module, once all that it needs has a value."""

from collections.abc import Iterator, Sequence
from functools import partial

from policy_gate.diagnostics import TemplateError
from policy_gate.errors import GateError, InputError
from policy_gate.hcl.evaluate import evaluate
from policy_gate.hcl.scope import Scope
from policy_gate.hcl.syntax import Attribute
from policy_gate.limits import active_limits, check_deadline
from policy_gate.source import Span
from policy_gate.terraform.evaluation.assumptions import Assumptions
from policy_gate.terraform.evaluation.budget import Budget
from policy_gate.terraform.evaluation.conditions import failure
from policy_gate.terraform.evaluation.content import ContentEvaluator
from policy_gate.terraform.evaluation.expansion import SINGLE, Expansion, expand, stand_in
from policy_gate.terraform.evaluation.filters import overwritten_filters
from policy_gate.terraform.evaluation.instances import Configured, Instances, ModuleInstance
from policy_gate.terraform.evaluation.narrowing import Narrower
from policy_gate.terraform.evaluation.places import locate
from policy_gate.terraform.evaluation.providers import provider_address
from policy_gate.terraform.evaluation.validation import Validator
from policy_gate.terraform.functions import Functions
from policy_gate.terraform.loading.declarations import (
    Aside,
    Condition,
    Declaration,
    Key,
    Local,
    ModuleCall,
    Output,
    Provider,
    Resource,
    Variable,
    spell,
)
from policy_gate.terraform.loading.early import fixed_names
from policy_gate.terraform.loading.node import ModuleNode
from policy_gate.terraform.loading.order import Vertex
from policy_gate.terraform.loading.variables import RootVariables, defaulted, received
from policy_gate.terraform.problems import Problems
from policy_gate.terraform.provider.conform import ArgumentError, conform
from policy_gate.terraform.provider.facts import ProviderFacts
from policy_gate.values.deep import survey
from policy_gate.values.marks import EPHEMERAL, SENSITIVE
from policy_gate.values.value import Value, with_marks

_SECTIONS = {"resource": "resources", "data": "data_sources"}


class Evaluator:
    def __init__(
        self,
        root: ModuleNode,
        variables: RootVariables,
        facts: ProviderFacts,
        functions: Functions,
        workspace: Value,
        assumptions: Assumptions,
        problems: Problems,
    ) -> None:
        self._assumptions = assumptions
        self._fixed_names = partial(
            fixed_names, workspace=workspace, working_folder=assumptions.working_folder()
        )
        self.root = ModuleInstance(root, None, functions, self._fixed_names(root))
        self._instances: dict[ModuleNode, list[ModuleInstance]] = {root: [self.root]}
        self._variables = variables
        self._facts = facts
        self._functions = functions
        self._problems = problems
        self._budget = Budget()
        self._narrower = Narrower()
        self._sure = ContentEvaluator(problems, self._budget, self._narrower)
        # An instance that may not exist may never meet the error either, and if it does, the plan fails.
        # That does not hold for a file that only we cannot read.
        self._unsure = ContentEvaluator(problems, self._budget, self._narrower, excused=(TemplateError,))
        self._unplanned = ContentEvaluator(problems, self._budget, self._narrower, excused=(GateError,))
        # What is only validated reaches no rule, so the files that it names need not be readable.
        self._unused = ContentEvaluator(problems, self._budget, self._narrower, excused=(InputError,))
        self._validator = Validator(functions, self._unused, workspace)
        self._unread: list[Configured] = []
        self._has_ephemerals = False  # most stacks have none, and need not be searched for them
        self._made = 0

    def run(self, order: Sequence[Vertex]) -> None:
        for node, key in order:
            declaration = node.config.declarations[key]
            modules = self._instances.get(node, ())
            self._has_ephemerals |= key[0] == "ephemeral" or getattr(declaration, "ephemeral", False)
            for module in modules:
                check_deadline()
                self._evaluate(module, key, declaration)
            if not any(self._surely_ran(module, key) for module in modules):
                self._validator.validate(node, declaration)
        for call in self._unread:
            call.values = self._content(call).values(call.declaration.content, call.scope)

    def _content(self, owner: ModuleInstance | Configured) -> ContentEvaluator:
        return self._unsure if owner.stand_in else self._sure

    def _evaluate(self, module: ModuleInstance, key: Key, declaration: Declaration) -> None:
        if isinstance(declaration, Resource):
            for instance in self._expand(module, key, declaration):
                self._resource(instance, declaration)
        elif isinstance(declaration, Local):
            module.values[key] = self._content(module).value(declaration.attribute.value, module.scope)
        elif isinstance(declaration, Variable):
            module.values[key] = self._variable(module, declaration)
            self._validate_variable(module, declaration)
        elif isinstance(declaration, Output):
            module.values[key] = self._output(module, declaration)
        elif isinstance(declaration, Provider):
            facts = self._facts.block("providers", module.node.config.provider_type(declaration.name.name))
            for instance in self._expand(module, key, declaration):
                instance.facts = facts
                self._configure(instance)
        elif isinstance(declaration, ModuleCall):
            for instance in self._expand(module, key, declaration):
                self._module(instance, declaration)
        else:
            self._aside(module, key, declaration)

    def _expand(
        self, module: ModuleInstance, key: Key, declaration: Resource | Provider | ModuleCall
    ) -> Iterator[Configured]:
        expansion = self._expansion(module, declaration.repetition) if declaration.repetition else SINGLE
        self._made += len(expansion.instances)
        active_limits().check("instances", self._made, "The number of instances", declaration.block.file.path)
        instances = module.blocks[key] = Instances(expansion, {})
        address, unsure = module.prefix + spell(key), module.stand_in | expansion.unknown
        for instance_key, bindings in expansion.instances.items():
            check_deadline()
            scope = Scope(module, bindings)
            instance = Configured(
                declaration, module, address + expansion.suffix(instance_key), instance_key, scope, unsure
            )
            instances.members[instance_key] = instance
            yield instance

    def _expansion(self, module: ModuleInstance, argument: Attribute) -> Expansion:
        try:
            return expand(argument.name, evaluate(argument.value, module.scope), self._made, self._narrower)
        except GateError as error:
            return stand_in(argument.name, self._content(module).report(error, argument.value.span).causes)

    def _configure(self, instance: Configured) -> None:
        content = self._content(instance)
        instance.written = content.values(instance.declaration.content, instance.scope)
        while True:
            try:
                instance.values = conform(instance.written, instance.facts)
                return
            except ArgumentError as error:
                place = locate(instance, error.path).place
                instance.written[str(error.path[0])] = content.report(error, place.value or place.block)

    def _resource(self, instance: Configured, resource: Resource) -> None:
        if resource.mode in _SECTIONS:
            instance.facts = self._facts.block(_SECTIONS[resource.mode], resource.type)
        self._configure(instance)
        if resource.mode == "data":
            instance.overwritten = overwritten_filters(
                resource.type, instance.written, instance.values, instance.facts
            )
            with self._problems.collecting(resource.block.header):
                self._assumptions.apply(instance)
        self._narrower.configured[instance.address] = instance.values
        # Other types may have write-only arguments, which their facts do not tell.
        if resource.type == "terraform_data":
            planned = (instance.values.get("input"), instance.values.get("triggers_replace"))
            self._refuse_ephemeral(planned, resource.type, resource.block.header)
        try:
            instance.provider = provider_address(instance, resource)
        except GateError as error:
            self._content(instance).report(error, resource.block.header)
        if resource.conditions or resource.provisioners:
            itself = instance.as_object(resource)
            scope = instance.scope.child({"self": itself})
            self._check(resource.conditions, instance.address, scope, instance)
            # A plan does not run provisioners: only what fails for any values stops it.
            for provisioner in resource.provisioners:
                self._unplanned.values(provisioner, scope)
                self._unused.values(provisioner, self._validator.scope(instance.module.node))

    def _module(self, instance: Configured, call: ModuleCall) -> None:
        if node := instance.module.node.children.get(call.name):
            self._budget.add_blocks(len(node.config.declarations))
            instance.child = ModuleInstance(node, instance, self._functions, self._fixed_names(node))
            self._instances.setdefault(node, []).append(instance.child)
        else:
            self._unread.append(instance)

    def _variable(self, module: ModuleInstance, variable: Variable) -> Value:
        caller = module.caller
        if caller is None:
            return self._variables.values[variable.name]
        argument = caller.declaration.content.attributes.get(variable.name)
        if argument is None:
            return defaulted(variable)
        content = self._content(module)
        value = caller.values[variable.name] = content.value(argument.value, caller.scope, exported=True)
        if variable.sensitive or variable.ephemeral:
            caller.values[variable.name] = with_marks(value, frozenset({SENSITIVE}))
        if not variable.ephemeral:
            self._refuse_ephemeral(value, f"var.{variable.name}", argument.span)
        try:
            return received(variable, value)
        except GateError as error:
            return content.report(error, argument.span)

    def _validate_variable(self, module: ModuleInstance, variable: Variable) -> None:
        content = self._content(module)
        for condition in variable.conditions:
            error = failure(condition, f"{module.prefix}var.{variable.name}", module.scope, content)
            if error is None:
                continue
            if module.caller:
                given = module.caller.declaration.content.attributes.get(variable.name)
            else:
                found = self._variables.given.get(variable.name)
                given = found.attribute if found else None
            if given:
                error = type(error)(error.message, given.span, f"The rule is at {error.file}:{error.line}.")
            content.report(error, condition.test.span)

    def _output(self, module: ModuleInstance, output: Output) -> Value:
        self._check(output.conditions, f"{module.prefix}output.{output.name}", module.scope, module)
        value = self._content(module).value(output.value.value, module.scope) if output.value else None
        if output.constraint:
            try:
                value = output.constraint.apply(value)
            except TemplateError as error:
                reason = "It does not have the declared type" if output.sensitive else error.message
                unsuited = TemplateError(f"The value does not suit output.{output.name}: {reason}")
                value = self._content(module).report(unsuited, output.block.header)
        if module.caller is None and not output.sensitive and SENSITIVE in survey(value).marks:
            hint = "Add sensitive = true to the output."
            self._problems.refuse(f"output.{output.name} holds a sensitive value", output.block.header, hint)
        if module.caller is None and output.ephemeral:
            self._problems.refuse("An output of the root module cannot be ephemeral", output.block.header)
        if not output.ephemeral:
            self._refuse_ephemeral(value, f"output.{output.name}", output.block.header)
        return with_marks(value, output.marks)

    def _refuse_ephemeral(self, value: Value, receiver: str, span: Span) -> None:
        if self._has_ephemerals and EPHEMERAL in survey(value).marks:
            self._problems.refuse(f"{receiver} cannot take an ephemeral value", span)

    def _aside(self, module: ModuleInstance, key: Key, aside: Aside) -> None:
        for condition in aside.conditions:
            if error := failure(condition, module.prefix + spell(key), module.scope, self._content(module)):
                self._problems.add(error, warning=True)
        if aside.repetition:
            self._content(module).value(aside.repetition.value, module.scope)
        for expression in aside.expressions:
            self._sure.value(
                expression, self._validator.scope(module.node) if aside.repetition else module.scope
            )

    def _check(
        self, conditions: list[Condition], subject: str, scope: Scope, owner: ModuleInstance | Configured
    ) -> None:
        content = self._content(owner)
        for condition in conditions:
            if error := failure(condition, subject, scope, content):
                content.report(error, condition.test.span)

    def _surely_ran(self, module: ModuleInstance, key: Key) -> bool:
        instances = module.blocks.get(key)
        if module.stand_in or instances is None:
            return not module.stand_in
        return bool(instances.members) and not instances.expansion.unknown
