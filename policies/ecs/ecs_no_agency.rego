# METADATA
# title: Servers have an agency
# description: A server without one can call cloud APIs only with long-lived keys stored on its disk.
# custom:
#   id: ecs-no-agency
#   severity: low
#   fix: >-
#     Set `agency_name` to an agency with just the permissions that the server needs. Waive the rule for a server
#     that calls no API.
package rules.ecs_no_agency

import data.gate.tf

deny contains tf.finding(server, "agency_name", "agency_name is not set") if {
	some server in input.resources.huaweicloud_compute_instance
	not tf.is_set(server, "agency_name")
}
