# METADATA
# title: The firewall protects new EIPs
# description: >-
#   With automatic protection off, an EIP that is created later lies outside the firewall until somebody adds it.
# custom:
#   id: cfw-new-eips-unprotected
#   severity: medium
#   fix: Set `status = 1`.
#   remedy:
#     set: {status: 1}
#     risk: Traffic to new EIPs is dropped where the firewall's rules deny it.
package rules.cfw_new_eips_unprotected

import data.gate.tf

deny contains tf.ungraded(protection, "status", "status is 0") if {
	some protection in input.resources.huaweicloud_cfw_eip_auto_protection
	protection.values.status == 0
}
