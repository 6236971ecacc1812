# METADATA
# title: SMN delivers over HTTPS
# description: Notifications to an HTTP endpoint cross the internet in clear.
# custom:
#   id: smn-subscription-http
#   severity: medium
#   fix: Set `protocol = "https"`, with an `https://` endpoint.
package rules.smn_subscription_http

import data.gate.tf

deny contains tf.finding(subscription, "protocol", `protocol is "http"`) if {
	some subscription in input.resources.huaweicloud_smn_subscription
	subscription.values.protocol == "http"
}
