# METADATA
# title: Volumes are backed up
# description: >-
#   A volume's snapshots are lost with it; only a backup survives its deletion or the failure of its storage.
# custom:
#   id: evs-backup
#   severity: medium
#   fix: >-
#     List the volume in `resources.includes` of a `huaweicloud_cbr_vault` of type `disk`, let such a vault bind
#     it with `auto_bind`, or back up the server that it is attached to.
#   references:
#     - Huawei Config policy evs-protected-by-cbr
package rules.evs_backup

import data.gate.tf

deny contains tf.ungraded(volume, [], "No vault lists the volume or its server, or binds it automatically") if {
	some volume in tf.resources({"huaweicloud_evs_volume", "huaweicloud_evsv3_volume"})
	not _is_backed_up(volume)
}

_is_backed_up(volume) if tf.referrers(volume, "huaweicloud_cbr_vault", "resources.includes") != []

_is_backed_up(volume) if {
	some attachment in tf.referrers(volume, "huaweicloud_compute_volume_attach", "volume_id")
	some server in tf.refs(attachment, "instance_id")
	_is_backed_up_with(volume, server)
}

_is_backed_up(volume) if {
	some server in tf.refs(input.resources.huaweicloud_evs_volume[volume.address], "server_id")
	_is_backed_up_with(volume, server)
}

_is_backed_up(_) if {
	some vault in _binding_vaults
	not tf.is_set(vault, "bind_rules")
}

_is_backed_up(volume) if {
	some vault in _binding_vaults
	some key, value in vault.values.bind_rules
	volume.values.tags[key] == value
}

_is_backed_up_with(volume, server) if {
	# A remote state or a search stands for many servers, and the vault may list another of them.
	regex.match(`_instance(_v2)?$`, server.type)
	tf.referrers(server, "huaweicloud_cbr_vault", "resources.server_id") != []
	tf.referrers(volume, "huaweicloud_cbr_vault", "resources.excludes") == []
}

_binding_vaults contains vault if {
	some vault in input.resources.huaweicloud_cbr_vault
	vault.values.type == "disk"
	vault.values.auto_bind
}
