# METADATA
# title: CCE clusters are recent enough
# description: A Kubernetes version past its end of maintenance gets no more security fixes.
# custom:
#   id: cce-old-version
#   severity: medium
#   fix: >-
#     Use the version that `min_cce_version` names, or a later one. Upgrade an existing cluster with
#     `huaweicloud_cce_cluster_upgrade` first, since changing `cluster_version` does not upgrade it.
#   references:
#     - Huawei Config policy cce-cluster-end-of-maintenance-version
#   requires: [min_cce_version]
#   parameters: [min_cce_version]
package rules.cce_old_version

import data.gate.tf

deny contains tf.graded(cluster, "cluster_version", message, extent) if {
	minimum := input.context.parameters.min_cce_version
	some cluster in input.resources.huaweicloud_cce_cluster
	version := cluster.values.cluster_version
	count(_release(version)) == 2
	_release(version) < _release(minimum)
	message := sprintf("cluster_version is %q, but must be %s or later", [version, minimum])
	extent := 0 - ((_release(version)[0] * 1000) + _release(version)[1])
}

# The major and minor numbers of "v1.28" or "v1.28.3-r0".
_release(version) := [to_number(part) | some part in regex.find_n(`[1-9]\d*|0`, version, 2)]
