# METADATA
# title: Servers use allowed flavors
# description: A flavor outside the agreed list can cost many times as much, or lack reserved capacity.
# custom:
#   id: ecs-flavor-not-allowed
#   severity: low
#   fix: Set `flavor_id` to one of `allowed_flavors`.
#   references:
#     - Huawei Config policy allowed-ecs-flavors
#   requires: [allowed_flavors]
#   parameters: [allowed_flavors]
package rules.ecs_flavor_not_allowed

import data.gate.tf

deny contains tf.finding(server, argument, sprintf("The flavor %q is not among allowed_flavors", [flavor])) if {
	some server in input.resources.huaweicloud_compute_instance
	some argument in ["flavor_id", "flavor_name"]
	flavor := server.values[argument]
	flavor != ""
	not flavor in input.context.parameters.allowed_flavors
}
