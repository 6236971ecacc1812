# METADATA
# title: RabbitMQ uses SSL
# description: Without SSL, the password and every message cross the network in clear.
# custom:
#   id: rabbitmq-ssl
#   severity: high
#   fix: Set `ssl_enable = true`, and have clients connect with AMQPS. Changing it replaces an existing instance.
#   remedy:
#     set: {ssl_enable: true}
#     risk: Clients that connect without SSL are refused.
#   references:
#     - Huawei Config policy dms-rabbitmq-not-enable-ssl
package rules.rabbitmq_ssl

import data.gate.tf

deny contains tf.finding(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dms_rabbitmq_instance
	not instance.values.ssl_enable
}
