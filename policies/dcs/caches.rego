# METADATA
# title: What the DCS rules share
package huawei.caches

import data.gate.tf

is_redis(instance) if lower(instance.values.engine) == "redis"

# Redis 3.0 has neither allow-lists nor renamed commands.
is_redis_4_or_later(instance) if {
	is_redis(instance)
	not startswith(tf.value(instance, "engine_version", ""), "3")
}

is_single_node(instance) if startswith(instance.values.flavor, "redis.single.")

# The flavor's name is unknown until it is looked up, but the query says what kind it is.
is_single_node(instance) if {
	some query in tf.refs(instance, "flavor")
	query.type == "huaweicloud_dcs_flavors"
	query.values.cache_mode == "single"
}
