# METADATA
# title: Access policies do not make administrators of every cluster
# description: >-
#   A grant on `*` covers each present and future cluster, with all of its secrets. The administrator of a named
#   cluster gets a finding of medium severity.
# custom:
#   id: cce-access-policy-admin
#   severity: high
#   fix: List the clusters by ID, and grant `CCEEditPolicy` or `CCEViewPolicy` on the namespaces that are needed.
package rules.cce_access_policy_admin

import data.gate.tf

deny contains tf.finding(policy, "clusters", message) if {
	some policy in input.resources.huaweicloud_cce_access_policy
	_controls_cluster(policy)
	_has_every_cluster(policy)
	message := sprintf("%s is granted on every cluster", [policy.values.policy_type])
}

deny contains object.union(finding, {"severity": "medium"}) if {
	some policy in input.resources.huaweicloud_cce_access_policy
	policy.values.policy_type == "CCEClusterAdminPolicy"
	not _has_every_cluster(policy)
	finding := tf.finding(policy, "policy_type", "CCEClusterAdminPolicy gives full control of the clusters")
}

_controls_cluster(policy) if policy.values.policy_type in {"CCEAdminPolicy", "CCEClusterAdminPolicy"}

_controls_cluster(policy) if {
	policy.values.policy_type == "CCEEditPolicy"
	"*" in policy.values.access_scope[0].namespaces
}

# A list that refers to clusters holds their IDs.
_has_every_cluster(policy) if {
	not _is_linked(policy, ["clusters"])
	some i, cluster in policy.values.clusters
	not _is_linked(policy, ["clusters", i])
	cluster == "*"
}

# A cluster's ID is no wildcard, but there may be one beside it.
_is_linked(policy, path) if {
	path in policy.unknown
	count(policy.refs.clusters) > 0
	every link in policy.refs.clusters {
		regex.match(`(^|_)(ids?|clusters)$`, link.attribute)
	}
}
