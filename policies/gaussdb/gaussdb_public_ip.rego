# METADATA
# title: GaussDB, TaurusDB and GeminiDB instances have no public address
# description: An EIP puts the database's login within reach of the whole internet.
# custom:
#   id: gaussdb-public-ip
#   severity: critical
#   fix: Remove the binding. Reach the database from inside the VPC, through a VPN or a bastion host.
#   references:
#     - Huawei Config policy gaussdb-instance-no-public-ip-check
package rules.gaussdb_public_ip

import data.gate.tf
import data.huawei.addresses

deny contains tf.finding(binding, "instance_id", "An EIP is bound to the database") if {
	some binding in tf.resources({
		"huaweicloud_gaussdb_eip_associate",
		"huaweicloud_gaussdb_redis_eip_associate",
		"huaweicloud_geminidb_eip_bind",
		"huaweicloud_taurusdb_eip_associate",
		"huaweicloud_taurusdb_proxy_eip_associate",
	})
}

deny contains finding if some finding in addresses.bound({
	"huaweicloud_gaussdb_cassandra_instance",
	"huaweicloud_gaussdb_influx_instance",
	"huaweicloud_gaussdb_instance",
	"huaweicloud_gaussdb_mongo_instance",
	"huaweicloud_gaussdb_redis_instance",
	"huaweicloud_geminidb_instance",
	"huaweicloud_taurusdb_instance",
})

deny contains finding if some finding in addresses.bound("huaweicloud_taurusdb_proxy")

deny contains finding if some finding in addresses.bound("huaweicloud_gaussdb_read_replica")

deny contains finding if some finding in addresses.bound("huaweicloud_taurusdb_htap_starrocks_instance")

deny contains finding if some finding in addresses.bound_by_lookup({
	"huaweicloud_gaussdb_cassandra_instance",
	"huaweicloud_gaussdb_cassandra_instances",
	"huaweicloud_gaussdb_influx_instances",
	"huaweicloud_gaussdb_instance",
	"huaweicloud_gaussdb_instances",
	"huaweicloud_gaussdb_redis_instance",
	"huaweicloud_geminidb_instances",
	"huaweicloud_taurusdb_htap_instances",
	"huaweicloud_taurusdb_instance",
	"huaweicloud_taurusdb_instance_associated_eip",
	"huaweicloud_taurusdb_instances",
	"huaweicloud_taurusdb_proxies",
})
