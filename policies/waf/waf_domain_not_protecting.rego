# METADATA
# title: WAF protects its domains
# description: >-
#   A suspended or bypassed domain passes every request on uninspected. The provider suspends a domain unless
#   told otherwise.
# custom:
#   id: waf-domain-not-protecting
#   severity: high
#   fix: Set `protect_status = 1`.
#   remedy:
#     set: {protect_status: 1}
#     risk: Legitimate requests that WAF takes for attacks may be blocked.
package rules.waf_domain_not_protecting

import data.gate.tf
import data.huawei.waf

deny contains tf.finding(domain, "protect_status", "protect_status is 0 or not set, so protection is suspended") if {
	some domain in tf.resources(waf.domain_types)
	tf.value(domain, "protect_status", 0) == 0
}

deny contains tf.finding(domain, "protect_status", sprintf("protect_status is %v, so WAF is bypassed", [status])) if {
	some domain in tf.resources(waf.domain_types)
	status := domain.values.protect_status
	not status in {0, 1}
}
