# METADATA
# title: API gateways are private
# description: >-
#   Every API that is published on the gateway can be reached from the internet, including those meant for
#   internal use.
# custom:
#   id: apig-public-ingress
#   severity: low
#   fix: Remove `ingress_bandwidth_size` and `eip_id`. Waive the rule for a gateway that serves the public.
package rules.apig_public_ingress

import data.gate.tf

deny contains tf.graded(gateway, "ingress_bandwidth_size", message, size) if {
	some gateway in input.resources.huaweicloud_apig_instance
	size := gateway.values.ingress_bandwidth_size
	size > 0
	message := sprintf("The gateway has %v Mbit/s of public ingress", [size])
}

deny contains tf.finding(gateway, "eip_id", "eip_id gives the gateway a public address") if {
	some gateway in input.resources.huaweicloud_apig_instance
	tf.is_set(gateway, "eip_id")
}
