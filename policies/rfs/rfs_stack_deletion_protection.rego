# METADATA
# title: RFS stacks are protected from deletion
# description: Deleting a stack deletes every resource that it manages.
# custom:
#   id: rfs-stack-deletion-protection
#   severity: low
#   fix: Set `enable_deletion_protection = true`.
#   remedy: {set: {enable_deletion_protection: true}}
package rules.rfs_stack_deletion_protection

import data.gate.tf

deny contains tf.finding(stack, "enable_deletion_protection", "enable_deletion_protection is false or not set") if {
	some stack in input.resources.huaweicloud_rfs_stack
	not stack.values.enable_deletion_protection
}
