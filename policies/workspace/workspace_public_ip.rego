# METADATA
# title: Desktops have no public address
# description: An EIP lets the internet reach the desktop directly, around the gateway that authenticates its user.
# custom:
#   id: workspace-public-ip
#   severity: high
#   fix: Remove the association. For outbound access, use a NAT gateway.
package rules.workspace_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(binding, "desktop_id", "An EIP is bound to the desktop") if {
	some binding in input.resources.huaweicloud_workspace_eip_associate
}

deny contains finding if some finding in addresses.bound("huaweicloud_workspace_desktop")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_workspace_desktop_pool_associated_desktops",
	"huaweicloud_workspace_desktops",
})
