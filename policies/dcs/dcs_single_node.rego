# METADATA
# title: DCS instances have a replica
# description: A single node loses everything that it holds when it fails, and has no backup.
# custom:
#   id: dcs-single-node
#   severity: medium
#   fix: Choose a master/standby or cluster flavor, such as one that starts with `redis.ha.`.
#   references:
#     - Huawei Config policy dcs-redis-high-tolerance
package rules.dcs_single_node

import data.gate.tf
import data.huawei.caches

deny contains tf.ungraded(instance, "flavor", "The flavor has a single node") if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_single_node(instance)
}
