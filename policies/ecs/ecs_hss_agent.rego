# METADATA
# title: Servers run the Host Security Service agent
# description: Without the agent, nothing reports intrusions, malware or missing patches on the host.
# custom:
#   id: ecs-hss-agent
#   severity: low
#   fix: Add `hss` to `agent_list`, or cover the server with a `huaweicloud_hss_host_protection`.
#   remedy:
#     set: {agent_list: {with: hss}}
package rules.ecs_hss_agent

import data.gate.tf

deny contains tf.ungraded(server, "agent_list", `agent_list does not hold "hss"`) if {
	some server in input.resources.huaweicloud_compute_instance
	not _asks_for_agent(server)
	tf.referrers(server, "huaweicloud_hss_host_protection", "host_id") == []
}

_asks_for_agent(server) if regex.match(`(^|,) *hss *(,|$)`, server.values.agent_list)
