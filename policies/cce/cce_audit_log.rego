# METADATA
# title: CCE clusters keep the Kubernetes audit log
# description: Without it, nobody can tell afterwards who read a secret or started a pod.
# custom:
#   id: cce-audit-log
#   severity: medium
#   fix: >-
#     Add a `huaweicloud_cce_cluster_log_config` whose `log_configs` block has `name = "audit"` and `enable =
#     true`.
#   remedy:
#     create:
#       huaweicloud_cce_cluster_log_config:
#         cluster_id: {attribute: id}
#         log_configs: {name: audit, enable: true}
package rules.cce_audit_log

import data.gate.tf

deny contains tf.ungraded(cluster, [], `No huaweicloud_cce_cluster_log_config enables the "audit" log`) if {
	some cluster in input.resources.huaweicloud_cce_cluster
	not _is_audited(cluster)
}

_is_audited(cluster) if {
	some config in tf.referrers(cluster, "huaweicloud_cce_cluster_log_config", "cluster_id")
	some log in config.values.log_configs
	log.name == "audit"
	log.enable == true
}
