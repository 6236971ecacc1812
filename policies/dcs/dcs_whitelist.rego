# METADATA
# title: Redis instances admit only listed addresses
# description: >-
#   Without an allow-list, every address that can reach the VPC can connect. `whitelist_enable` is true by
#   default, but does nothing until there is a list.
# custom:
#   id: dcs-whitelist
#   severity: medium
#   fix: >-
#     Add a `whitelists` block with the clients' ranges, and leave `whitelist_enable` true. Remove
#     `security_group_id`, which conflicts with it.
package rules.dcs_whitelist

import data.gate.cidr
import data.gate.tf
import data.huawei.caches

deny contains tf.ungraded(instance, "whitelists", "There is no whitelists block") if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis_4_or_later(instance)
	not tf.is_set(instance, "whitelists")
}

deny contains tf.ungraded(instance, "whitelist_enable", "whitelist_enable is false") if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis_4_or_later(instance)
	tf.is_set(instance, "whitelists")
	instance.values.whitelist_enable == false
}

deny contains object.union(finding, {"severity": "high"}) if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis_4_or_later(instance)
	some i, group in instance.values.whitelists
	some range in group.ip_address
	cidr.is_open(range)
	finding := tf.graded(instance, ["whitelists", i, "ip_address"], sprintf("The allow-list holds %s", [range]), range)
}
