# METADATA
# title: RDS instances have no public address
# description: >-
#   A database with an EIP can be probed and attacked from the internet, with only its security group in the
#   way.
# custom:
#   id: rds-public-ip
#   severity: critical
#   fix: Remove the association. Reach the database from inside the VPC, through a VPN or a bastion host.
#   references:
#     - Huawei Config policy rds-instance-no-public-ip
package rules.rds_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(binding, "instance_id", "An EIP is bound to the RDS instance") if {
	some binding in input.resources.huaweicloud_rds_instance_eip_associate
}

deny contains tf.finding(instance, _path(instance, binding), message) if {
	some instance in tf.resources(_instances)
	some binding in addresses.bindings(instance)
	message := sprintf("%s binds an EIP to the instance's address", [binding.address])
}

deny contains finding if some finding in addresses.bound("huaweicloud_rds_mysql_proxy")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_rds_instances",
	"huaweicloud_rds_mysql_proxies",
})

# A link without an attribute is no reference: both were given the same address.
_path(instance, binding) := "fixed_ip" if {
	some argument in ["fixed_ip", "port_id"]
	some link in input.resources.huaweicloud_vpc_eip_associate[binding.address].refs[argument]
	link.address == instance.address
	link.attribute == ""
} else := []

_instances := {"huaweicloud_rds_instance", "huaweicloud_rds_read_replica_instance"}
