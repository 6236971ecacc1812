# METADATA
# title: Buckets and servers name their owner
# description: Nobody pays for, patches or cleans up what nobody owns.
# custom:
#   id: owner-tag
#   severity: high
#   fix: Add an `owner` key to `tags`.
package rules.owner_tag

import data.gate.tf

deny contains tf.finding(r, "tags", "There is no owner tag") if {
	some r in tf.resources({"huaweicloud_obs_bucket", "huaweicloud_compute_instance"})
	not tf.is_set(r, ["tags", "owner"])
}
