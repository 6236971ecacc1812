# METADATA
# title: CSS clusters ask for a password
# description: Without security mode, anything that can reach the cluster may read and delete every index.
# custom:
#   id: css-security-mode
#   severity: critical
#   fix: >-
#     Set `security_mode = true` and `password`. An existing cluster restarts, and its clients then need the
#     password.
#   references:
#     - Huawei Config policy css-cluster-security-mode-enable
package rules.css_security_mode

import data.gate.tf

deny contains tf.finding(cluster, "security_mode", "security_mode is false or not set") if {
	some cluster in input.resources.huaweicloud_css_cluster
	not cluster.values.security_mode
}
