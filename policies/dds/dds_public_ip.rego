# METADATA
# title: DDS instances have no public address
# description: MongoDB endpoints on the internet are found by scanners quickly, and are a favourite target for ransom.
# custom:
#   id: dds-public-ip
#   severity: critical
#   fix: Remove the association. Reach the database from inside the VPC, through a VPN or a bastion host.
#   references:
#     - Huawei Config policy dds-instance-has-eip
package rules.dds_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(binding, "instance_id", "An EIP is bound to a node of the DDS instance") if {
	some binding in input.resources.huaweicloud_dds_instance_eip_associate
}

deny contains finding if some finding in addresses.bound("huaweicloud_dds_instance")

deny contains tf.finding(binding, "instance_id", "A NAT gateway publishes a node of the DDS instance") if {
	some binding in input.resources.huaweicloud_dds_bind_gateway
}

deny contains finding if some finding in addresses.bound("huaweicloud_dds_readonly_node")

deny contains finding if some finding in addresses.bound_by_lookup({"huaweicloud_dds_instances"})
