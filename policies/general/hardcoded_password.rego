# METADATA
# title: Passwords are not written in the template
# description: >-
#   A password or pre-shared key in a literal, a local or a variable's default is known to everyone who can read
#   the repository or its history. Marking the variable sensitive does not change that.
# custom:
#   id: hardcoded-password
#   severity: high
#   fix: >-
#     Pass it at deployment through a variable that has no default, or generate it with `random_password`. Then
#     change the password, since it is already exposed.
package rules.hardcoded_password

import data.huawei.secrets

deny contains finding if some finding in secrets.hard_coded(_arguments)

_arguments := {
	"huaweicloud_as_configuration": ["instance_config.admin_pass"],
	"huaweicloud_bms_instance": ["admin_pass"],
	"huaweicloud_cce_node": ["password"],
	"huaweicloud_cce_node_pool": ["password"],
	"huaweicloud_compute_instance": ["admin_pass"],
	"huaweicloud_css_cluster": ["password"],
	"huaweicloud_dcs_instance": ["password"],
	"huaweicloud_dds_instance": ["password"],
	"huaweicloud_dms_kafka_instance": ["password", "manager_password"],
	"huaweicloud_dms_rabbitmq_instance": ["password"],
	"huaweicloud_drs_job": ["source_db.password", "destination_db.password"],
	"huaweicloud_dws_cluster": ["user_pwd"],
	"huaweicloud_fgs_trigger": ["kafka.password"],
	"huaweicloud_gaussdb_cassandra_instance": ["password"],
	"huaweicloud_gaussdb_instance": ["password"],
	"huaweicloud_gaussdb_redis_instance": ["password"],
	"huaweicloud_geminidb_instance": ["password"],
	"huaweicloud_identity_user": ["password"],
	"huaweicloud_identityv5_login_profile": ["password"],
	"huaweicloud_mapreduce_cluster": ["manager_admin_pass", "node_admin_pass"],
	"huaweicloud_mrs_cluster": ["cluster_admin_secret", "node_password"],
	"huaweicloud_rds_instance": ["db.password"],
	"huaweicloud_rds_mysql_account": ["password"],
	"huaweicloud_rds_pg_account": ["password"],
	"huaweicloud_taurusdb_instance": ["password"],
	"huaweicloud_vpn_connection": ["psk"],
}
