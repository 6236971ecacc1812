# METADATA
# title: Buckets refuse plain HTTP
# description: Without such a policy, a client can send and fetch objects unencrypted.
# custom:
#   id: obs-https-only
#   severity: medium
#   fix: Add a statement that denies every action to every principal when `Bool` `g:SecureTransport` is `"false"`.
#   references:
#     - Huawei Config policy obs-bucket-ssl-requests-only
#     - Baseline item C.CS.FOUNDATION.G_5_1.R_5
package rules.obs_https_only

import data.gate.statements
import data.gate.tf

deny contains tf.ungraded(bucket, "policy", "No policy statement denies requests made without TLS") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	not _refuses_http(bucket)
	count([1 | some policy in tf.referrers(bucket, "huaweicloud_obs_bucket_policy", "bucket"); _refuses_http(policy)]) == 0
}

_refuses_http(holder) if {
	some statement in statements.denying(tf.any_id(holder.values.policy))
	statements.names_everyone(statement)
	statements.covers(statement, "GetObject")
	statements.covers(statement, "PutObject")
	_is_for_every_object(statement)
	statements.values(statement, "NotPrincipal") == []
	statements.values(statement, "NotResource") == []

	# Any further condition would narrow the denial.
	[condition] := statements.conditions(statement)
	condition.operator in {"bool", "boolifexists"}
	condition.key == "securetransport"
	condition.values == ["false"]
}

_is_for_every_object(statement) if statements.values(statement, "Resource") == []

_is_for_every_object(statement) if {
	some resource in statements.values(statement, "Resource")
	regex.match(`^[^/]*/?\*+$`, resource)
}
