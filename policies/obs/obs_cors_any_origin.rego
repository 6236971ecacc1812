# METADATA
# title: CORS rules do not let any site write
# description: A script on any web page can then change objects with whatever access its visitor has.
# custom:
#   id: obs-cors-any-origin
#   severity: medium
#   fix: List your own sites in `allowed_origins`, or allow only GET and HEAD.
package rules.obs_cors_any_origin

import data.gate.tf

deny contains tf.graded(bucket, ["cors_rule", i, "allowed_origins"], message, {"allowed_methods": methods}) if {
	some bucket in input.resources.huaweicloud_obs_bucket
	some i, rule in bucket.values.cors_rule
	"*" in rule.allowed_origins
	methods := [method | some method in rule.allowed_methods; method in {"PUT", "POST", "DELETE"}]
	methods != []
	message := sprintf(`Any origin ("*") may %s`, [concat(", ", methods)])
}
