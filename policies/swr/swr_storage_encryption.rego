# METADATA
# title: SWR registries encrypt their storage
# description: Image layers lie in the registry's bucket in clear.
# custom:
#   id: swr-storage-encryption
#   severity: medium
#   fix: Set `obs_encrypt = true` when creating the registry.
#   remedy: {set: {obs_encrypt: true}}
package rules.swr_storage_encryption

import data.gate.tf

deny contains tf.finding(registry, "obs_encrypt", "obs_encrypt is false or not set") if {
	some registry in input.resources.huaweicloud_swr_enterprise_instance
	not registry.values.obs_encrypt
}
