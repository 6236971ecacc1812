# METADATA
# title: DWS clusters are encrypted
# description: A warehouse gathers data from many systems, and without a key stores it in clear.
# custom:
#   id: dws-encryption
#   severity: high
#   fix: Set `kms_key_id` to a KMS key, and set `version`. Changing them replaces an existing cluster.
#   references:
#     - Huawei Config policy dws-enable-kms
#     - Baseline item C.CS.FOUNDATION.G_7_3.R_1
package rules.dws_encryption

import data.gate.tf

deny contains tf.finding(cluster, "kms_key_id", "kms_key_id is not set") if {
	some cluster in input.resources.huaweicloud_dws_cluster
	not tf.is_set(cluster, "kms_key_id")
}

# Without a version, the provider calls an older API and leaves the key out.
deny contains tf.finding(cluster, "version", "kms_key_id has no effect, since version is not set") if {
	some cluster in input.resources.huaweicloud_dws_cluster
	tf.is_set(cluster, "kms_key_id")
	not tf.is_set(cluster, "version")
}
