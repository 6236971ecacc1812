# METADATA
# title: Redis instances use SSL
# description: >-
#   Without SSL, the password and the cached data cross the network in clear. Versions before 6.0 have no SSL, and
#   are not judged.
# custom:
#   id: dcs-ssl
#   severity: medium
#   fix: >-
#     Set `ssl_enable = true`, and have clients connect with SSL. Single-node, master/standby and Redis Cluster
#     instances of the basic edition offer it; for another kind, waive the rule.
#   remedy:
#     set: {ssl_enable: true}
#     risk: The instance may restart, and clients that connect without SSL may be refused.
#   references:
#     - Huawei Config policy dcs-redis-enable-ssl
package rules.dcs_ssl

import data.gate.tf
import data.huawei.caches

deny contains tf.ungraded(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis(instance)
	not regex.match(`^[345](\.|$)`, tf.value(instance, "engine_version", ""))
	not instance.values.ssl_enable
}
