# METADATA
# title: Bucket policies do not let everyone read
# description: Anyone on the internet can list or download the bucket's objects, whatever its ACL says.
# custom:
#   id: obs-policy-public-read
#   severity: high
#   fix: Name the accounts or users in `Principal`, or add a condition on `SourceIp`, `SourceVpc` or `SourceVpce`.
package rules.obs_policy_public_read

import data.gate.statements
import data.gate.tf
import data.huawei.buckets

deny contains tf.graded(holder, "policy", sprintf("The policy lets anyone %s", [concat(", ", granted)]), extent) if {
	some holder in tf.resources(buckets.policy_holders)
	granted := buckets.public_actions(holder, buckets.read_actions, ["get", "list"])
	granted != []
	extent := statements.public_extent(tf.value(holder, "policy", ""))
}
