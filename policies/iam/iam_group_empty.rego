# METADATA
# title: Groups have members
# description: An empty group keeps permissions that nobody reviews, ready for whoever is added to it.
# custom:
#   id: iam-group-empty
#   severity: low
#   fix: >-
#     Add a `huaweicloud_identity_group_membership`, or remove the group. Waive the rule if members come from
#     another stack or an identity provider.
#   references:
#     - Huawei Config policy iam-group-has-users-check
package rules.iam_group_empty

import data.gate.tf

deny contains tf.finding(group, [], "No huaweicloud_identity_group_membership gives the group a user") if {
	some group in input.resources.huaweicloud_identity_group
	not _has_members(group)
}

_has_members(group) if {
	some membership in tf.referrers(group, "huaweicloud_identity_group_membership", "group")
	tf.is_set(membership, "users")
}
