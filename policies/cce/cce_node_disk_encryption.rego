# METADATA
# title: CCE node disks are encrypted
# description: Images, logs and the pods' scratch data lie on the node's disks in clear.
# custom:
#   id: cce-node-disk-encryption
#   severity: medium
#   fix: Set `kms_key_id` in `root_volume` and in each `data_volumes` block. Existing nodes have to be replaced.
package rules.cce_node_disk_encryption

import data.gate.tf

deny contains tf.graded(node, [kind, i, "kms_key_id"], sprintf("%s has no kms_key_id", [kind]), _any_size) if {
	some node in tf.resources({"huaweicloud_cce_node", "huaweicloud_cce_node_pool"})
	some kind in ["root_volume", "data_volumes"]
	some i, _ in node.values[kind]
	not tf.is_set(node, [kind, i, "kms_key_id"])
}

_any_size := {"covers": ["size"]}
