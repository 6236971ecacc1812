# METADATA
# title: Redis instances rename dangerous commands
# description: Any client can empty the cache with FLUSHALL or FLUSHDB, or stall it with KEYS.
# custom:
#   id: dcs-dangerous-commands
#   severity: low
#   fix: Give `flushall`, `flushdb` and `keys` other names in `rename_commands`.
package rules.dcs_dangerous_commands

import data.gate.tf
import data.huawei.caches

deny contains tf.graded(instance, "rename_commands", message, kept) if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis_4_or_later(instance)
	kept := [command |
		some command in ["flushall", "flushdb", "keys"]
		not tf.is_set(instance, ["rename_commands", command])
	]
	kept != []
	message := sprintf("These commands are not renamed: %s", [concat(", ", kept)])
}
