# METADATA
# title: GaussDB instances send audit logs to LTS
# description: An audit log that stays on the instance is lost with it, and nothing can alert on it.
# custom:
#   id: gaussdb-audit-log
#   severity: medium
#   fix: >-
#     Add a `huaweicloud_gaussdb_instance_lts_log_associate` with `log_type = "audit_log"`. It needs a provider
#     newer than 1.72.1.
#   references:
#     - Huawei Config policy gaussdb-instance-enable-auditLog
#     - Baseline item C.CS.FOUNDATION.G_6_4.R_5
package rules.gaussdb_audit_log

import data.gate.tf

deny contains tf.ungraded(instance, [], message) if {
	some instance in input.resources.huaweicloud_gaussdb_instance
	not _is_audited(instance)
	message := `No huaweicloud_gaussdb_instance_lts_log_associate delivers the "audit_log"`
}

_is_audited(instance) if {
	some delivery in tf.referrers(instance, "huaweicloud_gaussdb_instance_lts_log_associate", "instance_id")
	delivery.values.log_type == "audit_log"
}
