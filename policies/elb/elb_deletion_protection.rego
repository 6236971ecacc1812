# METADATA
# title: Load balancers are protected from deletion
# description: >-
#   Deleting one takes every service behind it offline. `protection_status` guards only against edits in the
#   console.
# custom:
#   id: elb-deletion-protection
#   severity: low
#   fix: Set `deletion_protection_enable = true`.
#   remedy: {set: {deletion_protection_enable: true}}
package rules.elb_deletion_protection

import data.gate.tf

deny contains tf.finding(balancer, "deletion_protection_enable", "deletion_protection_enable is false or not set") if {
	some balancer in input.resources.huaweicloud_elb_loadbalancer
	not balancer.values.deletion_protection_enable
}
