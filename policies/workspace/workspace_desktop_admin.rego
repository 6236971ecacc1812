# METADATA
# title: Users are not their desktops' administrators
# description: Whatever such a user runs, malware included, can switch off the protection of the desktop.
# custom:
#   id: workspace-desktop-admin
#   severity: medium
#   fix: Set `user_group` to `"users"` on Windows, or to `"default"` on Linux.
package rules.workspace_desktop_admin

import data.gate.tf

deny contains tf.finding(desktop, "user_group", sprintf("user_group is %q", [desktop.values.user_group])) if {
	some desktop in input.resources.huaweicloud_workspace_desktop
	desktop.values.user_group in _administrators
}

deny contains tf.finding(pool, ["authorized_objects", i, "user_group"], message) if {
	some pool in input.resources.huaweicloud_workspace_desktop_pool
	some i, grant in pool.values.authorized_objects
	grant.user_group in _administrators
	message := sprintf("user_group is %q", [grant.user_group])
}

_administrators := {"administrators", "sudo"}
