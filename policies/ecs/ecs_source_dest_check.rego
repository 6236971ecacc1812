# METADATA
# title: Servers check the source and destination of packets
# description: With the check off, a compromised server can send packets in another host's name.
# custom:
#   id: ecs-source-dest-check
#   severity: low
#   fix: >-
#     Remove `source_dest_check`. A router, a NAT server or the holder of a virtual IP needs it off: waive the
#     rule there.
#   remedy:
#     set: {.: true}
#     risk: A router, a NAT server or the holder of a virtual IP stops passing traffic on.
package rules.ecs_source_dest_check

import data.gate.tf

deny contains tf.finding(server, ["network", i, "source_dest_check"], "source_dest_check is false") if {
	some server in input.resources.huaweicloud_compute_instance
	some i, network in server.values.network
	network.source_dest_check == false
}

deny contains tf.finding(interface, "source_dest_check", "source_dest_check is false") if {
	some interface in input.resources.huaweicloud_compute_interface_attach
	interface.values.source_dest_check == false
}
