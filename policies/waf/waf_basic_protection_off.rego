# METADATA
# title: WAF policies check for common web attacks
# description: >-
#   These two switches are what detects SQL injection, cross-site scripting and the like. The provider sends
#   every switch that is left out as off.
# custom:
#   id: waf-basic-protection-off
#   severity: high
#   fix: >-
#     Set `basic_web_protection = true` and `general_check = true` in the `options` block. On
#     `huaweicloud_waf_policy_v2`, they are `webattack` and `common`.
#   remedy:
#     - types: [huaweicloud_waf_policy]
#       set: {options.basic_web_protection: true, options.general_check: true}
#       risk: Legitimate requests that WAF takes for attacks may be blocked.
#     - types: [huaweicloud_waf_policy_v2]
#       set: {.: "true"}
#       risk: Legitimate requests that WAF takes for attacks may be blocked.
package rules.waf_basic_protection_off

import data.gate.tf

deny contains tf.finding(policy, ["options", 0, "basic_web_protection"], message) if {
	some policy in input.resources.huaweicloud_waf_policy
	not policy.values.options[0].basic_web_protection
	message := "basic_web_protection is false or not set"
}

deny contains tf.finding(policy, ["options", 0, "general_check"], "general_check is false or not set") if {
	some policy in input.resources.huaweicloud_waf_policy
	policy.values.options[0].basic_web_protection == true
	not policy.values.options[0].general_check
}

# The provider parses the text as Go does a boolean.
deny contains tf.finding(policy, ["options", 0, switch], sprintf("%s is %q", [switch, text])) if {
	some policy in input.resources.huaweicloud_waf_policy_v2
	some switch in ["common", "webattack"]
	text := policy.values.options[0][switch]
	text in {"0", "F", "FALSE", "False", "f", "false"}
}
