# METADATA
# title: CCE nodes are logged in to with a key pair
# description: A root password can be guessed, and whoever has it controls every pod on the node.
# custom:
#   id: cce-node-password-login
#   severity: medium
#   fix: Set `key_pair` in place of `password`.
package rules.cce_node_password_login

import data.gate.tf

deny contains tf.finding(node, "password", "Nodes are logged in to with a password") if {
	some node in tf.resources({"huaweicloud_cce_node", "huaweicloud_cce_node_attach", "huaweicloud_cce_node_pool"})
	tf.is_set(node, "password")
}
