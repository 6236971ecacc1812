# METADATA
# title: Identity Center asks for a second factor
# description: One stolen password would otherwise open every account that its user is assigned to.
# custom:
#   id: identitycenter-mfa
#   severity: high
#   fix: Set `mfa_mode = "ALWAYS_ON"`, and `no_mfa_signin_behavior` to `"ALLOWED_WITH_ENROLLMENT"` or `"BLOCKED"`.
#   remedy:
#     - at: [mfa_mode]
#       set: {mfa_mode: ALWAYS_ON}
#       risk: Users need a second factor to sign in.
#     - at: [no_mfa_signin_behavior]
#       set: {no_mfa_signin_behavior: ALLOWED_WITH_ENROLLMENT}
#       risk: Users must register a second factor before they can sign in.
package rules.identitycenter_mfa

import data.gate.tf

deny contains tf.ungraded(configuration, argument, sprintf("%s is %q", [argument, lax])) if {
	some configuration in input.resources.huaweicloud_identitycenter_sso_configuration
	some argument, lax in {"mfa_mode": "DISABLED", "no_mfa_signin_behavior": "ALLOWED"}
	configuration.values[argument] == lax
}
