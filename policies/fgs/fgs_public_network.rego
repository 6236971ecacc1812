# METADATA
# title: Functions do without the public network
# description: Code that is broken into, or a malicious dependency, can send data anywhere.
# custom:
#   id: fgs-public-network
#   severity: low
#   fix: >-
#     Unless the function needs the internet, set `disable_public_network = true` in a `network_controller` block.
#     It needs a provider newer than 1.72.1.
#   remedy:
#     set: {network_controller.disable_public_network: true}
#     risk: The function can no longer reach the internet.
#   references:
#     - Huawei Config policy function-graph-public-access-prohibited
package rules.fgs_public_network

import data.gate.tf

deny contains tf.finding(function, ["network_controller", 0, "disable_public_network"], message) if {
	some function in input.resources.huaweicloud_fgs_function
	not function.values.network_controller[0].disable_public_network
	message := "disable_public_network is false or not set"
}
