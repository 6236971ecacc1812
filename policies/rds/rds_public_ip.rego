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

deny contains tf.finding(instance, [], sprintf("%s binds an EIP to the instance's address", [binding.address])) if {
	some instance in tf.resources(_instances)
	some binding in addresses.bindings(instance)
}

# The instance does not export its port, so templates look the port up by its address.
deny contains tf.finding(instance, [], sprintf("%s binds an EIP to the instance's port", [binding.address])) if {
	some instance in tf.resources(_instances)
	some link in instance.referrers.huaweicloud_networking_port
	port := input.data_sources.huaweicloud_networking_port[link.address]
	some binding in addresses.bindings(port)
}

deny contains tf.finding(instance, "fixed_ip", message) if {
	some instance in tf.resources(_instances)
	instance.values.fixed_ip in _bound_addresses
	message := sprintf("An EIP is bound to the address %s", [instance.values.fixed_ip])
}

# Addresses that are written out, where no reference leads to their owner.
_bound_addresses contains binding.values.fixed_ip if {
	some binding in input.resources.huaweicloud_vpc_eip_associate
	not binding.refs.fixed_ip
}

_bound_addresses contains port.values.fixed_ip if {
	some port in input.data_sources.huaweicloud_networking_port
	not port.refs.fixed_ip
	port.referrers.huaweicloud_vpc_eip_associate
}

_instances := {"huaweicloud_rds_instance", "huaweicloud_rds_read_replica_instance"}
