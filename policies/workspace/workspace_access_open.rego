# METADATA
# title: Desktop policies do not admit every address
# description: An access control that lists the whole internet limits nothing, so a stolen login works from anywhere.
# custom:
#   id: workspace-access-open
#   severity: medium
#   fix: List the ranges of your offices and VPN in `ip_access_control`.
package rules.workspace_access_open

import data.gate.tf

deny contains tf.finding(group, ["policy", 0, "access_control", 0, "ip_access_control"], message) if {
	some group in input.resources.huaweicloud_workspace_policy_group
	some entry in split(group.values.policy[0].access_control[0].ip_access_control, ";")
	regex.match(`\|\s*(0|(0|128|192|224|240|248|252|254)\.0\.0\.0)\s*$`, entry)
	message := sprintf("ip_access_control holds %q", [entry])
}
