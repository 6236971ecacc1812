# METADATA
# title: What the RDS rules share
package huawei.rds

import data.gate.tf

# The provider accepts the engine's name in any case.
engine(instance) := lower(instance.values.db[0].type)

# Whether the instance sends that type of log to LTS.
delivers(instance, log_type) if {
	some config in tf.referrers(instance, "huaweicloud_rds_lts_config", "instance_id")
	config.values.log_type == log_type
}
