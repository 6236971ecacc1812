# METADATA
# title: Kafka encrypts traffic from the internet
# description: Messages cross the internet in clear, and a port without SASL lets anyone produce and consume.
# custom:
#   id: kafka-public-plaintext
#   severity: critical
#   fix: >-
#     Remove `public_ip_ids`, or enable only `public_sasl_ssl_enable` among the public switches of
#     `port_protocol`, which needs a provider newer than 1.72.1. Without that block, set `ssl_enable = true` and
#     leave out `security_protocol`.
#   references:
#     - Huawei Config policy dms-kafka-not-enable-public-ssl
package rules.kafka_public_plaintext

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(instance, ["port_protocol", i, switch], sprintf("%s is true", [switch])) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	some i, protocols in instance.values.port_protocol
	some switch in ["public_plain_enable", "public_sasl_plaintext_enable"]
	protocols[switch] == true
}

# Without a port_protocol block, the older arguments govern the public port too.
deny contains tf.finding(instance, "ssl_enable", message) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	_is_public(instance)
	not tf.is_set(instance, "port_protocol")
	not instance.values.ssl_enable
	message := "The brokers have public IPs, and ssl_enable is false or not set"
}

deny contains tf.finding(instance, "security_protocol", message) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	_is_public(instance)
	not tf.is_set(instance, "port_protocol")
	instance.values.ssl_enable == true
	instance.values.security_protocol == "SASL_PLAINTEXT"
	message := `The brokers have public IPs, and security_protocol is "SASL_PLAINTEXT"`
}

# An update keeps the ports that the block does not name.
deny contains tf.finding(instance, [], "The brokers have public IPs, and port_protocol enables no port with SSL") if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	some protocols in instance.values.port_protocol
	not protocols.private_plain_enable
	not protocols.private_sasl_plaintext_enable
	not protocols.private_sasl_ssl_enable
	not protocols.public_plain_enable
	not protocols.public_sasl_plaintext_enable
	not protocols.public_sasl_ssl_enable
	not _older_arguments_encrypt(instance)
	_is_public(instance)
}

# An EIP on a broker's private address leads to its private ports.
deny contains tf.finding(instance, ["port_protocol", i, switch], message) if {
	some instance in input.resources.huaweicloud_dms_kafka_instance
	some i, protocols in instance.values.port_protocol
	some switch in ["private_plain_enable", "private_sasl_plaintext_enable"]
	protocols[switch] == true
	some binding in addresses.bindings(instance)
	message := sprintf("%s is true, and %s binds an EIP to a broker", [switch, binding.address])
}

_older_arguments_encrypt(instance) if {
	instance.values.ssl_enable == true
	tf.value(instance, "security_protocol", "") != "SASL_PLAINTEXT"
}

_is_public(instance) if tf.is_set(instance, "public_ip_ids")

_is_public(instance) if {
	some switch in tf.referrers(instance, "huaweicloud_dms_kafka_instance_public_access_switch", "instance_id")
	some argument in ["eip_address", "public_boundwidth", "publicip_id"]
	tf.is_set(switch, argument)
}

_is_public(instance) if count(addresses.bindings(instance)) > 0
