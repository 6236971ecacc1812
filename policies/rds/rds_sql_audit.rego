# METADATA
# title: RDS instances keep an SQL audit log
# description: >-
#   Without it, nobody can tell afterwards which statements were run, or by whom. Only MySQL and PostgreSQL are
#   judged, since the provider audits no other engine.
# custom:
#   id: rds-sql-audit
#   severity: medium
#   fix: Add a `huaweicloud_rds_sql_audit` with `keep_days` of at least `min_log_days` (180 by default).
#   remedy:
#     - types: [huaweicloud_rds_instance]
#       create:
#         huaweicloud_rds_sql_audit: {instance_id: {attribute: id}, keep_days: {parameter: min_log_days}}
#     - at: [keep_days]
#       set: {keep_days: {parameter: min_log_days}}
#   references:
#     - Huawei Config policy rds-instance-enable-auditLog
#     - Baseline item C.CS.FOUNDATION.G_6_1.R_7
#   parameters: [min_log_days]
package rules.rds_sql_audit

import data.gate.tf
import data.huawei.rds

deny contains tf.ungraded(instance, [], "No huaweicloud_rds_sql_audit refers to the instance") if {
	some instance in input.resources.huaweicloud_rds_instance
	rds.engine(instance) in {"mysql", "postgresql"}
	tf.referrers(instance, "huaweicloud_rds_sql_audit", "instance_id") == []
}

deny contains tf.graded(audit, "keep_days", message, 0 - audit.values.keep_days) if {
	minimum := input.context.parameters.min_log_days
	some audit in input.resources.huaweicloud_rds_sql_audit
	audit.values.keep_days < minimum
	message := sprintf("keep_days is %v, but logs must be kept for %v days", [audit.values.keep_days, minimum])
}
