# METADATA
# title: Resources have the required tags
# description: Cost reports, ownership and tag-based permissions all miss a resource that lacks its tags.
# custom:
#   id: required-tags
#   severity: low
#   fix: >-
#     Add the key to the resource's `tags`, or to the provider's `default_tags` if your provider version has that
#     argument.
#   references:
#     - Huawei Config policy required-tag-check
#   requires: [required_tags]
#   parameters: [required_tags]
package rules.required_tags

import data.gate.tf

deny contains tf.ungraded(resource, ["tags", key], sprintf("The tag %q is missing", [key])) if {
	some type in _taggable
	some resource in input.resources[type]
	some key in input.context.parameters.required_tags
	not _has(resource, "tags", key)
	not _inherits(resource, type, key)
}

_inherits(resource, type, key) if {
	not type in _without_default_tags
	_has(input.providers.huaweicloud[resource.provider], "default_tags", key)
}

_has(holder, argument, key) if tf.is_set(holder, [argument, key])

# A tag needs no value.
_has(holder, argument, key) if holder.values[argument][key] == ""

_without_default_tags := {"huaweicloud_mrs_cluster", "huaweicloud_obs_bucket_object"}

_taggable := {
	"huaweicloud_apig_instance",
	"huaweicloud_as_group",
	"huaweicloud_bms_instance",
	"huaweicloud_cbr_vault",
	"huaweicloud_cce_autopilot_cluster",
	"huaweicloud_cce_cluster",
	"huaweicloud_cce_node",
	"huaweicloud_cce_node_pool",
	"huaweicloud_cdn_domain",
	"huaweicloud_compute_instance",
	"huaweicloud_csms_secret",
	"huaweicloud_css_cluster",
	"huaweicloud_cts_data_tracker",
	"huaweicloud_cts_tracker",
	"huaweicloud_dcs_instance",
	"huaweicloud_dds_instance",
	"huaweicloud_dms_kafka_instance",
	"huaweicloud_dms_rabbitmq_instance",
	"huaweicloud_dms_rocketmq_instance",
	"huaweicloud_dns_zone",
	"huaweicloud_drs_job",
	"huaweicloud_dws_cluster",
	"huaweicloud_elb_listener",
	"huaweicloud_elb_loadbalancer",
	"huaweicloud_evs_volume",
	"huaweicloud_fgs_function",
	"huaweicloud_gaussdb_cassandra_instance",
	"huaweicloud_gaussdb_influx_instance",
	"huaweicloud_gaussdb_instance",
	"huaweicloud_gaussdb_mongo_instance",
	"huaweicloud_gaussdb_redis_instance",
	"huaweicloud_geminidb_instance",
	"huaweicloud_identity_trust_agency",
	"huaweicloud_ims_obs_data_image",
	"huaweicloud_ims_obs_system_image",
	"huaweicloud_kms_key",
	"huaweicloud_lb_listener",
	"huaweicloud_lb_loadbalancer",
	"huaweicloud_lts_group",
	"huaweicloud_lts_stream",
	"huaweicloud_mapreduce_cluster",
	"huaweicloud_mrs_cluster",
	"huaweicloud_nat_gateway",
	"huaweicloud_networking_secgroup",
	"huaweicloud_obs_bucket",
	"huaweicloud_obs_bucket_object",
	"huaweicloud_ram_resource_share",
	"huaweicloud_rds_instance",
	"huaweicloud_sfs_file_system",
	"huaweicloud_sfs_turbo",
	"huaweicloud_smn_topic",
	"huaweicloud_swr_enterprise_instance",
	"huaweicloud_swr_enterprise_namespace",
	"huaweicloud_taurusdb_instance",
	"huaweicloud_vpc",
	"huaweicloud_vpc_eip",
	"huaweicloud_vpc_network_acl",
	"huaweicloud_vpc_subnet",
	"huaweicloud_vpcep_endpoint",
	"huaweicloud_vpcep_service",
	"huaweicloud_vpn_connection",
	"huaweicloud_vpn_customer_gateway",
	"huaweicloud_vpn_gateway",
}
