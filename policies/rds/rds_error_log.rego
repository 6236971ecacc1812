# METADATA
# title: RDS instances send error logs to LTS
# description: >-
#   Failed logins and crashes show in the error log, which can be searched and alerted on only once it is in
#   LTS. MariaDB is not judged, since the provider cannot deliver its logs.
# custom:
#   id: rds-error-log
#   severity: low
#   fix: Add a `huaweicloud_rds_lts_config` with `log_type = "error_log"`.
#   references:
#     - Huawei Config policy rds-instance-enable-errorLog
package rules.rds_error_log

import data.gate.tf
import data.huawei.rds

deny contains tf.ungraded(instance, [], `No huaweicloud_rds_lts_config delivers the "error_log"`) if {
	some instance in input.resources.huaweicloud_rds_instance
	rds.engine(instance) != "mariadb"
	not rds.delivers(instance, "error_log")
}
