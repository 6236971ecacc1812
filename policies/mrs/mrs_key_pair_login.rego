# METADATA
# title: MRS nodes are logged in to with a key pair
# description: One root password, which can be guessed or leaked, opens every node of the cluster.
# custom:
#   id: mrs-key-pair-login
#   severity: medium
#   fix: >-
#     Set `node_key_pair` in place of `node_admin_pass` (`node_public_cert_name` on `huaweicloud_mrs_cluster`).
#     Changing it replaces an existing cluster.
package rules.mrs_key_pair_login

import data.gate.tf

deny contains tf.finding(cluster, "node_admin_pass", "The nodes are logged in to with a password") if {
	some cluster in input.resources.huaweicloud_mapreduce_cluster
	tf.is_set(cluster, "node_admin_pass")
}

deny contains tf.finding(cluster, "node_password", "The nodes are logged in to with a password") if {
	some cluster in input.resources.huaweicloud_mrs_cluster
	tf.is_set(cluster, "node_password")
}
