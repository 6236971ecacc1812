# METADATA
# title: Endpoint policies limit what can be reached
# description: >-
#   A policy that allows every action on every resource lets a server in the VPC copy data to anyone's bucket.
# custom:
#   id: vpcep-endpoint-policy-open
#   severity: medium
#   fix: List your own buckets or resources in `Resource`, and only the actions that are needed.
package rules.vpcep_endpoint_policy_open

import data.gate.statements
import data.gate.tf
import data.huawei.endpoints

deny contains tf.graded(endpoint, argument, "The policy allows every action on every resource", extent) if {
	some endpoint in input.resources.huaweicloud_vpcep_endpoint
	some argument in ["policy_document", "policy_statement"]
	some statement in statements.allowing(endpoints.document(tf.any_id(endpoint.values[argument])))
	some action in statements.actions(statement)
	regex.match(`^(\w+:)?[*:]+$`, action)
	_has_every_resource(statement)
	statements.conditions(statement) == []
	extent := statements.extent_in(endpoints.document(tf.any_id(endpoint.values[argument])), statement, "*")
}

_has_every_resource(statement) if statements.values(statement, "Resource") == []

_has_every_resource(statement) if {
	some resource in statements.values(statement, "Resource")
	regex.match(`^(\w+:)?[*:/]+$`, resource)
}
