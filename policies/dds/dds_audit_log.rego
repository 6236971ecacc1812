# METADATA
# title: DDS instances keep an audit log
# description: Without it, nobody can tell afterwards who read or changed a collection.
# custom:
#   id: dds-audit-log
#   severity: medium
#   fix: Add a `huaweicloud_dds_audit_log_policy` for the instance.
#   remedy:
#     create:
#       huaweicloud_dds_audit_log_policy: {instance_id: {attribute: id}, keep_days: 180}
package rules.dds_audit_log

import data.gate.tf

deny contains tf.finding(instance, [], "No huaweicloud_dds_audit_log_policy refers to the instance") if {
	some instance in input.resources.huaweicloud_dds_instance
	tf.referrers(instance, "huaweicloud_dds_audit_log_policy", "instance_id") == []
}
