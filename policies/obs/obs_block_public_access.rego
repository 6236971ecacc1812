# METADATA
# title: Buckets block public access
# description: The block keeps a later ACL or policy from opening the bucket by mistake.
# custom:
#   id: obs-block-public-access
#   severity: medium
#   fix: >-
#     Add a `huaweicloud_obs_bucket_bpa` with all four switches true. It needs a provider newer than 1.72.1, which
#     RFS may not offer.
#   remedy:
#     - types: [huaweicloud_obs_bucket]
#       create:
#         huaweicloud_obs_bucket_bpa:
#           bucket: {attribute: bucket}
#           block_public_acls: true
#           ignore_public_acls: true
#           block_public_policy: true
#           restrict_public_buckets: true
#       risk: Whoever relies on a public ACL or policy of the bucket is cut off.
#     - types: [huaweicloud_obs_bucket_bpa]
#       set: {.: true}
#       risk: Whoever relies on a public ACL or policy of the bucket is cut off.
package rules.obs_block_public_access

import data.gate.tf

deny contains tf.finding(bucket, [], "No huaweicloud_obs_bucket_bpa refers to the bucket") if {
	some bucket in input.resources.huaweicloud_obs_bucket
	tf.referrers(bucket, "huaweicloud_obs_bucket_bpa", "bucket") == []
}

deny contains tf.finding(block, switch, sprintf("%s is false or not set", [switch])) if {
	some block in input.resources.huaweicloud_obs_bucket_bpa
	some switch in ["block_public_acls", "ignore_public_acls", "block_public_policy", "restrict_public_buckets"]
	not block.values[switch]
}
