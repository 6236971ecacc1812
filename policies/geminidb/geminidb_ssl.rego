# METADATA
# title: GeminiDB instances use SSL
# description: >-
#   Without SSL, credentials and data cross the network in clear. An instance without `ssl_option` is left to
#   the service's default, and is reported with low severity.
# custom:
#   id: geminidb-ssl
#   severity: high
#   fix: >-
#     Set `ssl = true`, and have clients connect with SSL. On `huaweicloud_geminidb_instance`, which needs a
#     provider newer than 1.72.1, set `ssl_option = "on"`.
#   remedy:
#     - at: [ssl]
#       set: {ssl: true}
#       risk: The instance may restart, and clients that connect without SSL may be refused.
#     - at: [ssl_option]
#       set: {ssl_option: "on"}
#       risk: The instance may restart, and clients that connect without SSL may be refused.
package rules.geminidb_ssl

import data.gate.tf

deny contains tf.finding(instance, "ssl", "ssl is false or not set") if {
	some instance in tf.resources({
		"huaweicloud_gaussdb_cassandra_instance",
		"huaweicloud_gaussdb_influx_instance",
		"huaweicloud_gaussdb_mongo_instance",
		"huaweicloud_gaussdb_redis_instance",
	})
	not instance.values.ssl
}

deny contains tf.finding(instance, "ssl_option", sprintf("ssl_option is %q", [instance.values.ssl_option])) if {
	some instance in input.resources.huaweicloud_geminidb_instance
	not tf.value(instance, "ssl_option", "") in {"on", ""}
}

deny contains finding if {
	some instance in input.resources.huaweicloud_geminidb_instance
	not tf.is_set(instance, "ssl_option")
	finding := {
		"resource": instance.address,
		"path": ["ssl_option"],
		"severity": "low",
		"message": "ssl_option is not declared, so SSL is left to the service",
	}
}
