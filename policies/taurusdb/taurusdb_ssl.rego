# METADATA
# title: TaurusDB instances offer SSL
# description: With SSL switched off, queries and their results cross the network in clear.
# custom:
#   id: taurusdb-ssl
#   severity: high
#   fix: Remove `ssl_option`, or set it to `"true"`.
#   remedy:
#     set: {ssl_option: "true"}
#     risk: The instance may restart, and clients that connect without SSL may be refused.
#   references:
#     - Huawei Config policy gaussdb-mysql-instance-ssl-enable
package rules.taurusdb_ssl

import data.gate.tf

deny contains tf.finding(instance, "ssl_option", `ssl_option is "false"`) if {
	some instance in input.resources.huaweicloud_taurusdb_instance
	instance.values.ssl_option == "false"
}
