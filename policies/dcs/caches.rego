# METADATA
# title: What the DCS rules share
package huawei.caches

is_redis(instance) if lower(instance.values.engine) == "redis"

# Redis 3.0 has neither allow-lists nor renamed commands.
is_redis_4_or_later(instance) if {
	is_redis(instance)
	version := instance.values.engine_version
	not startswith(version, "3")
}

is_single_node(instance) if "single" in _queried_modes(instance)

is_single_node(instance) if {
	count(_queried_modes(instance)) == 0
	startswith(instance.values.flavor, "redis.single.")
}

# A flavor's name is unknown until it is looked up, but the query may say what kind it is.
_queried_modes(instance) := [mode |
	some link in instance.refs.flavor
	mode := input.data_sources.huaweicloud_dcs_flavors[link.address].values.cache_mode
	mode != ""
]
