# METADATA
# title: The firewall blocks the attacks that it detects
# description: >-
#   In observation mode, intrusion prevention and the virus scan write a log entry and let the traffic through. That
#   is the default of a new firewall.
# custom:
#   id: cfw-observe-only
#   severity: medium
#   fix: >-
#     Set `ips_protection_mode` to 1, 2 or 3, the `action` of each virus scan to 1, and the `status` of IPS rules to
#     `"ENABLE"` or `"DEFAULT"`.
#   remedy:
#     at: [scan_protocol_configs.action]
#     set: {.: 1}
#     risk: Files that the scan takes for viruses are blocked.
package rules.cfw_observe_only

import data.gate.tf

deny contains tf.ungraded(firewall, "ips_protection_mode", "ips_protection_mode is 0 or not set") if {
	some firewall in input.resources.huaweicloud_cfw_firewall
	tf.value(firewall, "ips_protection_mode", 0) == 0
}

deny contains tf.finding(scan, ["scan_protocol_configs", i, "action"], "action is 0, so a virus is only logged") if {
	some scan in input.resources.huaweicloud_cfw_anti_virus
	some i, config in scan.values.scan_protocol_configs
	config.action == 0
}

deny contains tf.finding(change, "status", sprintf("The IPS rules are set to %q", [change.values.status])) if {
	some change in input.resources.huaweicloud_cfw_ips_rule_mode_change
	change.values.status in {"CLOSE", "OBSERVE"}
}
