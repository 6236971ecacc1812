# METADATA
# title: The firewall delivers its attack and access logs
# description: These logs are the record of what was attempted and what was let through.
# custom:
#   id: cfw-logs
#   severity: medium
#   fix: Set the switch to 1, and give the ID of a log stream beside it.
package rules.cfw_logs

import data.gate.tf

deny contains tf.ungraded(logs, switch, sprintf("%s is 0", [switch])) if {
	some logs in input.resources.huaweicloud_cfw_lts_log
	some switch in ["lts_access_log_stream_enable", "lts_attack_log_stream_enable"]
	logs.values[switch] == 0
}
