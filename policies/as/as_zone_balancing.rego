# METADATA
# title: Scaling groups spread instances over their zones
# description: >-
#   `PICK_FIRST` fills one zone before it uses the next, so that one outage takes most of the group.
# custom:
#   id: as-zone-balancing
#   severity: low
#   fix: Leave `multi_az_scaling_policy` out, or set it to `"EQUILIBRIUM_DISTRIBUTE"`.
#   remedy: {set: {multi_az_scaling_policy: EQUILIBRIUM_DISTRIBUTE}}
#   references:
#     - Huawei Config policy as-capacity-rebalancing
package rules.as_zone_balancing

import data.gate.tf

deny contains tf.finding(group, "multi_az_scaling_policy", `multi_az_scaling_policy is "PICK_FIRST"`) if {
	some group in input.resources.huaweicloud_as_group
	group.values.multi_az_scaling_policy == "PICK_FIRST"
}
