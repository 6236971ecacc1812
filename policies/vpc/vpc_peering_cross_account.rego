# METADATA
# title: VPCs peer only with allowed projects
# description: A peering gives another account's hosts a private route into the VPC.
# custom:
#   id: vpc-peering-cross-account
#   severity: low
#   fix: Peer with a project in `allowed_projects`, or add this one to the list once it is approved.
#   requires: [allowed_projects]
#   parameters: [allowed_projects]
package rules.vpc_peering_cross_account

import data.gate.tf

deny contains tf.finding(peering, "peer_tenant_id", message) if {
	some peering in input.resources.huaweicloud_vpc_peering_connection
	peer := peering.values.peer_tenant_id
	peer != ""
	not peer in input.context.parameters.allowed_projects
	message := sprintf("The project %q is not among allowed_projects", [peer])
}
