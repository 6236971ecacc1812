# METADATA
# title: Network ACLs are in effect
# description: An ACL that is disabled or has no subnet filters nothing, while the template suggests that it does.
# custom:
#   id: acl-not-in-effect
#   severity: low
#   fix: >-
#     Add an `associated_subnets` block, and leave `enabled` out or true. Check first that the entries admit the
#     subnet's traffic.
#   remedy:
#     at: [enabled]
#     set: {enabled: true}
#     risk: Traffic that the ACL's entries do not admit is dropped.
#   references:
#     - Huawei Config policy vpc-acl-unused-check
package rules.acl_not_in_effect

import data.gate.tf

deny contains tf.finding(acl, "enabled", "enabled is false") if {
	some acl in input.resources.huaweicloud_vpc_network_acl
	acl.values.enabled == false
}

deny contains tf.finding(acl, "associated_subnets", "The ACL has no associated_subnets") if {
	some acl in input.resources.huaweicloud_vpc_network_acl
	not tf.is_set(acl, "associated_subnets")
}
