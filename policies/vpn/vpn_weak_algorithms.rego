# METADATA
# title: VPN connections do not use 3DES, MD5 or SHA-1
# description: 3DES leaks data on long-lived tunnels, and MD5 and SHA-1 are broken hashes.
# custom:
#   id: vpn-weak-algorithms
#   severity: high
#   fix: >-
#     Use `aes-256-gcm-16` or `aes-256` with `sha2-256` or stronger. Change the peer gateway at the same time, or
#     the tunnel drops.
package rules.vpn_weak_algorithms

import data.gate.tf

deny contains tf.graded(connection, [phase, i, argument], message, extent) if {
	some connection in input.resources.huaweicloud_vpn_connection
	some phase in ["ikepolicy", "ipsecpolicy"]
	some i, policy in connection.values[phase]
	some argument in ["encryption_algorithm", "authentication_algorithm"]
	algorithm := policy[argument]
	lower(algorithm) in {"3des", "md5", "sha1"}
	message := sprintf("%s.%s is %q", [phase, argument, algorithm])
	extent := {"sha1": 1, "3des": 2, "md5": 2}[lower(algorithm)]
}

deny contains tf.graded(policy, argument, sprintf("%s is %q", [argument, algorithm]), extent) if {
	some policy in tf.resources({"huaweicloud_vpnaas_ike_policy", "huaweicloud_vpnaas_ipsec_policy"})
	some argument, fallback in {"auth_algorithm": "sha1", "encryption_algorithm": "aes-128"}
	algorithm := tf.value(policy, argument, fallback)
	extent := {"sha1": 1, "3des": 2, "md5": 2}[lower(algorithm)]
}

# The provider drops a name that it does not know, such as "sha256", which leaves the default.
deny contains tf.graded(policy, "auth_algorithm", sprintf(`%q is not sent, so it is "sha1"`, [algorithm]), 1) if {
	some policy in tf.resources({"huaweicloud_vpnaas_ike_policy", "huaweicloud_vpnaas_ipsec_policy"})
	algorithm := policy.values.auth_algorithm
	not algorithm in {"sha2-256", "sha2-384", "sha2-512"}
	not lower(algorithm) in {"3des", "md5", "sha1"}
}
