# METADATA
# title: Database parameters do not switch off a protection
# description: >-
#   These settings admit connections without TLS, keep passwords as MD5, let clients load local files, or stop the
#   record of who connected.
# custom:
#   id: rds-parameter-weak
#   severity: medium
#   fix: Remove the parameter, or give it the opposite value. For `password_encryption`, that is `"scram-sha-256"`.
package rules.rds_parameter_weak

import data.gate.tf

deny contains tf.finding(instance, ["parameters", i, "value"], _message(parameter.name, parameter.value)) if {
	some instance in tf.resources({"huaweicloud_rds_instance", "huaweicloud_rds_read_replica_instance"})
	some i, parameter in instance.values.parameters
	lower(parameter.value) in _weak[parameter.name]
}

deny contains tf.finding(group, ["values", name], _message(name, value)) if {
	some group in input.resources.huaweicloud_rds_parametergroup
	some name, weak in _weak
	value := group.values.values[name]
	lower(value) in weak
}

_weak := {
	"local_infile": {"on", "1"},
	"log_connections": {"off"},
	"password_encryption": {"md5"},
	"require_secure_transport": {"off", "0"},
	"ssl": {"off"},
}

_message(name, value) := sprintf("%s is %q", [name, value])
