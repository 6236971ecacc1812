# METADATA
# title: Security groups start with no rules
# description: >-
#   The rules that the platform adds allow all outbound traffic and all traffic within the group, and no
#   template shows them.
# custom:
#   id: sg-default-rules-kept
#   severity: low
#   fix: >-
#     On a new group, set `delete_default_rules = true` and declare the rules that it needs, outbound ones too.
#     Changing it replaces an existing group.
package rules.sg_default_rules_kept

import data.gate.tf

deny contains tf.finding(group, "delete_default_rules", "delete_default_rules is false or not set") if {
	some group in input.resources.huaweicloud_networking_secgroup
	not group.values.delete_default_rules
}
