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
import data.huawei.security_groups

deny contains tf.finding(host, argument, sprintf("%s gives the bastion host a public address", [argument])) if {
	some [host, argument] in _public
}

deny contains object.union(tf.finding(host, "security_group_id", message), {"severity": "high"}) if {
	some [host, _] in _public
	some link in host.refs.security_group_id
	group := input.resources.huaweicloud_networking_secgroup[link.address]
	some rule in tf.referrers(group, security_groups.rule_type, "security_group_id")
	security_groups.allows(rule, "ingress")
	security_groups.is_from_anywhere(rule)
	security_groups.carries(rule, {"tcp"})
	message := sprintf("The bastion host is public, and %s admits the internet", [rule.address])
}

_public contains [host, "public_ip_id"] if {
	some host in tf.resources({"huaweicloud_cbh_ha_instance", "huaweicloud_cbh_instance"})
	tf.is_set(host, "public_ip_id")
}
