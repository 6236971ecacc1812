# METADATA
# title: VPN connections use strong Diffie-Hellman groups
# description: Groups 1, 2 and 5 are small enough for a well-funded attacker to recover the keys of recorded traffic.
# custom:
#   id: vpn-weak-dh-group
#   severity: medium
#   fix: >-
#     Use `group19`, `group20`, `group21` or `group16`, or `group14` in a `huaweicloud_vpnaas_` policy. Change the
#     peer gateway at the same time, or the tunnel drops.
package rules.vpn_weak_dh_group

import data.gate.tf

deny contains tf.graded(connection, [phase, i, argument], sprintf("%s.%s is %q", [phase, argument, group]), extent) if {
	some connection in input.resources.huaweicloud_vpn_connection
	some [phase, argument] in [["ikepolicy", "dh_group"], ["ikepolicy", "pfs"], ["ipsecpolicy", "pfs"]]
	some i, policy in connection.values[phase]
	group := policy[argument]
	lower(group) in {"group1", "group2", "group5"}
	extent := {"group5": 1, "group2": 2, "group1": 3}[lower(group)]
}

deny contains tf.graded(policy, "pfs", sprintf("pfs is %q", [group]), extent) if {
	some policy in tf.resources({"huaweicloud_vpnaas_ike_policy", "huaweicloud_vpnaas_ipsec_policy"})
	group := tf.value(policy, "pfs", "group5")
	extent := {"group5": 1, "group2": 2, "group1": 3}[lower(group)]
}
