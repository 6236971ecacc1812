# METADATA
# title: Servers are backed up
# description: A server that is deleted, corrupted or encrypted by ransomware cannot be restored without a backup.
# custom:
#   id: ecs-backup
#   severity: medium
#   fix: >-
#     List the server in the `resources` of a `huaweicloud_cbr_vault` of type `server`, or let such a vault bind
#     it with `auto_bind`.
#   references:
#     - Huawei Config policy ecs-protected-by-cbr
package rules.ecs_backup

import data.gate.tf

deny contains tf.ungraded(server, [], "No server vault lists the server or binds it automatically") if {
	some server in input.resources.huaweicloud_compute_instance
	not _is_backed_up(server)
}

_is_backed_up(server) if tf.referrers(server, "huaweicloud_cbr_vault", "resources.server_id") != []

_is_backed_up(_) if {
	some vault in _binding_vaults
	not tf.is_set(vault, "bind_rules")
}

_is_backed_up(server) if {
	some vault in _binding_vaults
	some key, value in vault.values.bind_rules
	server.values.tags[key] == value
}

_binding_vaults contains vault if {
	some vault in input.resources.huaweicloud_cbr_vault
	vault.values.type == "server"
	vault.values.auto_bind
}
