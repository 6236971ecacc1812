# METADATA
# title: Key pairs are imported, not generated
# description: A generated private key is written to a file on whichever machine ran the deployment.
# custom:
#   id: kps-generated-private-key
#   severity: low
#   fix: Make the key pair yourself and set `public_key`. Changing it replaces an existing key pair.
package rules.kps_generated_private_key

import data.gate.tf

deny contains tf.finding(pair, "public_key", "public_key is not set, so a private key is generated") if {
	some pair in tf.resources({"huaweicloud_kps_keypair", "huaweicloud_compute_keypair"})
	not tf.is_set(pair, "public_key")
}
