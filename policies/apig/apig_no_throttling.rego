# METADATA
# title: Published APIs are throttled
# description: One caller can use up the backend, or guess credentials as fast as the gateway answers.
# custom:
#   id: apig-no-throttling
#   severity: low
#   fix: >-
#     Bind a throttling policy to the `publish_id` with `huaweicloud_apig_throttling_policy_associate`, or bind a
#     `rate_limit` plugin to the API.
package rules.apig_no_throttling

import data.gate.tf

deny contains tf.ungraded(publication, [], "No throttling policy is bound to the published API") if {
	some publication in input.resources.huaweicloud_apig_api_publishment
	tf.referrers(publication, "huaweicloud_apig_throttling_policy_associate", "publish_ids") == []
	not _has_rate_limit_plugin(publication)
}

_has_rate_limit_plugin(publication) if {
	some api in tf.refs(publication, "api_id")

	# A remote state or a search stands for many APIs, and the plugin may be bound to another of them.
	api.type == "huaweicloud_apig_api"
	some binding in tf.referrers(api, "huaweicloud_apig_plugin_batch_apis_associate", "api_ids")
	some link in binding.refs.plugin_id
	input.resources.huaweicloud_apig_plugin[link.address].values.type == "rate_limit"
}
