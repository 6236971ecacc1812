# METADATA
# title: MRS clusters use Kerberos
# description: >-
#   Without Kerberos, Hadoop believes whatever user name a client gives, so anyone who reaches it can read data
#   and run jobs.
# custom:
#   id: mrs-kerberos
#   severity: high
#   fix: >-
#     Remove `safe_mode`, or set it to true (1 on `huaweicloud_mrs_cluster`). Changing it replaces an existing
#     cluster.
#   remedy:
#     - types: [huaweicloud_mapreduce_cluster]
#       set: {safe_mode: true}
#       risk: Clients without Kerberos credentials are refused.
#     - types: [huaweicloud_mrs_cluster]
#       set: {safe_mode: 1}
#       risk: Clients without Kerberos credentials are refused.
#   references:
#     - Huawei Config policy mrs-cluster-kerberos-enabled
package rules.mrs_kerberos

import data.gate.tf

deny contains tf.finding(cluster, "safe_mode", "safe_mode is false") if {
	some cluster in input.resources.huaweicloud_mapreduce_cluster
	cluster.values.safe_mode == false
}

deny contains tf.finding(cluster, "safe_mode", "safe_mode is 0") if {
	some cluster in input.resources.huaweicloud_mrs_cluster
	cluster.values.safe_mode == 0
}
