"""What each kind of change in a remedy does to blocks, and what it refuses."""

RULE = """# METADATA
# custom:
#   remedy: {remedy}
package {name}
deny contains {{"resource": r.address, "path": {path}, "message": "no"}} if {{
  some r in input.resources.huaweicloud_obs_bucket
  r.name == "{name}"
  {test}
}}
"""
ANY_ORIGIN = ('["cors_rule", i]', 'some i, rule in r.values.cors_rule; "*" in rule.allowed_origins')
UNLOGGED = ('"logging"', 'not r.values.logging[0].target_prefix == "x"')
UNOWNED = ('"tags"', "not r.values.tags.owner")
LOGGING = 'logging {\n  target_bucket = "logs"\n}\n'


def cors(*origins):
    return "".join(f'cors_rule {{\n  allowed_origins = ["{origin}"]\n}}\n' for origin in origins)


def dynamic(name, items, content):
    return f'dynamic "{name}" {{\n  for_each = {items}\n  content {{\n    {content}\n  }}\n}}\n'


# A rule's path and test, its remedy, the bucket's body, and then the new body or why there is none.
CASES = {
    "one_block": (ANY_ORIGIN, "{remove: .}", cors("a", "*", "b"), cors("a", "b")),
    "one_dynamic_block": (
        ANY_ORIGIN,
        "{remove: .}",
        dynamic("cors_rule", '["a", "*"]', "allowed_origins = [cors_rule.value]"),
        "One item of cors_rule cannot be removed without the others.",
    ),
    "in_its_block": (ANY_ORIGIN, "{set: {cors_rule.allowed_origins: [c]}}", cors("a", "*"), cors("a", "c")),
    "beside": (
        UNLOGGED,
        "{set: {logging.target_prefix: x}}",
        LOGGING,
        LOGGING[:-2] + '  target_prefix = "x"\n}\n',
    ),
    "half_a_block": (
        UNLOGGED,
        "{set: {logging.target_prefix: x}}",
        "",
        "A new logging block also needs target_bucket.",
    ),
    "over_a_block": (
        UNLOGGED,
        "{set: {logging: {target_bucket: b, target_prefix: x}}}",
        LOGGING,
        "logging is a block already, so its arguments have to be set one by one.",
    ),
    "no_dynamic_block": (
        UNLOGGED,
        "{add: {logging: {target_bucket: b, target_prefix: x}}}",
        dynamic("logging", "[]", 'target_bucket = "b"'),
        "logging is already set by an expression or a dynamic block.",
    ),
    "new_map": (UNOWNED, "{set: {tags.owner: '${a}'}}", "", '  tags = { owner = "$${a}" }\n'),
    "old_map": (UNOWNED, "{set: {tags.owner: a}}", "tags = { b = 1 }\n", 'tags = { b = 1, owner = "a" }\n'),
    "overridden": (UNOWNED, "{set: {tags.owner: a}}", 'tags = { owner = "b" }\n', 'tags = { owner = "b" }\n'),
}


def test_each_kind_of_change(repository):
    def bucket(name, body):
        return f'resource "huaweicloud_obs_bucket" "{name}" {{\n{body}}}\n'

    files = {"overridden/override.tf": bucket("overridden", "tags = {}\n")}
    for name, ((path, test), remedy, body, _) in CASES.items():
        files[f"rules/{name}.rego"] = RULE.format(name=name, path=path, test=test, remedy=remedy)
        files[f"{name}/main.tf"] = bucket(name, body)
    done = repository.fix(files, "*", "-p", "rules", "-r")
    contents, reasons = repository.contents(), {each["rule"]: each["unfixable"] for each in done.findings}
    assert {name: reasons.get(name) or contents[f"{name}/main.tf"] for name in CASES} == {
        name: wanted if wanted.endswith(".") else bucket(name, wanted) for name, (*_, wanted) in CASES.items()
    }
    assert contents["overridden/override.tf"] == bucket("overridden", 'tags = { owner = "a" }\n')


def test_items_are_added_and_taken_out_and_the_others_stay(repository):
    def template(unset, listed, mixed):
        return f"""variable "other" {{}}
resource "huaweicloud_compute_instance" "unset" {{
  name = "a"{unset}
}}
resource "huaweicloud_compute_instance" "listed" {{
  agent_list = {listed}
}}
resource "huaweicloud_elb_security_policy" "mixed" {{
  protocols = {mixed}
}}
resource "huaweicloud_elb_security_policy" "only_old" {{
  protocols = ["TLSv1"]
}}
resource "huaweicloud_elb_security_policy" "partly_known" {{
  protocols = ["TLSv1", "TLSv1.2", var.other]
}}
"""

    before = template("", '"ces"', '["TLSv1", "TLSv1.1", "TLSv1.2"]')
    done = repository.fix({"main.tf": before}, "ecs-hss-agent,elb-custom-policy-weak-tls", "--unsafe")
    after = template('\n\n  agent_list = "hss"', '"ces,hss"', '["TLSv1.2"]')
    assert done.changed == {"main.tf": after}
    assert done.reasons == [
        "Nothing would be left in protocols.",
        "The other items of protocols are unknown or secret, so they cannot be written out.",
    ]
