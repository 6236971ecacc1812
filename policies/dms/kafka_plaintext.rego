# METADATA
# title: Kafka encrypts traffic inside the VPC
# description: >-
#   Messages on a plaintext port can be read on the way, and without SASL anyone who reaches it can produce and
#   consume.
# custom:
#   id: kafka-plaintext
#   severity: high
#   fix: >-
#     In `port_protocol`, which needs a provider newer than 1.72.1, enable only `private_sasl_ssl_enable`. Otherwise
#     set `ssl_enable = true` and leave out `security_protocol` and `vpc_client_plain`; changing those replaces the
#     instance. Either way, set `access_user` and `password`. On `huaweicloud_dms_instance`, those two are enough.
#   references:
#     - Huawei Config policy dms-kafka-not-enable-private-ssl
package rules.kafka_plaintext

import data.gate.tf

deny contains tf.finding(instance, ["port_protocol", i, switch], sprintf("%s is true", [switch])) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	some i, protocols in instance.values.port_protocol
	some switch in ["private_plain_enable", "private_sasl_plaintext_enable"]
	protocols[switch] == true
}

# The older arguments count unless port_protocol chooses a private port, since one is always open.
deny contains tf.finding(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	not _chooses_port(instance)
	not instance.values.ssl_enable
}

deny contains tf.finding(instance, argument, sprintf("%s is %v", [argument, plain])) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	not _chooses_port(instance)
	instance.values.ssl_enable == true
	some argument, plain in {"security_protocol": "SASL_PLAINTEXT", "vpc_client_plain": true}
	instance.values[argument] == plain
}

# The old type has SSL and authentication only if it is given a user.
deny contains tf.finding(instance, "access_user", "access_user is not set, so SSL and authentication are off") if {
	some instance in input.resources.huaweicloud_dms_instance
	instance.values.engine == "kafka"
	not tf.is_set(instance, "access_user")
	not tf.is_set(instance, "password")
}

_chooses_port(instance) if {
	some protocols in instance.values.port_protocol
	some switch in ["private_plain_enable", "private_sasl_plaintext_enable", "private_sasl_ssl_enable"]
	protocols[switch] == true
}
