"""Small stacks that OpenTofu refuses, with what we say of each, and odd ones that it accepts."""

from tests.support.hcl_text import block, call, called, condition, data


def moved(old, new):
    return block("moved", f"from = terraform_data.{old}", f"to = terraform_data.{new}")


def required(entry):
    return block("terraform", block("required_providers", entry))


BUILT_IN = 'source = "terraform.io/builtin/terraform"'
ECHO = 'variable "x" {}\noutput "y" { value = var.x }\n'
SIDES = 'variable "give" {}\nvariable "take" {}\noutput "given" { value = var.give }\n' + data(
    "d", "input = var.take"
)
SECRET = block('variable "s"', "sensitive = true", 'default = "hunter2hunter2"')
ALIASED = 'provider "terraform" { alias = "b" }\n'

REFUSED = {
    "locals in a resource": (data("a", "locals {}"), 'cannot hold a "locals" block'),
    "lifecycle in a provider": (block('provider "terraform"', "lifecycle {}"), 'cannot hold a "lifecycle"'),
    "capitals in a provider's name": ('provider "Terraform" {}', "not a valid name for a provider"),
    "underscore in a chosen provider": (data("a", "provider = my_cloud"), "not a valid name for a provider"),
    "underscore in a required provider": (required("my_cloud = {}"), "not a valid name for a provider"),
    "repository as a provider's source": (
        required('dns = { source = "acme/terraform-provider-dns" }'),
        'cannot start with "terraform-"',
    ),
    "provider's source of four parts": (required('dns = { source = "a.example/b/c/dns" }'), "NAMESPACE/TYPE"),
    "blank deprecation of a variable": (block('variable "a"', "default = 1", 'deprecated = " "'), "blank"),
    "blank deprecation of an output": (block('output "a"', "value = 1", 'deprecated = ""'), "blank"),
    "reference in provider_meta": (
        "locals { a = 1 }\n" + block("terraform", 'provider_meta "terraform" { a = local.a }'),
        "Only a constant",
    ),
    "two backends in one override": (
        {"main.tf": "", "override.tf": block("terraform", 'backend "local" {}') * 2},
        'already has a "backend"',
    ),
    "withdrawn provisioner": (data("a", 'provisioner "puppet" {}'), "no longer exists"),
    "two connections": (data("a", 'connection { host = "a" }', 'connection { host = "b" }'), "Only one"),
    "two connections in a provisioner": (
        data("a", block('provisioner "local-exec"', 'command = "a"', "connection {}", "connection {}")),
        "Only one",
    ),
    "two escaping blocks": (data("a", "_ {}", "_ {}"), "Only one"),
    "import with another provider": (
        required(f"terraform = {{ {BUILT_IN} }}")
        + ALIASED
        + data("a")
        + block("import", "to = terraform_data.a", 'id = "a"', "provider = terraform.b"),
        "the same provider",
    ),
    "import into a module with a provider": (
        called(
            required(f"terraform = {{ {BUILT_IN} }}")
            + call("a")
            + block("import", "to = module.a.terraform_data.d", 'id = "a"', "provider = terraform"),
            data("d"),
        ),
        "takes no provider",
    ),
    "provider passed to a module that has its own": (
        called(call("a", "providers = { terraform = terraform }"), 'provider "terraform" { a = 1 }'),
        "its own configuration",
    ),
    "provider of another source passed": (
        called(
            required(f"terraform = {{ {BUILT_IN} }}") + call("a", "providers = { terraform = terraform }"),
            required('terraform = { source = "acme/other" }'),
        ),
        "another provider",
    ),
    "provider deep within a repeated module": (
        {
            "main.tf": call("a", "count = 1"),
            "m/main.tf": call("b"),
            "m/m/main.tf": 'provider "terraform" { a = 1 }',
        },
        "cannot repeat",
    ),
    "alias that is not passed": (
        called(
            call("a"),
            required(f"terraform = {{ {BUILT_IN}, configuration_aliases = [terraform.b] }}"),
        ),
        "needs the provider configuration terraform.b",
    ),
    "unknown block": ('resources "a" "b" {}', 'no "resources" block'),
    "top-level argument": ('acl = "private"', "outside any block"),
    "one label short": ('resource "terraform_data" {}', "two labels"),
    "label on locals": ('locals "a" {}', "no label"),
    "invalid name": (data("1st"), "invalid name"),
    "duplicate resource": (data("a") + data("a"), "already declared at main.tf:1"),
    "duplicate local": ("locals { a = 1 }\nlocals { a = 2 }", "local.a is already declared"),
    "duplicate provider": (ALIASED + ALIASED, "already declared"),
    "reserved variable": ('variable "count" { default = 1 }', "cannot be called"),
    "variable argument": ('variable "a" {\n default = 1\n defualt = 1\n}', 'no argument "defualt"'),
    "reference in default": ('variable "a" { default = local.b }\nlocals { b = 1 }', "Only a constant"),
    "function in default": ('variable "a" { default = upper("a") }', "Only a constant"),
    "default of wrong type": (block('variable "a"', "type = number", 'default = "x"'), "does not suit"),
    "null default": (block('variable "a"', "nullable = false", "default = null"), "not nullable"),
    "output without value": ('output "a" {}', 'needs the argument "value"'),
    "unused undeclared": ("locals { a = var.nope }", "var.nope is not declared"),
    "undeclared in try": (data("a", "input = try(local.nope, 1)"), "local.nope is not declared"),
    "undeclared in other branch": (data("a", "input = true ? 1 : terraform_data.b.id"), "not declared"),
    "undeclared at count zero": (data("a", "count = 0", "input = var.nope"), "not declared"),
    "unknown function at count zero": (data("a", "count = 0", "input = nope(1)"), "nope"),
    "undeclared in depends_on": (data("a", "depends_on = [terraform_data.b]"), "not declared"),
    "expression in depends_on": (data("b") + data("a", "depends_on = concat([terraform_data.b])"), "list"),
    "undeclared in provisioner": (
        data("a", 'provisioner "local-exec" { command = var.nope }'),
        "not declared",
    ),
    "bare word": (data("a", "input = private"), "means nothing"),
    "var by index": ('variable "a" { default = 1 }\n' + data("a", 'input = var["a"]'), "var.NAME"),
    "count outside count": (data("a", "input = count.index"), "only in a block that has count"),
    "each outside for_each": (data("a", "count = 1", "input = each.key"), "has for_each"),
    "self outside provisioner": (data("a", "input = self.id"), "only in a provisioner"),
    "path typo": (data("a", "input = path.modul"), "path.module"),
    "count and for_each": (data("a", "count = 1", "for_each = {}"), "cannot be used together"),
    "count and enabled": (data("a", "count = 1", "lifecycle { enabled = true }"), "together"),
    "negative count": (data("a", "count = -1"), "whole number"),
    "fractional count": (data("a", "count = 1.5"), "whole number"),
    "null count": (data("a", "count = null"), "cannot be null"),
    "bool count": (data("a", "count = true"), "must be a number"),
    "for_each list": (data("a", 'for_each = ["a"]'), "map or a set of strings"),
    "for_each numbers": (data("a", "for_each = toset([1])"), "map or a set of strings"),
    "for_each null item": (data("a", 'for_each = toset(["a", null])'), "cannot hold null"),
    "for_each sensitive": (SECRET + data("a", "for_each = toset([var.s])"), "cannot be sensitive"),
    "sensitive output": (SECRET + 'output "a" { value = { b = var.s } }', "sensitive value"),
    "local cycle": ("locals {\n a = local.b\n b = local.a\n}", "Cycle: local.a -> local.b -> local.a"),
    "cycle in other branch": ("locals { a = true ? 1 : local.a }", "Cycle"),
    "earlier instance": (
        data("a", "count = 2", "input = count.index == 0 ? 1 : terraform_data.a[0].id"),
        "Cycle",
    ),
    "depends_on cycle": (
        data("a", "depends_on = [terraform_data.b]") + data("b", "input = terraform_data.a.id"),
        "Cycle",
    ),
    "module cycle": (called(call("a", "x = module.b.y") + call("b", "x = module.a.y"), ECHO), "Cycle"),
    "cycle through whole modules": (
        called(call("a", "give = 1", "take = module.b") + call("b", "give = 2", "take = module.a"), SIDES),
        "Cycle",
    ),
    "unsupported module argument": (called(call("a", "x = 1", "z = 1"), ECHO), 'no variable "z"'),
    "missing module argument": (called(call("a"), ECHO), 'needs a value for "x"'),
    "missing output": (called(call("a", "x = 1") + data("a", "input = module.a.z"), ECHO), 'no output "z"'),
    "module argument type": (called(call("a", 'x = "a"'), 'variable "x" { type = number }'), "does not suit"),
    "error in unused module": (called(call("a", "count = 0"), "locals { a = var.nope }"), "not declared"),
    "version on local module": (called(call("a", "x = 1", 'version = "1.0.0"'), ECHO), "has no version"),
    "module without source": ('module "a" {}', 'needs the argument "source"'),
    "missing module folder": ({"main.tf": call("a"), "n/main.tf": ""}, "no folder"),
    "undeclared provider alias": (data("a", "provider = terraform.nope"), "terraform.nope is not declared"),
    "provider key": (
        block('provider "terraform"', 'alias = "b"', 'for_each = toset(["x"])')
        + data("a", 'provider = terraform.b["y"]'),
        "no instance",
    ),
    "provider without key": (
        block('provider "terraform"', 'alias = "b"', 'for_each = toset(["x"])')
        + data("a", "provider = terraform.b"),
        "needs a key",
    ),
    "failed validation": (
        block('variable "a"', "default = 1", condition("validation", "var.a > 1")),
        "Invalid value for var.a: Not so.",
    ),
    "failed precondition": (
        "locals { a = 1 }\n" + data("a", block("lifecycle", condition("precondition", "local.a > 1"))),
        "precondition of terraform_data.a",
    ),
    "failed postcondition": (
        data("a", "input = 1", block("lifecycle", condition("postcondition", "self.input > 1"))),
        "postcondition",
    ),
    "constant condition": (data("a", block("lifecycle", condition("precondition", "true"))), "must refer"),
    "validation of something else": (
        block('variable "a"', "default = 1", condition("validation", "true")),
        "must refer",
    ),
    "validation through a local": (
        block('variable "a"', "default = 2", condition("validation", "var.a < local.b"))
        + "locals { b = var.a }",
        "Cycle",
    ),
    "ephemeral output": (
        block('variable "a"', "default = 1", "ephemeral = true") + 'output "a" { value = [var.a] }',
        "ephemeral",
    ),
    "ephemeral module argument": (
        called(
            block('variable "a"', "default = 1", "ephemeral = true") + call("a", "x = var.a"),
            'variable "x" {}',
        ),
        "ephemeral",
    ),
    "attribute in depends_on": (data("a") + data("b", "depends_on = [terraform_data.a.id]"), "whole objects"),
    "argument type at count zero": (
        called(call("a", "count = 0", 'x = "a"'), 'variable "x" { type = number }'),
        "does not suit",
    ),
    "variable type at count zero": (
        block('variable "a"', "type = string", 'default = ""') + data("a", "count = 0", "input = var.a.b"),
        '"b"',
    ),
    "terraform_data argument": (data("a", "inptu = 1"), 'no argument "inptu"'),
    "terraform_data attribute": (data("a") + data("b", "input = terraform_data.a.nope"), '"nope"'),
    "missing instance key": (
        data("a", "count = 1") + data("b", "input = terraform_data.a.id"),
        "choose an instance first",
    ),
    "missing key in try": (
        data("a", "for_each = { k = 1 }") + data("b", "input = try(terraform_data.a.id, 1)"),
        "choose an instance first",
    ),
    "needless key in try": (data("a") + data("b", "input = try(terraform_data.a[0].id, 1)"), "takes no key"),
    "missing attribute in try": (
        data("a") + data("b", "input = try(terraform_data.a.x, 1)"),
        'attribute "x"',
    ),
    "null local at count zero": (
        "locals { a = null }\n" + data("a", "count = 0", "input = local.a.x"),
        "null",
    ),
    "missing file at count zero": (data("a", "count = 0", 'input = file("${path.module}/x")'), "no file"),
    "message of a condition that holds": (
        block(
            'variable "a"',
            "default = null",
            block("validation", "condition = var.a == null", 'error_message = "Not ${var.a}."'),
        ),
        "null",
    ),
    "data source outside its check": (
        data("a", "input = data.terraform_remote_state.s.backend")
        + block(
            'check "c"',
            'data "terraform_remote_state" "s" { backend = "local" }',
            condition("assert", 'data.terraform_remote_state.s.backend != ""'),
        ),
        "only in check.c",
    ),
    "undeclared provider passed": (
        called(call("a", "providers = { terraform = terraform.b }"), data("a")),
        "terraform.b is not declared",
    ),
    "ring of moves": (moved("a", "b") + moved("b", "a"), "lead back"),
    "two moves to one target": (data("c") + moved("a", "c") + moved("b", "c"), "Another move"),
    "removed instance": ("removed { from = terraform_data.a[0] }", "whole resource"),
    "two imports": (data("a") + block("import", "to = terraform_data.a", 'id = "x"') * 2, "Another import"),
    "expression in ignore_changes": (data("a", "lifecycle { ignore_changes = [1 + 1] }"), "attributes"),
    "provisioner keyword": (
        data("a", block('provisioner "local-exec"', "when = later")),
        "create or destroy",
    ),
    "backend and cloud": (block("terraform", 'backend "local" {}', "cloud {}"), 'has a "backend"'),
    "invalid alias": ('provider "terraform" { alias = "a b" }', "valid name"),
    "lifecycle argument": (data("a", "lifecycle { ignore = [] }"), 'no argument "ignore"'),
    "two lifecycles": (data("a", "lifecycle {}", "lifecycle {}"), "Only one"),
    "nothing to override": (
        {"main.tf": data("a"), "override.tf": data("b")},
        "no terraform_data.b to override",
    ),
    "moved but still there": (
        data("a") + data("b") + block("moved", "from = terraform_data.a", "to = terraform_data.b"),
        "still declared",
    ),
    "removed but still there": (data("a") + block("removed", "from = terraform_data.a"), "still declared"),
    "import to nowhere": (block("import", "to = terraform_data.a", 'id = "x"'), "not declared"),
    "check without assert": ('check "a" {}', 'needs an "assert"'),
    "block in tfvars": (
        {"main.tf": 'variable "a" { default = 1 }', "terraform.tfvars": 'variable "a" {}'},
        "cannot hold",
    ),
    "function in tfvars": ({"main.tf": 'variable "a" {}', "terraform.tfvars": 'a = upper("a")'}, "constant"),
    "ephemeral in a resource": (
        block('variable "a"', "default = 1", "ephemeral = true") + data("a", "input = var.a"),
        "ephemeral",
    ),
}

ACCEPTED = {
    "provider named null": required(f"null = {{ {BUILT_IN} }}")
    + 'provider "null" { alias = "b" }\n'
    + data("a", "provider = null")
    + data("b", "provider = null.b")
    + data("c", 'provider = "null.b"'),
    "provider named true is passed": called(
        required(f"true = {{ {BUILT_IN} }}") + call("a", "providers = { null.b = true }"),
        required(f"null = {{ {BUILT_IN}, configuration_aliases = [null.b] }}")
        + data("a", "provider = null.b"),
    ),
    "deprecated output": called(call("a"), block('output "y"', "value = 1", 'deprecated = "Use z."')),
    "modules that feed each other by key": called(
        call("a", "count = 1", "give = 1", "take = module.b[0].given")
        + call("b", "count = 1", "give = 2", "take = module.a[0].given"),
        SIDES,
    ),
    "a module fed its own output": called(call("a", "give = 1", "take = module.a.given"), SIDES),
    "whole module": called(
        call("a", "for_each = { k = 1 }", "x = each.value") + data("a", "input = module.a"), ECHO
    ),
    "missing output in try": called(call("a", "x = 1") + data("a", "input = try(module.a.z, 2)"), ECHO),
    "source from a local": called(
        'locals { name = "m" }\n' + block('module "a"', 'source = "./${local.name}"'),
        data("a", "input = path.module"),
    ),
    "module disabled": called(
        call("a", "x = 1", "lifecycle { enabled = false }") + data("a", "input = [module.a]"), ECHO
    ),
    "resource disabled": data("a", "lifecycle { enabled = false }")
    + data("b", "input = [terraform_data.a == null]"),
    "resource enabled": data("a", "input = 1", "lifecycle { enabled = true }")
    + data("b", "input = terraform_data.a.input"),
    "count as text": data("a", 'count = "2"', "input = count.index"),
    "sensitive count": data("a", "count = sensitive(1)"),
    "empty set of anything": data("a", "for_each = toset([])"),
    "sensitive values in for_each": SECRET + data("a", "for_each = { a = var.s }", "input = each.value"),
    "unknown values in for_each": data("a")
    + data("b", "for_each = { a = terraform_data.a.id }", "input = [each.key, each.value]"),
    "for_each over instances": data("a", "for_each = { k = 1 }", "input = each.value")
    + data("b", "for_each = terraform_data.a", "input = each.value"),
    "odd keys": data(
        "a", r'for_each = toset(["a\"b", "$${x}", "%%{y}", "上海", "a\nb", "\\", "\u0001", ""])'
    ),
    "error only with instances": "locals { none = [] }\n"
    + data("a", "count = length(local.none)", "input = local.none[count.index]"),
    "output of null": data("a")
    + data("b", "input = [terraform_data.a.output, terraform_data.a.triggers_replace]"),
    "output keeps its type": data("a", "input = { k = [1, 2] }")
    + data("b", "input = [length(terraform_data.a.output.k), can(terraform_data.a.output.nope)]"),
    "id is not null": data("a") + data("b", "input = terraform_data.a.id != null"),
    "resource prefix": data("a", "input = 1") + data("b", "input = resource.terraform_data.a.input"),
    "loop names hide others": data(
        "a", "input = [for var in [{ x = 1 }] : [for count in [2] : var.x + count]]"
    ),
    "quoted references": ALIASED
    + data("a")
    + data("b", 'depends_on = ["terraform_data.a"]', 'provider = "terraform.b"'),
    "provider with for_each": block('provider "terraform"', 'alias = "b"', 'for_each = toset(["x", "y"])')
    + data("a", 'for_each = toset(["x"])', "provider = terraform.b[each.key]"),
    "provisioner": data(
        "a", block('provisioner "local-exec"', "when = destroy", "on_failure = continue", "command = self.id")
    ),
    "provisioner names its resource": data("a", 'provisioner "local-exec" { command = terraform_data.a.id }'),
    "replace_triggered_by": data("a")
    + data("b", "lifecycle { replace_triggered_by = [terraform_data.a.id] }"),
    "escaping block": data("a", "_ { input = 1 }"),
    "escaping blocks in JSON and overrides": {
        "main.tf": data("a", "_ { input = 1 }") + data("b", "count = 1", "_ { input = 1 }"),
        "override.tf": data("a", "input = 2") + data("b", "_ { triggers_replace = 2 }"),
        "more.tf.json": '{"resource": {"terraform_data": {"c": {"_": {"input": 3}}}}}',
    },
    "failed check": "locals { a = 1 }\n" + data("a") + block('check "c"', condition("assert", "local.a > 1")),
    "validation across variables": block(
        'variable "a"', "default = 2", condition("validation", "var.a > var.b")
    )
    + 'variable "b" { default = 1 }\n'
    + data("a", "input = var.a"),
    "bare list type": block('variable "a"', "type = list", 'default = [1, "a"]') + data("a", "input = var.a"),
    "count beside an overriding for_each": {
        "main.tf": data("a", "count = 2"),
        "override.tf": data("a", "for_each = { k = 1 }"),
    },
    "fault in a value that lost": {
        "main.tf": 'variable "a" {}',
        "terraform.tfvars": "a = upper(1)",
        "a.auto.tfvars": "a = 1",
    },
    "splats in each instance": data("a", "count = 2", 'input = [count.index, "${count.index}x"]')
    + data(
        "b",
        "count = 2",
        "input = terraform_data.a[*].input[count.index]",
    ),
    "one splat for all instances": data("a", "count = 2", "input = [count.index]")
    + data("b", "count = 3", "input = element(terraform_data.a[*].input[0], count.index)"),
    "moved to a key": data("a", "count = 1")
    + block("moved", "from = terraform_data.a", "to = terraform_data.a[0]"),
    "tofu file wins": {
        "main.tf": data("a", "input = 1"),
        "main.tofu": data("a", "input = 2"),
        "b.tf.json": "{",
        "b.tofu.json": "{}",
    },
    "ignored files": {"main.tf": data("a"), ".a.tf": "{", "a.tf~": "{", "#a.tf#": "{", "a.tf.bak": "{"},
    "lifecycle merges": {
        "main.tf": data("a", "lifecycle { enabled = false }") + data("b"),
        "x_override.tf": data("a", "lifecycle { create_before_destroy = true }"),
    },
    "override changes a type": {
        "main.tf": 'variable "a" { default = "1" }\n' + data("a", "input = var.a"),
        "override.tf": 'variable "a" { type = number }',
    },
    "each override converts the default": {
        "main.tf": block('variable "a"', "type = set(string)", "default = [true, 1, 1]")
        + block('variable "b"', 'type = object({ x = optional(string, "first") })', 'default = { x = "y" }')
        + block('variable "c"', 'type = object({ x = optional(string, "first") })')
        + data("a", "input = [var.a, var.b, var.c]"),
        "override.tf": 'variable "a" { type = list(any) }\nvariable "b" { default = {} }\n'
        'variable "c" { type = object({ x = optional(string, "second"), y = optional(number, 2) }) }',
        "terraform.tfvars": "c = {}",
    },
    "defaults outlast an overriding any": {
        "main.tf": 'variable "a" { type = list(object({ x = optional(string, "first") })) }\n'
        + data("a", "input = var.a"),
        "override.tf": block('variable "a"', "type = any", "default = [{ k = 1 }]"),
    },
    "enabled in an override": {
        "main.tf": data("a", "input = 1"),
        "override.tf": data("a", "lifecycle { enabled = false }"),
    },
    "chain of moves": data("c") + moved("a", "b") + moved("b", "c") * 2,
    "empty local at count zero": "locals { a = [] }\n"
    + data("a", "count = length(local.a)", "input = local.a[count.index]"),
    "order of variable files": {
        "main.tf": "".join(f'variable "{name}" {{}}\n' for name in "abc")
        + data("a", "input = [var.a, var.b, var.c]"),
        "terraform.tfvars": "a = 1\nb = 1\nc = 1\nundeclared = 1",
        "terraform.tfvars.json": '{"a": "${2}", "b": 2, "c": 2}',
        "a.auto.tfvars.json": '{"b": 3, "c": 3}',
        "b.auto.tfvars": "c = 4",
    },
    "null in a root variable": {
        "main.tf": 'variable "a" { default = 1 }\n'
        + block('variable "b"', "default = 1", "nullable = false")
        + data("a", "input = [var.a, var.b]"),
        "terraform.tfvars": "a = null\nb = null",
    },
    "sensitive output of a module": called(
        call("a") + data("a", "input = issensitive(module.a.y)"),
        block('output "y"', "value = 1", "sensitive = true"),
    ),
    "ephemeral as null": block('variable "a"', 'default = "x"', "ephemeral = true")
    + "locals { b = { e = upper(var.a), k = 1 } }\n"
    + data("a", "input = ephemeralasnull(local.b)"),
    "workspace": data("a", "input = [terraform.workspace, tofu.workspace, path.root, path.module]"),
    "empty module": {"main.tf": call("a") + data("a", "input = module.a"), "m/README": ""},
    "json meta-arguments": {
        "main.tf.json": """{
          "terraform": {"required_version": ">= 1.0"},
          "variable": {"a": {"type": "map(string)", "default": {"k": "${x}"}}},
          "provider": {"terraform": [{}, {"alias": "b"}]},
          "resource": {"terraform_data": {
            "a": {"for_each": "${var.a}", "input": {"${each.key}": "${each.value}"},
                  "provider": "terraform.b"},
            "b": {"depends_on": ["terraform_data.a"], "lifecycle": {"ignore_changes": ["input"]}}}}}"""
    },
}
