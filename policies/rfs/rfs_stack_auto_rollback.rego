# METADATA
# title: RFS stacks roll back when a deployment fails
# description: A failed deployment otherwise leaves the stack half changed until someone repairs it.
# custom:
#   id: rfs-stack-auto-rollback
#   severity: low
#   fix: Set `enable_auto_rollback = true`.
#   remedy: {set: {enable_auto_rollback: true}}
package rules.rfs_stack_auto_rollback

import data.gate.tf

deny contains tf.finding(stack, "enable_auto_rollback", "enable_auto_rollback is false or not set") if {
	some stack in input.resources.huaweicloud_rfs_stack
	not stack.values.enable_auto_rollback
}
