# METADATA
# title: Servers do not use the default security group
# description: >-
#   The default group is shared by everything that names no other, so its members reach each other, and a rule
#   added for one opens them all.
# custom:
#   id: ecs-default-security-group
#   severity: medium
#   fix: Create a security group for the server's role, and put its ID in `security_group_ids`.
package rules.ecs_default_security_group

import data.gate.tf

deny contains tf.ungraded(server, "security_group_ids", "No security group is set, so the default one applies") if {
	some server in input.resources.huaweicloud_compute_instance
	not tf.is_set(server, "security_group_ids")
	not tf.is_set(server, "security_groups")

	# A port that exists already has groups of its own.
	not tf.is_set(server, ["network", 0, "port"])
}

deny contains tf.ungraded(server, "security_groups", `security_groups holds "default"`) if {
	some server in input.resources.huaweicloud_compute_instance
	"default" in server.values.security_groups
}

deny contains tf.ungraded(server, "security_group_ids", sprintf(`%s is the group "default"`, [group.address])) if {
	some section in ["data_sources", "resources"] # the latter by an import
	some group in input[section].huaweicloud_networking_secgroup
	group.values.name == "default"
	some server in tf.referrers(group, "huaweicloud_compute_instance", "security_group_ids")
}

deny contains tf.ungraded(server, "security_group_ids", sprintf(`%s has the group "default"`, [lookup.address])) if {
	some lookup in input.data_sources.huaweicloud_networking_secgroups
	contains("default", tf.value(lookup, "name", ""))
	some server in tf.referrers(lookup, "huaweicloud_compute_instance", "security_group_ids")
	some group in lookup.values.security_groups
	group.name == "default"
	group.id in server.values.security_group_ids
}
