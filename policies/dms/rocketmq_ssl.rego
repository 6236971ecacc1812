# METADATA
# title: RocketMQ requires SSL
# description: >-
#   Messages cross the network in clear unless SSL is required. `PERMISSIVE` still lets clients connect without
#   it.
# custom:
#   id: rocketmq-ssl
#   severity: high
#   fix: >-
#     Set `ssl_enable = true`, which replaces an existing instance. With a provider newer than 1.72.1, you can
#     instead leave it out and set `tls_mode = "SSL"`.
#   remedy:
#     - at: [ssl_enable]
#       set: {ssl_enable: true}
#       risk: Clients that connect without SSL are refused.
#     - at: [tls_mode]
#       set: {tls_mode: SSL}
#       remove: [ssl_enable]
#       risk: Clients that connect without SSL are refused.
#   references:
#     - Huawei Config policy dms-rocketmq-not-enable-ssl
package rules.rocketmq_ssl

import data.gate.tf

deny contains tf.finding(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dms_rocketmq_instance
	not tf.is_set(instance, "tls_mode")
	not instance.values.ssl_enable
}

deny contains tf.finding(instance, "tls_mode", sprintf("tls_mode is %q", [instance.values.tls_mode])) if {
	some instance in input.resources.huaweicloud_dms_rocketmq_instance
	not tf.value(instance, "tls_mode", "") in {"SSL", ""}
}
