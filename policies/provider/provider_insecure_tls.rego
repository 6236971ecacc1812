# METADATA
# title: The provider verifies TLS certificates
# description: >-
#   Without verification, anyone on the network path can pose as the cloud's API and read the passwords and keys
#   that a deployment sends.
# custom:
#   id: provider-insecure-tls
#   severity: high
#   fix: Remove `insecure`. For a private certificate authority, set `cacert_file`.
#   remedy:
#     set: {insecure: false}
#     risk: An endpoint whose certificate is not trusted can no longer be reached.
package rules.provider_insecure_tls

import data.gate.tf

deny contains tf.finding(provider, "insecure", "insecure is true") if {
	some provider in input.providers.huaweicloud
	provider.values.insecure
}
