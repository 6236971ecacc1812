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

# The older arguments count only when there is no port_protocol block.
deny contains tf.finding(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	not tf.is_set(instance, "port_protocol")
	not instance.values.ssl_enable
}

deny contains tf.finding(instance, argument, sprintf("%s is %v", [argument, plain])) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	not tf.is_set(instance, "port_protocol")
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

# One private port is always open, and an update keeps those that the block does not name.
deny contains tf.finding(instance, [], "port_protocol enables no private port, so none is made to use SSL") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	some protocols in instance.values.port_protocol
	not protocols.private_plain_enable
	not protocols.private_sasl_plaintext_enable
	not protocols.private_sasl_ssl_enable
	not _older_arguments_encrypt(instance)
}

_older_arguments_encrypt(instance) if {
	instance.values.ssl_enable == true
	tf.value(instance, "security_protocol", "") != "SASL_PLAINTEXT"
	not instance.values.vpc_client_plain
}
