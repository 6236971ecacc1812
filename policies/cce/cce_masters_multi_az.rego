# METADATA
# title: CCE masters span availability zones
# description: Three masters in one zone fail together.
# custom:
#   id: cce-masters-multi-az
#   severity: low
#   fix: >-
#     Set `multi_az = true`, or give the `masters` blocks different zones. Changing either replaces an existing
#     cluster.
#   remedy:
#     set: {multi_az: true}
#     remove: [masters]
package rules.cce_masters_multi_az

import data.gate.tf

deny contains tf.ungraded(cluster, [], "multi_az is false or not set, and no masters blocks name different zones") if {
	some cluster in input.resources.huaweicloud_cce_cluster
	startswith(cluster.values.flavor_id, "cce.s2.")
	not cluster.values.multi_az
	count({master.availability_zone | some master in cluster.values.masters}) < 2
}
