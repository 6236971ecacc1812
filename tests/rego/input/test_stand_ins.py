"""An unknown number of instances neither satisfies a rule that needs one, nor escapes one that picks one."""

from tests.rego.input.test_existing_policies import check
from tests.support.cli import write

UNCOUNTED = """
    variable "n" {}
    resource "box" "sure" {}
    resource "box" "some" { count = var.n }
    resource "log" "l" { count = var.n }
    data "image" "i" { count = var.n }
    module "m" {
      source = "./m"
      count  = var.n
    }
"""
LOG, IMAGE = "unknown log.l[*]", "unknown data.image.i[*]"
CALL, CHILDREN = "unknown module.m[*]", "input.planned_values.root_module.child_modules"
STAND_INS = {
    "type": ("not input.resource.log", [LOG]),
    "type_that_is_sure": ("not input.resource.box", []),
    "bare_type": ('not input.resource.log; input.resource.box.sure.x != "y"', []),
    "by_address": ('input.resources.log["log.l[1]"].values.on', [LOG]),
    "by_address_in_module": ('input.resources.lid["module.m[0].lid.l"]', ["unknown module.m[*].lid.l"]),
    "by_other_address": ('input.resources.log["log.other[1]"]', []),
    "by_absent_address": ('not input.resources.log["log.l[1]"]', [LOG]),
    "by_parameter": ("input.resources.log[input.context.parameters.main].values.on", [LOG]),
    "call_by_address": ('input.modules["module.m[1]"].source', ["unknown module.m[*]"]),
    "call_by_its_letters": ('some address, _ in input.modules; contains(address, "prod")', [CALL]),
    "call_of_another_name": ('some call in input.modules; startswith(call.address, "module.x")', []),
    "planned_call_by_its_letters": (f'contains({CHILDREN}[_].address, "prod")', [CALL]),
    "planned_calls_counted": (f"count({CHILDREN}) > 2", [CALL]),
    "planned_call_by_position": (f"{CHILDREN}[2].resources[_]", [CALL]),
    "within_planned_calls": (f"{CHILDREN}[_].resources[_].values.on == true", []),
    "by_position": ("input.resource.log.l[2]", [LOG]),
    "by_position_of_another": ("input.resource.box.sure[2]", []),
    "beside_a_pick": ("input.resources.log[_].values.on", []),
    "data_type": ("not input.data.image", [IMAGE]),
    "view": ("not input.data", [IMAGE]),
    "view_that_is_sure": ("not input.resource", []),
    "set_of_types": ("types := {t | input.resource[t]}; not types.log", [LOG]),
    "sure_in_set_of_types": ("types := {t | input.resource[t]}; not types.box", []),
}


def test_instances_that_may_not_exist(tmp_path):
    bodies = {name: f'm := "hit"; {body}' for name, (body, _) in STAND_INS.items()}
    config = '[parameters]\nmain = "log.l[3]"'
    files = {"main.tf": UNCOUNTED, "m/main.tf": 'resource "lid" "l" {}', "policy-gate.toml": config}
    found = check(write(tmp_path, files), ".", bodies)
    assert found == {name: expected for name, (_, expected) in STAND_INS.items()}
