"""Where a view differs from the document that a rule was written for, the rule fires or is undecided."""

import json

import pytest

from tests.rego.input.test_existing_policies import check
from tests.support.cli import gate, write

FILES = {
    "main.tf": """
        terraform {
          required_providers {
            huaweicloud = { source = "HuaweiCloud/huaweicloud", version = ">= 1.0" }
            random      = { source = "hashicorp/random" }
          }
          backend "s3" {
            bucket       = "state"
            encrypt      = var.open
            use_lockfile = var.text
            max_retries  = "3"
            acl          = var.hidden
            assume_role { role_arn = var.open }
          }
        }
        variable "open" {}
        variable "text" { default = "false" }
        variable "hidden" {
          type      = string
          default   = "public-read"
          sensitive = true
          validation {
            condition     = var.hidden != ""
            error_message = "Empty."
          }
        }
        resource "huaweicloud_obs_bucket" "one" {
          provider = huaweicloud.near
          bucket   = "one"
          logging { target_bucket = "logs" }
          cors_rule {
            allowed_methods = ["GET"]
            allowed_origins = ["*"]
          }
          timeouts { create = "1m" }
        }
        resource "huaweicloud_vpc" "many" {
          count       = 2
          name        = "same"
          cidr        = count.index == 0 ? "10.0.0.0/16" : "0.0.0.0/0"
          tags        = { a = "b" }
        }
        resource "huaweicloud_networking_secgroup_rule" "ssh" {
          security_group_id = "x"
          direction         = "ingress"
          ethertype         = "IPv4"
          ports             = 22
          priority          = "5"
        }
        resource "box" "two" {
          door { open = false }
          door { open = true }
          lid { shut = var.open }
        }
        resource "pipe" "p" {
          port     = "22"
          to_port  = 22
          protocol = -1
          release  = 5.7
        }
        resource "terraform_data" "d" {}
        data "image" "i" { name = "x" }
        provider "huaweicloud" {
          alias  = "near"
          region = "ap-southeast-1"
        }
        provider "huaweicloud" {
          alias  = "far"
          region = var.open
        }
        resource "huaweicloud_smn_topic" "far" { provider = huaweicloud.far }
        resource "huaweicloud_gadget" "g" { provider = huaweicloud.near }
        module "m" { source = "./m" }
        module "off" {
          source = "./m"
          count  = 0
        }
        output "o" { value = 1 }
    """,
    "more.tf.json": """{"resource": {"wall": {"w": {
        "gap": {"port": 22, "edge": {"cut": "x"}}, "gate": {"to": "${var.open}"}, "by": {"a": {"port": 1}}
    }}}}""",
    "m/main.tf": """
        terraform {
          required_version = ">= 0.12"
          required_providers {
            crate = { source = "acme/crate" }
          }
        }
        variable "size" { default = 1 }
        variable "password" { default = "correct-horse" }
        output "size" { value = var.size }
        resource "crate_lid" "l" {}
    """,
}

OR = "\n}\ndeny contains m if {\n"  # starts another body
CHANGE = "some c in input.resource_changes; a := c.change.after; m := c.name; "
BUCKET = CHANGE + 'c.type == "huaweicloud_obs_bucket"; '
BARE = "b := input.resource.huaweicloud_obs_bucket[m]; "
LISTED = "b := input.resource.huaweicloud_obs_bucket[m][_]; "
ROOT = "input.configuration.root_module"
DECLARED = f"some r in {ROOT}.resources; m := r.name; e := r.expressions; "
SSH = "s := input.resource.huaweicloud_networking_secgroup_rule[m][_]; "
OWN = "some r in input.resources.huaweicloud_obs_bucket; m := r.name; "
S3 = 'm := "hit"; s := input.settings.backend.s3; '
STACK, ONE, TWO = "unknown None", "unknown huaweicloud_obs_bucket.one", "unknown box.two"
PIPE, UNTYPED = "some r in input.resources.pipe; m := r.name; a := r.values; ", "unknown pipe.p"
FAR = "some r in input.resources.huaweicloud_smn_topic; "
QUOTE = 'some r in input.resources.huaweicloud_obs_bucket; m := sprintf("%%v", [%s])'
LOOKUP = "some d in input.data_sources.image; m := d.name; "
GADGET = "some r in input.resources.huaweicloud_gadget; m := r.name; "
SECOND = "huaweicloud_vpc.many[1]"

CASES = {
    "backend_known": (S3 + 's.bucket == "state"', ["hit"]),
    "backend_beside_unknown": (S3 + 's.bucket == "other"; s.encrypt == false', []),
    "backend_unknown": (S3 + "s.encrypt == false", [STACK]),
    "backend_negated": (S3 + "not s.encrypt", [STACK]),
    "backend_flag_as_text": (S3 + "not s.use_lockfile", ["hit"]),
    "backend_number_as_text": (S3 + "s.max_retries < 5", [STACK]),
    "backend_sensitive": (S3 + 's.acl == "public-read"', [STACK]),
    "backend_listed": ('input.terraform[_].backend[m][_].assume_role[_].role_arn == "x"', [STACK]),
    "backend_bare": ("input.terraform.backend[m].encrypt == false", [STACK]),
    "computed_null": (BUCKET + "a.tags == null", [STACK]),
    "computed_differs": (BUCKET + 'a.sse_algorithm != "kms"', [STACK]),
    "computed_not_in": (BUCKET + 'not a.sse_algorithm in {"kms"}', [STACK]),
    "computed_not_in_table": (BUCKET + 'not {"kms": true}[a.sse_algorithm]', [STACK]),
    "computed_in_helper": (BUCKET + "not owned(a.tags)\n}\nowned(tags) if {\ntags.owner", [STACK]),
    "computed_nested": (BUCKET + "a.logging[_].agency == null", [STACK]),
    "computed_absent": (BUCKET + "not a.tags.owner", ["one"]),
    "computed_prepared": (BUCKET + "a.tags == null; not c.change.after_unknown.tags", []),
    "computed_equal": (BUCKET + 'a.policy == "open"', []),
    "computed_fallback": (BUCKET + 'object.get(a, "policy", "") != ""', []),
    "region": (OWN + 'r.values.region != "cn-north-4"', ["one"]),
    "region_allowed": (OWN + 'r.values.region != "ap-southeast-1"', []),
    "region_listed": (LISTED + 'not b.storage_class; b.region != "cn-north-4"', ["one"]),
    "region_planned": (BUCKET + 'startswith(a.region, "ap-")', ["one"]),
    "region_planned_allowed": (BUCKET + 'a.region != "ap-southeast-1"', []),
    "region_not_written": (OWN + "not r.values.region", ["one"]),
    "region_written": (OWN + "r.values.region" + OR + OWN + 'r.values.region != ""', []),
    "region_by_origin": (
        OWN + 'r.origins.region; r.values.region != "x"' + OR + OWN + 'r.values.region == "x"',
        [],
    ),
    "region_unknown": (FAR + 'm := r.name; r.values.region == "x"', ["unknown huaweicloud_smn_topic.far"]),
    "region_without_facts": (GADGET + 'r.values.region != "cn-north-4"', [STACK]),
    "region_quoted": (QUOTE % "r.values.region", ["ap-southeast-1"]),
    "region_quoted_with_fallback": (QUOTE % 'object.get(r.values, "region", "none")', ["none"]),
    "computed_quoted": (QUOTE % "r.values.sse_algorithm", [STACK]),
    "computed_quoted_nested": (QUOTE % "r.values.logging[0].agency", [STACK]),
    "computed_tested_and_quoted": (QUOTE % "r.values.policy" + '; r.values.policy != ""', []),
    "null_guard": (BUCKET + "a != null; not a.kms_key_id", ["one"]),
    "null_in_sibling": (BUCKET + "not a.kms_key_id" + OR + BUCKET + "a.bucket == null", ["one"]),
    "absence_in_sibling": (
        BUCKET + 'a.kms_key_id != "k"' + OR + BUCKET + 'a.acl == "x"; not a.kms_key_id',
        ["one"],
    ),
    "no_blocks_in_sibling": (
        BUCKET + "a.website == []" + OR + BUCKET + 'a.acl == "x"; not a.website',
        ["one"],
    ),
    "absence_and_null": (
        BUCKET + 'not a.edge_location; a.kms_key_id != "k"' + OR + BUCKET + 'a.acl == "x"; not a.kms_key_id',
        ["one"],
    ),
    "count_in_sibling": (BUCKET + "not a.website" + OR + BUCKET + "count(a.website) > 5", ["one"]),
    "null_is_meant": (BUCKET + "not a.kms_key_id == null", []),
    "null_of_another_key": ('input.context.region == "x"; input.context.stack != null; m := "x"', [STACK]),
    "shapes_by_type": (
        BARE + 'b.acl == "private"' + OR + "input.resource.box[m][_].door[_].open",
        ["one", "two"],
    ),
    "shapes_of_one_type": (BARE + 'b.acl == "private"' + OR + LISTED + 'b.acl == "x"', [ONE]),
    "either_shape": (
        BARE + 'is_object(b); b.acl == "x"' + OR + BARE + 'is_array(b); b[_].acl == "x"',
        [],
    ),
    "written_twice": (
        'input.resource.box[m].door.open == "x"' + OR + 'input.resource.box[m].door[_].open == "x"',
        [],
    ),
    "bare_two_blocks": ("input.resource.box[m].door.open", [TWO]),
    "bare_keys_of_two_blocks": ('some k, _ in input.resource.box[m].door; k == "open"', [TWO]),
    "bare_listed_block": (BARE + 'b.cors_rule[_].allowed_origins[_] == "*"', ["one"]),
    "bare_counted_block": (BARE + "count(b.logging) == 1", ["one"]),
    "listed_bare_block": (LISTED + 'b.logging.target_bucket == "logs"', ["one"]),
    "listed_bare_unknown": ("input.resource.box[m][_].lid.shut == false", [TWO]),
    "bare_requirements": ("p := input.terraform.required_providers[m]; not p.version", ["crate", "random"]),
    "bare_keys": (BARE + '"logging" in object.keys(b)', ["one"]),
    "bare_entries": (BARE + 'some k, _ in b; startswith(k, "log")', ["one"]),
    "first_of_each": ('input.resource.huaweicloud_vpc[m][0].cidr == "0.0.0.0/0"', [SECOND]),
    "first_by_name": (
        'm := input.resource.huaweicloud_vpc.many[0].cidr; m == "0.0.0.0/0"',
        [f"unknown {SECOND}"],
    ),
    "bare_by_name": (
        'm := input.resource.huaweicloud_vpc.many.cidr; m == "0.0.0.0/0"',
        [f"unknown {SECOND}"],
    ),
    "alike_by_name": ('m := input.resource.huaweicloud_vpc.many.name; m == "x"', []),
    "declared_block": (DECLARED + 'e.logging[_].target_bucket.constant_value == "logs"', ["one"]),
    "declared_single_block": (DECLARED + 'e.timeouts.create.constant_value == "1m"', ["one"]),
    "declared_without_facts": (DECLARED + "e.door[_].open.constant_value", ["two"]),
    "declared_as_constant": (DECLARED + 'e.logging.constant_value[0].target_bucket == "logs"', ["one"]),
    "declared_unknown": (DECLARED + "e.lid[0].shut.constant_value == false", [TWO]),
    "declared_references": (DECLARED + "e.logging[_].target_bucket.references[_]", [STACK]),
    "declared_instances": (DECLARED + 'e.cidr.constant_value == "0.0.0.0/0"', ["many"]),
    "declared_once": (f'm := "hit"; count([r | some r in {ROOT}.resources; r.name == "many"]) == 1', ["hit"]),
    "version": ("m := input.configuration.provider_config[_].version_constraint", [">= 1.0"]),
    "provider_key": (DECLARED + 'r.provider_config_key == "box"', ["two"]),
    "schema_version": (DECLARED + "r.schema_version == 0", [STACK]),
    "child_variable": (f"{ROOT}.module_calls.m.module.variables[m].default == 1", ["size"]),
    "child_secret": (f"m := {ROOT}.module_calls.off.module.variables.password.default", ["(sensitive)"]),
    "child_output": (f"o := {ROOT}.module_calls.m.module.outputs[m]; not o.description", ["size"]),
    "declared_type": (f'{ROOT}.variables[m].type == "string"', [STACK]),
    "call_without_instance": (f'{ROOT}.module_calls[m].source == "./m"', ["m", "off"]),
    "block_without_instance": ('input.module[m][_].source == "./m"', ["m", "off"]),
    "variable_type": ('input.variable[m][_].type == "${string}"', ["hidden"]),
    "validation": ('contains(input.variable[m][_].validation[_].condition, "!=")', ["hidden"]),
    "output_precondition": ("input.output[m][_].precondition", [STACK]),
    "plan_under_terraform": ("m := input.terraform.resource_changes[_].name", [STACK]),
    "encryption": ("input.terraform[_].encryption[_].method[m]", [STACK]),
    "errored": ('input.errored; m := "hit"', [STACK]),
    "default_is_not_written": (LISTED + "not b.storage_class", ["one"]),
    "default_is_no_key": (LISTED + 'count({"acl"} - object.keys(b)) > 0', ["one"]),
    "default_is_seen_too": (LISTED + 'b.acl == "private"', ["one"]),
    "default_in_block": (LISTED + "some rule in b.cors_rule; not rule.max_age_seconds", ["one"]),
    "default_is_not_declared": (DECLARED + 'r.type == "huaweicloud_obs_bucket"; not e.acl', ["one"]),
    "default_of_variable": ('v := input.variable[m][_]; not "sensitive" in object.keys(v)', ["open", "text"]),
    "unconverted": (SSH + "s.ports == 22", ["ssh"]),
    "unconverted_in_set": (SSH + "{22, 3389}[s.ports]", ["ssh"]),
    "converted_for_text": (SSH + 'startswith(s.ports, "2")', ["ssh"]),
    "converted_for_number": (SSH + "s.priority > 10", []),
    "converted_as_expected": (SSH + 's.ports != "22"', []),
    "converted_in_set": (SSH + 'not {"22"}[s.ports]', []),
    "converted_in_sibling": (SSH + "s.ports < 1024" + OR + SSH + 's.ports == "22"; s.action == "x"', ["ssh"]),
    "converted_in_both": (SSH + 's.ports != "22"' + OR + SSH + 's.ports == "80"', []),
    "converted_for_one_type": (SSH + "s.priority > 10" + OR + 'input.resource.box[m][_].priority == "5"', []),
    "untyped_in_set": (PIPE + "{22, 3389}[a.port]", [UNTYPED]),
    "untyped_in_no_set": (PIPE + "{80, 443}[a.port]", []),
    "untyped_in_both_types": (PIPE + '{22, "22"}[a.port]', ["p"]),
    "untyped_against_both_types": (PIPE + 'a.port != 22; a.port != "22"', []),
    "untyped_as_key": (PIPE + '{"5.7": true}[a.release]', [UNTYPED]),
    "untyped_with_fallback": (PIPE + 'object.get({"5.7": true}, a.release, false)', [UNTYPED]),
    "untyped_intersection": (PIPE + "count({a.port} & {22}) > 0", [UNTYPED]),
    "untyped_difference": (PIPE + 'count({a.port} - {"22"}) > 0', []),
    "untyped_subset": (PIPE + 'object.subset(a, {"protocol": "-1"})', [UNTYPED]),
    "untyped_pair": (PIPE + "a.port == a.to_port", [UNTYPED]),
    "untyped_other_pair": (PIPE + "a.port == a.protocol", []),
    "untyped_as_text": (PIPE + 'startswith(a.release, "5")', [UNTYPED]),
    "untyped_scan": (PIPE + 'some v in a; is_string(v); startswith(v, "x")', []),
    "untyped_in_sibling": (
        PIPE + 'a.protocol == "-1"' + OR + CHANGE + 'c.type == "x"; a.protocol == -1',
        [UNTYPED],
    ),
    "untyped_in_helper": (
        PIPE + "bad(a)\n}\nbad(a) if a.port == 22\nbad(a) if {\n" + 'a.port == "22"; a.release == 1',
        [UNTYPED],
    ),
    "untyped_helper_is_ready": (
        PIPE + 'bad(a)\n}\nbad(a) if a.port == 22\nbad(a) if {\na.port == "22"',
        ["p"],
    ),
    "bare_table": (BARE + 't := {"bucket": "one"}; b[k] == t[k]', ["one"]),
    "bare_key_in_set": (BARE + 'some k, _ in b; {"logging"}[k]', ["one"]),
    "bare_scan": ('v := input.resource[_][m][_]; is_string(v); startswith(v, "ingr")', ["ssh"]),
    "listed_scan": ('v := input.resource[_][m][_][_]; v == "ingress"', ["ssh"]),
    "bare_required": (BARE + '{"bucket", "logging"} - {k | b[k]} != set()', []),
    "listed_required": (LISTED + '{"bucket", "logging"} - {k | b[k]} != set()', []),
    "bare_subset": (BARE + 'object.subset(b, {"bucket": "one"})', ["one"]),
    "bare_filter": (BARE + 'count(object.filter(b, {"logging"})) == 1', ["one"]),
    "child_source": ('input.terraform[_].required_providers[_][m].source == "acme/crate"', ["crate"]),
    "child_version": ("m := input.terraform[_].required_version", [">= 0.12"]),
    "child_needs_no_backend": ('some t in input.terraform; not t.backend; m := "hit"', []),
    "stray_key": (BUCKET + 'c.values.acl == "x"', [STACK]),
    "stray_in_change": (BUCKET + 'c.change.action[_] == "delete"', [STACK]),
    "stray_in_context": ("m := input.context.parameter.tier", [STACK]),
    "stray_with_fallback": (BUCKET + 'object.get(c, "values", {}).acl == "x"', []),
    "optional_key": (BUCKET + "c.previous_address", []),
    "block_as_object": (OWN + 'r.values.logging.target_bucket == "logs"', [ONE]),
    "planned_block_as_object": (CHANGE + "a.door.open", [TWO]),
    "block_in_either_form": (
        OWN + 'r.values.logging.target_bucket == "x"' + OR + OWN + 'r.values.logging[_].target_bucket == "x"',
        [],
    ),
    "json_block": ("some r in input.resources.wall; m := r.name; r.values.gap[_].port == 22", ["w"]),
    "json_block_planned": (CHANGE + 'a.gap[_].edge[0].cut == "x"', ["w"]),
    "json_block_listed": ("input.resource.wall[m][_].gap[_].port == 22", ["w"]),
    "json_block_unknown": (CHANGE + 'a.gate[_].to == "x"', ["unknown wall.w"]),
    "json_map_of_objects": (CHANGE + "some one in a.by; not one.port", []),
    "result": (LOOKUP + 'd.values.visibility == "public"', ["unknown data.image.i"]),
    "result_of_another": (LOOKUP + 'd.values.name == "y"; d.values.visibility == "public"', []),
    "result_or_argument": (LOOKUP + "not d.values.owner", ["i"]),
    "result_of_any_type": ("m := input.data_sources[_][_].values.visibility", []),
    "child_provider": (CHANGE + 'c.provider_name == "registry.terraform.io/acme/crate"', ["l"]),
    "built_in_provider": (CHANGE + 'c.provider_name == "terraform.io/builtin/terraform"', ["d"]),
    "tofu": (BUCKET + 'c.provider_name == "registry.opentofu.org/huaweicloud/huaweicloud"', ["one"]),
    "either_registry": (
        BUCKET + 'startswith(c.provider_name, "registry.opentofu.org/"); c.name != "registry.terraform.io"',
        ["one"],
    ),
}


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("views"), FILES)
    return check(folder, ".", {name: body for name, (body, _) in CASES.items()})


@pytest.mark.parametrize("name", CASES)
def test_on_a_template(found, name):
    assert found[name] == CASES[name][1]


def test_on_a_plan(tmp_path):
    change = {"actions": ["create"], "after": {"key": None}}
    document = {
        "resource_changes": [{"address": "module.m.box.a", "module_address": "module.m", "change": change}],
        "planned_values": {"root_module": {"child_modules": [{"address": "module.m"}]}},
        "configuration": {"root_module": {"module_calls": {"m": {"source": "./m", "module": {}}}}},
        "variables": {"v": {"value": 1}},
        "timestamp": "today",
    }
    bodies = {
        "sibling": CHANGE + 'a.key != "k"' + OR + CHANGE + 'c.name == "x"; not a.key',
        "source": 'input.module[m][_].source == "./m"',
        "timestamp": "m := input.timestamp",
        "depends_on": "input.module[m][_].depends_on",
        "count": "input.module[m].count > 1",
        "validation": "input.variable[m][_].validation",
        "workspace": 'm := input.context.workspace; m == "prod"',
    }
    assert check(write(tmp_path, {"plan.json": json.dumps(document)}), "plan.json", bodies) == {
        **{name: [STACK] for name in bodies},
        "sibling": ["a"],
        "source": ["m"],
        "timestamp": ["today"],
    }


def test_a_walk_meets_what_it_seeks(tmp_path):
    main = 'resource "box" "a" {\n acl = "x"\n provisioner "local-exec" { command = "true" }\n}'
    bodies = {
        "planned": 'walk(input, [_, r]); r.mode == "managed"; r.values.acl; m := r.name',
        "declared": "walk(input, [_, r]); m := r.provisioners[_].type",
        "conftest": 'walk(input, [p, _]); p[_] == "local-exec"; m := p[2]',
        "references": DECLARED + 'walk(e, [_, v]); v.references[_] == "var.open"',
        "constants": DECLARED + 'walk(e, [_, v]); v.constant_value == "y"',
    }
    assert check(write(tmp_path, {"main.tf": main}), ".", bodies) == {
        "planned": ["a"],
        "declared": ["local-exec"],
        "conftest": ["a"],
        "references": [STACK],
        "constants": [],
    }


def test_only_a_plan_tells_what_has_moved(tmp_path):
    main = 'resource "box" "a" {}\nmoved {\n from = box.old\n to = box.a\n}'
    assert check(write(tmp_path, {"main.tf": main}), ".", {"r": CHANGE + "c.previous_address"}) == {
        "r": [STACK]
    }


def test_only_a_plan_tells_what_is_imported(tmp_path):
    main = 'resource "box" "a" {}\nimport {\n id = "a"\n to = box.a\n}'
    rules = {
        "read": CHANGE + "c.change.importing.id",
        "fallback": CHANGE + 'object.get(c, ["change", "importing"], null) != null',
        "key": CHANGE + '"importing" in object.keys(c.change)',
        "other_type": CHANGE + 'c.type == "bag"; c.change.importing',
    }
    assert check(write(tmp_path, {"main.tf": main}), ".", rules) == {
        "read": [STACK],
        "fallback": [STACK],
        "key": [STACK],
        "other_type": [],
    }


def test_a_plan_tells_what_is_written(tmp_path):
    after = {"ports": "22", "acl": "private", "rule": [{"open": True}]}
    declared = {"address": "box.a", "expressions": {"ports": {"constant_value": 22}}}
    providers = {"module.m:x": {"name": "x", "full_name": "other/x", "module_address": "module.m"}}
    providers["box"] = {"name": "box", "expressions": {"region": {"constant_value": "eu-west-0"}}}
    change = {"actions": ["create"], "after": after, "after_unknown": {"region": True}}
    document = {
        "resource_changes": [{"address": "box.a[0]", "change": change}],
        "configuration": {"provider_config": providers, "root_module": {"resources": [declared]}},
    }
    box = "b := input.resource.box[m][_]; "
    bodies = {
        "default": box + "not b.acl",
        "converted": box + "b.ports == 22",
        "region": CHANGE + 'a.region != "cn-north-4"',
        "own_region": 'm := input.resources.box[_].values.region; m != "cn-north-4"',
        "dynamic": box + "not b.rule",
        "child": "m := input.terraform[_].required_providers[_][_].source",
        "walk": 'walk(input.resource, [p, _]); p[_] == "local-exec"; m := p[1]',
    }
    assert check(write(tmp_path, {"plan.json": json.dumps(document)}), "plan.json", bodies) == {
        "default": ["a"],
        "converted": ["a"],
        "region": ["a"],
        "own_region": ["eu-west-0"],
        "dynamic": [],
        "child": ["other/x"],
        "walk": [STACK],
    }


@pytest.mark.parametrize("config", ['{ encrypt = run_cmd("true") }', 'jsondecode(run_cmd("true"))'])
def test_an_unknown_remote_state(tmp_path, config):
    unit = f'remote_state {{\n backend = "s3"\n config = {config}\n}}'
    write(tmp_path, {"terragrunt.hcl": unit, "main.tf": 'resource "box" "a" {}'})
    assert check(tmp_path, ".", {"r": S3 + "s.encrypt == false"}) == {"r": [STACK]}


@pytest.mark.parametrize(("action", "covered"), [("create", 1), ("delete", 0)])
def test_a_rule_on_deletions_does_not_cover_every_type(tmp_path, action, covered):
    rule = f'package r\ndeny contains m if {{ {CHANGE} "{action}" in c.change.actions; c.change.after.x }}'
    write(tmp_path, {"main.tf": 'resource "box" "a" {}', "r.rego": rule})
    report = gate("check", "-p", "r.rego", "-f", "json", cwd=tmp_path).report
    assert report["stacks"][0]["coverage"]["covered"] == covered


def test_a_result_that_is_malformed_only_if_an_omitted_argument_is_null_is_an_error(tmp_path):
    rule = f'package main\ndeny contains {{"text": m}} if {{ {BUCKET} a.tags == null }}\n'
    run = gate("check", "-p", "rules", cwd=write(tmp_path, {**FILES, "rules/main.rego": rule}))
    assert run.status == 2
    assert 'returned a finding without a "message" string' in run.out + run.err
