# METADATA
# title: SNAT rules name their source
# description: Every network that is routed to the gateway, now or later, gets a way out to the internet.
# custom:
#   id: nat-snat-any-source
#   severity: low
#   fix: Set `subnet_id`, or narrow `cidr` to the hosts that need the internet.
package rules.nat_snat_any_source

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(rule, "cidr", sprintf("cidr is %s, which is far wider than a VPC", [rule.values.cidr])) if {
	some rule in input.resources.huaweicloud_nat_snat_rule
	cidr.is_open(rule.values.cidr)
}
