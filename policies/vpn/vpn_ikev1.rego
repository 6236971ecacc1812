# METADATA
# title: VPN connections use IKEv2
# description: >-
#   IKEv1 is deprecated, and in aggressive mode it hands out a hash from which the pre-shared key can be cracked
#   offline.
# custom:
#   id: vpn-ikev1
#   severity: medium
#   fix: Set `ike_version = "v2"`. Change the peer gateway at the same time, or the tunnel drops.
#   remedy:
#     set: {.: v2}
#     risk: The tunnel drops until the peer gateway uses IKEv2 too.
package rules.vpn_ikev1

import data.gate.tf

deny contains tf.finding(connection, ["ikepolicy", i, "ike_version"], `ike_version is "v1"`) if {
	some connection in input.resources.huaweicloud_vpn_connection
	some i, policy in connection.values.ikepolicy
	lower(policy.ike_version) == "v1"
}

deny contains tf.finding(policy, "ike_version", `ike_version is "v1", which is the default`) if {
	some policy in input.resources.huaweicloud_vpnaas_ike_policy
	lower(policy.values.ike_version) == "v1"
}
