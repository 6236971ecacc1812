# METADATA
# title: Redis instances use SSL
# description: Without SSL, the password and the cached data cross the network in clear.
# custom:
#   id: dcs-ssl
#   severity: medium
#   fix: >-
#     Set `ssl_enable = true`, and have clients connect with SSL. Check first that the instance's version and
#     edition offer it; if not, move to one that does.
#   references:
#     - Huawei Config policy dcs-redis-enable-ssl
package rules.dcs_ssl

import data.gate.tf
import data.huawei.caches

deny contains tf.ungraded(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_dcs_instance
	caches.is_redis(instance)
	not instance.values.ssl_enable
}
