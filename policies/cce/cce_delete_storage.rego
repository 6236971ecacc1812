# METADATA
# title: Storage outlives its CCE cluster
# description: Destroying or replacing the cluster then deletes the data in its volumes too.
# custom:
#   id: cce-delete-storage
#   severity: low
#   fix: Remove the argument, or set it to `"false"`.
#   remedy: {set: {.: "false"}}
package rules.cce_delete_storage

import data.gate.tf

deny contains tf.ungraded(cluster, argument, sprintf("%s is %q", [argument, value])) if {
	some cluster in input.resources.huaweicloud_cce_cluster
	some argument in ["delete_all", "delete_efs", "delete_evs", "delete_obs", "delete_sfs"]
	value := cluster.values[argument]
	value in {"true", "try"}
}
