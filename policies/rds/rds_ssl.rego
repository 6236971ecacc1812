# METADATA
# title: RDS for MySQL offers SSL
# description: >-
#   Without SSL, queries and their results cross the network in clear. Other engines are not judged, since the
#   provider refuses the argument for them.
# custom:
#   id: rds-ssl
#   severity: high
#   fix: Set `ssl_enable = true`, and have clients connect with SSL.
#   remedy:
#     set: {ssl_enable: true}
#     risk: The instance may restart, and clients that connect without SSL may be refused.
#   references:
#     - Huawei Config policy rds-instance-ssl-enable
#     - Baseline item C.CS.FOUNDATION.G_6_1.R_1
package rules.rds_ssl

import data.gate.tf
import data.huawei.rds

deny contains tf.ungraded(instance, "ssl_enable", "ssl_enable is false or not set") if {
	some instance in input.resources.huaweicloud_rds_instance
	rds.engine(instance) == "mysql"
	not instance.values.ssl_enable
}

deny contains tf.ungraded(replica, "ssl_enable", "ssl_enable is false or not set") if {
	some replica in input.resources.huaweicloud_rds_read_replica_instance
	not replica.values.ssl_enable
	_is_mysql(replica)
}

_is_mysql(replica) if {
	some link in replica.refs.primary_instance_id
	rds.engine(input.resources.huaweicloud_rds_instance[link.address]) == "mysql"
}

_is_mysql(replica) if {
	not _has_primary_here(replica)
	startswith(replica.values.flavor, "rds.mysql.")
}

_has_primary_here(replica) if {
	some link in replica.refs.primary_instance_id
	link.type == "huaweicloud_rds_instance"
	link.section == "resources"
}
