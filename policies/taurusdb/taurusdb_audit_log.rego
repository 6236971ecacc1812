# METADATA
# title: TaurusDB instances keep an audit log
# description: Without it, nobody can tell afterwards which statements were run, or by whom.
# custom:
#   id: taurusdb-audit-log
#   severity: medium
#   fix: Set `audit_log_enabled = true`.
#   remedy: {set: {audit_log_enabled: true}}
package rules.taurusdb_audit_log

import data.gate.tf

deny contains tf.finding(instance, "audit_log_enabled", "audit_log_enabled is false or not set") if {
	some instance in input.resources.huaweicloud_taurusdb_instance
	not instance.values.audit_log_enabled
}
