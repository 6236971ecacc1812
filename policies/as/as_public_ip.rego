# METADATA
# title: Scaled instances have no public address
# description: Each new instance is then on the internet from the moment that it boots.
# custom:
#   id: as-public-ip
#   severity: medium
#   fix: Remove the `public_ip` block. Serve through a load balancer, and go out through a NAT gateway.
#   remedy:
#     remove: [instance_config.public_ip]
#     risk: New instances can no longer be reached from the internet, or reach it without a NAT gateway.
package rules.as_public_ip

import data.gate.tf

deny contains tf.finding(configuration, path, "public_ip gives every instance an EIP") if {
	some configuration in input.resources.huaweicloud_as_configuration
	some i, _ in configuration.values.instance_config
	path := ["instance_config", i, "public_ip"]
	tf.is_set(configuration, path)
}
