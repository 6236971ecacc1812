# METADATA
# title: Kubernetes secrets are encrypted with a KMS key
# description: Only a key in KMS can be audited, rotated and withdrawn on your terms.
# custom:
#   id: cce-secrets-kms
#   severity: medium
#   fix: >-
#     Add an `encryption_config` block with `mode = "KMS"` and `kms_key_id`. It needs a provider newer than
#     1.72.1. Changing it replaces an existing cluster.
package rules.cce_secrets_kms

import data.gate.tf

deny contains tf.finding(cluster, ["encryption_config", 0, "mode"], message) if {
	some cluster in input.resources.huaweicloud_cce_cluster
	tf.value(cluster, ["encryption_config", 0, "mode"], "Default") != "KMS"
	message := `The encryption mode is "Default" or not set`
}
