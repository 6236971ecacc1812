# METADATA
# title: Bucket policies do not let everyone write
# description: Anyone on the internet can add, replace or delete objects, or take over the bucket's permissions.
# custom:
#   id: obs-policy-public-write
#   severity: critical
#   fix: Name the accounts or users in `Principal`, or add a condition on `SourceIp`, `SourceVpc` or `SourceVpce`.
package rules.obs_policy_public_write

import data.gate.statements
import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(holder, "policy", sprintf("The policy lets anyone %s", [concat(", ", granted)]), extent) if {
	some holder in tf.resources(buckets.policy_holders)
	granted := buckets.public_actions(holder, buckets.write_actions, _verbs)
	granted != []
	extent := statements.public_extent(tf.value(holder, "policy", ""))
}

_verbs := ["abort", "delete", "modify", "put", "restore"]
