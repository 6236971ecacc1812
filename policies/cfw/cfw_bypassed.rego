# METADATA
# title: Traffic does not bypass the firewall
# description: >-
#   Traffic is not inspected while protection is switched off, or if its address is on the allow-list. An allow-list
#   entry for the whole internet has the same effect as the switch.
# custom:
#   id: cfw-bypassed
#   severity: high
#   fix: Set `bypass_operation = 0`, and put only single trusted addresses or small ranges on the allow-list.
#   remedy:
#     at: [bypass_operation]
#     set: {bypass_operation: 0}
#     risk: Traffic that the firewall's rules do not admit is dropped.
package rules.cfw_bypassed

import data.gate.cidr
import data.gate.tf

deny contains tf.ungraded(switch, "bypass_operation", "bypass_operation is 1, so no EIP is protected") if {
	some switch in input.resources.huaweicloud_cfw_eip_all_protection_switch
	switch.values.bypass_operation == 1
}

deny contains tf.finding(entry, "address", sprintf("The allow-list holds %s", [entry.values.address])) if {
	some entry in input.resources.huaweicloud_cfw_black_white_list
	entry.values.list_type == 5
	cidr.is_open(entry.values.address)
}
