# METADATA
# title: API triggers authenticate their callers
# description: Anyone who finds the URL can run the function, with its agency's permissions and at the owner's cost.
# custom:
#   id: fgs-trigger-no-auth
#   severity: high
#   fix: Set `security_authentication`, or `auth` in `event_data`, to `"IAM"` or `"APP"`.
package rules.fgs_trigger_no_auth

import data.gate.tf

deny contains tf.finding(trigger, ["apig", i, "security_authentication"], `security_authentication is "NONE"`) if {
	some trigger in input.resources.huaweicloud_fgs_trigger
	some i, api in trigger.values.apig
	api.security_authentication == "NONE"
}

deny contains tf.finding(trigger, "event_data", `The auth of event_data is "NONE"`) if {
	some trigger in input.resources.huaweicloud_fgs_function_trigger
	trigger.values.type in {"APIC", "APIG", "DEDICATEDGATEWAY"}
	_is_open(tf.any_id(trigger.values.event_data))
}

_is_open(event) if regex.match(`(?i)"auth"\s*:\s*"NONE"`, event)

# The provider decodes the text, so an escape in it hides nothing.
_is_open(event) if {
	json.is_valid(event)
	json.unmarshal(event).auth == "NONE"
}
