# METADATA
# title: Bastion hosts are not open to the internet
# description: >-
#   A bastion host holds the credentials of every server behind it. A public address gets a finding of high severity
#   if a rule of its security group admits the whole internet.
# custom:
#   id: cbh-public-ip
#   severity: medium
#   fix: Reach it over a VPN, or limit its security group to your offices' addresses and waive the rule.
package rules.cbh_public_ip

import data.gate.tf
import data.huawei.address_groups
import data.huawei.addresses
import data.huawei.security_groups

deny contains tf.finding(host, "public_ip_id", "public_ip_id gives the bastion host a public address") if {
	some host in tf.resources(_hosts)
	tf.is_set(host, "public_ip_id")
}

deny contains finding if some finding in addresses.bound(_hosts)

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_cbh_instances",
	"huaweicloud_cbh_instances_by_tags",
})

deny contains object.union(tf.finding(host, "security_group_id", message), {"severity": "high"}) if {
	some host in _public
	some group in tf.refs(host, "security_group_id")
	some rule in tf.referrers(group, security_groups.rule_type, "security_group_id")
	message := _admitting(rule)
}

# Both are given the group's ID.
deny contains object.union(tf.finding(host, "security_group_id", message), {"severity": "high"}) if {
	some host in _public
	not host.refs.security_group_id
	some rule in input.resources[security_groups.rule_type]
	not rule.refs.security_group_id
	rule.values.security_group_id in split(host.values.security_group_id, ",")
	message := _admitting(rule)
}

_admitting(rule) := sprintf("The bastion host is public, and %s admits the internet", [rule.address]) if {
	security_groups.allows(rule, "ingress")
	_is_open(rule)
	security_groups.carries(rule, {"tcp"})
}

_is_open(rule) if security_groups.is_from_anywhere(rule)

_is_open(rule) if {
	some link in rule.refs.remote_address_group_id
	address_groups.is_open(input.resources.huaweicloud_vpc_address_group[link.address])
}

_hosts := {"huaweicloud_cbh_ha_instance", "huaweicloud_cbh_instance"}

_public contains host if {
	some host in tf.resources(_hosts)
	tf.is_set(host, "public_ip_id")
}

_public contains host if {
	some host in tf.resources(_hosts)
	count(addresses.bindings(host)) > 0
}
