# METADATA
# title: CSS clusters span availability zones
# description: Shards and their replicas fail together when they share a zone.
# custom:
#   id: css-multi-az
#   severity: medium
#   fix: Name two or three zones in `availability_zone`, separated by commas, and have at least as many nodes.
#   references:
#     - Huawei Config policy css-cluster-multiple-az-check
package rules.css_multi_az

import data.gate.tf

deny contains tf.ungraded(cluster, "availability_zone", sprintf("availability_zone names one zone: %q", [zones])) if {
	some cluster in input.resources.huaweicloud_css_cluster
	zones := cluster.values.availability_zone
	_is_one_zone(zones)
}

deny contains tf.ungraded(cluster, ["node_config", i, "availability_zone"], message) if {
	some cluster in input.resources.huaweicloud_css_cluster
	some i, config in cluster.values.node_config
	zones := config.availability_zone
	_is_one_zone(zones)
	message := sprintf("availability_zone names one zone: %q", [zones])
}

_is_one_zone(zones) if count({trim_space(zone) | some zone in split(zones, ",")}) < 2
