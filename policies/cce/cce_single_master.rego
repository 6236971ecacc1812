# METADATA
# title: CCE clusters have several masters
# description: While the only master is down, nothing can be scheduled, scaled or repaired.
# custom:
#   id: cce-single-master
#   severity: medium
#   fix: Choose a `cce.s2.` flavor when creating the cluster.
package rules.cce_single_master

import data.gate.tf

deny contains tf.ungraded(cluster, "flavor_id", message) if {
	some cluster in input.resources.huaweicloud_cce_cluster
	startswith(cluster.values.flavor_id, "cce.s1.")
	message := sprintf("The flavor %q has one master", [cluster.values.flavor_id])
}
