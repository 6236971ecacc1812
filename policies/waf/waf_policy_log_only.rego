# METADATA
# title: WAF policies block attacks
# description: In log mode, an attack is recorded and then passed on to the site.
# custom:
#   id: waf-policy-log-only
#   severity: medium
#   fix: >-
#     Set `protection_mode = "block"`, once the logs show no false alarms. On `huaweicloud_waf_policy_v2`, set
#     `category = "block"` in `action`.
#   remedy:
#     set: {.: block}
#     risk: Legitimate requests that WAF takes for attacks may be blocked.
package rules.waf_policy_log_only

import data.gate.tf

deny contains tf.finding(policy, "protection_mode", `protection_mode is "log" or not set`) if {
	some policy in input.resources.huaweicloud_waf_policy
	tf.value(policy, "protection_mode", "log") != "block"
}

deny contains tf.finding(policy, ["action", 0, "category"], `The category of action is "log"`) if {
	some policy in input.resources.huaweicloud_waf_policy_v2
	policy.values.action[0].category == "log"
}
