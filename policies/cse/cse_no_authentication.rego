# METADATA
# title: Microservice engines authenticate their clients
# description: >-
#   Without authentication, whoever reaches the engine can read its configuration and register a service in place of
#   a real one.
# custom:
#   id: cse-no-authentication
#   severity: high
#   fix: Set `auth_type = "RBAC"`, and pass `admin_pass` at deployment.
package rules.cse_no_authentication

import data.gate.tf

deny contains tf.ungraded(engine, "auth_type", `auth_type is "NONE"`) if {
	some engine in input.resources.huaweicloud_cse_microservice_engine
	engine.values.auth_type == "NONE"
}
