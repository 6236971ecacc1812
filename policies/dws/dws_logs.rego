# METADATA
# title: DWS clusters send logs to LTS
# description: Logs that stay on the cluster are lost with it, and nothing can alert on them.
# custom:
#   id: dws-logs
#   severity: low
#   fix: Set `lts_enable = true`.
#   remedy: {set: {lts_enable: true}}
#   references:
#     - Huawei Config policy dws-enable-log-dump
#     - Baseline item C.CS.FOUNDATION.G_7_3.R_4
package rules.dws_logs

import data.gate.tf

deny contains tf.finding(cluster, "lts_enable", "lts_enable is false or not set") if {
	some cluster in input.resources.huaweicloud_dws_cluster
	not cluster.values.lts_enable
}
