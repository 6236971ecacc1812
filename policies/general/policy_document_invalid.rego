# METADATA
# title: Policy documents can be read
# description: >-
#   The rules on bucket, IAM, trust, topic, endpoint and control policies find nothing in a document that they
#   cannot read, whatever it was meant to allow.
# custom:
#   id: policy-document-invalid
#   severity: high
#   fix: >-
#     Build the document with `jsonencode`, with a `Statement` list whose entries each have an `Effect` of `Allow`
#     or `Deny`.
package rules.policy_document_invalid

import data.gate.statements
import data.gate.tf
import data.huawei.endpoints

deny contains tf.finding(holder, argument, sprintf("%s %s", [argument, _fault(text)])) if {
	some type, argument in _documents
	some holder in input.resources[type]
	tf.is_set(holder, argument)
	text := holder.values[argument]
}

deny contains tf.finding(policy, "content", sprintf("content %s", [_fault(policy.values.content)])) if {
	some policy in input.resources.huaweicloud_organizations_policy
	policy.values.type == "service_control_policy"
}

deny contains tf.finding(endpoint, argument, sprintf("%s %s", [argument, _fault(document)])) if {
	some endpoint in input.resources.huaweicloud_vpcep_endpoint
	some argument in ["policy_document", "policy_statement"]
	tf.is_set(endpoint, argument)
	document := endpoints.document(tf.any_id(endpoint.values[argument]))
}

_documents := {
	"huaweicloud_identity_role": "policy",
	"huaweicloud_identity_trust_agency": "trust_policy",
	"huaweicloud_identitycenter_custom_policy_attachment": "custom_policy",
	"huaweicloud_identitycenter_custom_role_attachment": "custom_role",
	"huaweicloud_identityv5_policy": "policy_document",
	"huaweicloud_obs_bucket": "policy",
	"huaweicloud_obs_bucket_policy": "policy",
	"huaweicloud_smn_topic": "access_policy",
	"huaweicloud_smn_topic_attributes": "value",
}

_fault(text) := "is not valid JSON" if {
	not json.is_valid(text)
} else := "has no Statement" if {
	statements.all_of(text) == []
} else := "has a statement whose Effect is neither Allow nor Deny" if {
	count(statements.all_of(text)) > count(statements.allowing(text)) + count(statements.denying(text))
} else := "has a key in the wrong case, such as action for Action" if {
	_has_miscased_key(text)
}

# The provider and the cloud may read such a key, which the other rules do not.
_has_miscased_key(text) if {
	some key, _ in json.unmarshal(text)
	_is_miscased(key)
}

_has_miscased_key(text) if {
	some statement in statements.all_of(text)
	some key, _ in statement
	_is_miscased(key)
}

_is_miscased(key) if {
	is_string(key)
	regex.match(`(?i)^(Statement|Effect|Condition|(Not)?(Action|Principal|Resource))$`, key)
	not regex.match(`^(Statement|Effect|Condition|(Not)?(Action|Principal|Resource))$`, key)
}
