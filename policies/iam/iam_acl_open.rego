# METADATA
# title: IAM allow-lists do not span every address
# description: Stolen credentials then work from anywhere, as if there were no list.
# custom:
#   id: iam-acl-open
#   severity: low
#   fix: List your office and VPN ranges, and those that deployments run from, or they will be locked out.
package rules.iam_acl_open

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(acl, [block, i, argument], sprintf("%s is every address", [range])) if {
	some acl in input.resources.huaweicloud_identity_acl
	some block, argument in {"ip_cidrs": "cidr", "ip_ranges": "range", "ipv6_cidrs": "cidr", "ipv6_ranges": "range"}
	some i, entry in acl.values[block]
	range := entry[argument]
	cidr.is_anywhere(range)
}
