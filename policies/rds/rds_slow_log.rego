# METADATA
# title: RDS instances send slow query logs to LTS
# description: >-
#   Bulk reads and runaway queries show in the slow query log, which can be searched and alerted on only once it
#   is in LTS. MariaDB is not judged, since the provider cannot deliver its logs.
# custom:
#   id: rds-slow-log
#   severity: low
#   fix: Add a `huaweicloud_rds_lts_config` with `log_type = "slow_log"`.
#   references:
#     - Huawei Config policy rds-instance-enable-slowLog
package rules.rds_slow_log

import data.gate.tf
import data.huawei.rds

deny contains tf.ungraded(instance, [], `No huaweicloud_rds_lts_config delivers the "slow_log"`) if {
	some instance in input.resources.huaweicloud_rds_instance
	rds.engine(instance) != "mariadb"
	not rds.delivers(instance, "slow_log")
}
