# METADATA
# title: Security group rules say what they are for
# description: Nobody dares to remove a rule whose purpose is unknown, so openings outlive their need.
# custom:
#   id: sg-rule-description
#   severity: low
#   fix: Set `description`. Changing it replaces an existing rule.
package rules.sg_rule_description

import data.gate.tf

deny contains tf.finding(rule, "description", "description is not set") if {
	some rule in input.resources.huaweicloud_networking_secgroup_rule
	not tf.is_set(rule, "description")
}
