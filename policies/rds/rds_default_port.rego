# METADATA
# title: RDS instances avoid their engine's well-known port
# description: Scanners and worms try the well-known port first.
# custom:
#   id: rds-default-port
#   severity: low
#   fix: Set `port` in the `db` block to another port, and change the clients and security group rules with it.
#   references:
#     - Huawei Config policy rds-instance-port-check
package rules.rds_default_port

import data.gate.tf
import data.huawei.rds

_well_known := {"mariadb": 3306, "mysql": 3306, "postgresql": 5432, "sqlserver": 1433}

deny contains tf.ungraded(instance, ["db", 0, "port"], sprintf("The port is %v, the engine's default", [port])) if {
	some instance in input.resources.huaweicloud_rds_instance
	port := _well_known[rds.engine(instance)]
	tf.value(instance, ["db", 0, "port"], port) in {0, port}
}
