# METADATA
# title: Endpoint services do not accept every account unasked
# description: Any Huawei Cloud account can then connect to the backend over the private network.
# custom:
#   id: vpcep-service-open
#   severity: high
#   fix: >-
#     List the accounts in `permissions` as `iam:domain::ID`, or set `approval = true`. For an API gateway, list
#     them in `whitelists`.
#   remedy:
#     types: [huaweicloud_vpcep_service]
#     set: {approval: true}
#     risk: New endpoints carry no traffic until somebody approves them.
package rules.vpcep_service_open

import data.gate.tf

deny contains tf.ungraded(service, argument, sprintf("%s holds %q and approval is not true", [argument, anyone])) if {
	some service in input.resources.huaweicloud_vpcep_service
	_needs_no_approval(service)
	some argument, wildcards in _wildcards
	some anyone in wildcards
	anyone in service.values[argument]
}

deny contains tf.ungraded(list, "whitelists", sprintf("whitelists holds %q", [anyone])) if {
	some list in input.resources.huaweicloud_apig_endpoint_whitelist
	some anyone in _wildcards.permissions
	anyone in list.values.whitelists
}

_needs_no_approval(service) if not tf.is_set(service, "approval")

_needs_no_approval(service) if service.values.approval == false

_wildcards := {
	"permissions": ["*", "iam:domain::*"],
	"organization_permissions": ["*", "organizations:orgPath::*"],
}
