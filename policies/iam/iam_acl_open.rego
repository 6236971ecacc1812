# METADATA
# title: IAM allow-lists do not span the internet
# description: Stolen credentials then work from anywhere, as if there were no list.
# custom:
#   id: iam-acl-open
#   severity: medium
#   fix: List your office and VPN ranges, and those that deployments run from, or they will be locked out.
package rules.iam_acl_open

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(acl, [block, i, argument], sprintf("%s admits much or all of the internet", [range])) if {
	some acl in input.resources.huaweicloud_identity_acl
	some block, argument in {"ip_cidrs": "cidr", "ip_ranges": "range", "ipv6_cidrs": "cidr", "ipv6_ranges": "range"}
	some i, entry in acl.values[block]
	range := entry[argument]
	cidr.is_open(range)
}

deny contains tf.finding(policy, [block, i, argument], sprintf("%s admits much or all of the internet", [range])) if {
	some policy in input.resources.huaweicloud_identityv5_login_policy
	some block, argument in {
		"allow_address_netmasks": "address_netmask",
		"allow_ip_ranges": "ip_range",
		"allow_ip_ranges_ipv6": "ip_range",
	}
	some i, entry in policy.values[block]
	range := entry[argument]
	cidr.is_open(range)
}
