# METADATA
# title: Notebooks do not accept SSH from the internet
# description: >-
#   A key pair switches remote SSH on, and without a list of addresses anyone may connect. A notebook holds data and
#   the credentials of its agency.
# custom:
#   id: modelarts-notebook-ssh-open
#   severity: high
#   fix: List the addresses of its users in `allowed_access_ips`, or remove `key_pair`.
package rules.modelarts_notebook_ssh_open

import data.gate.cidr
import data.gate.tf

deny contains tf.graded(notebook, "allowed_access_ips", "key_pair is set, and allowed_access_ips is not", "*") if {
	some notebook in input.resources.huaweicloud_modelarts_notebook
	tf.is_set(notebook, "key_pair")
	not tf.is_set(notebook, "allowed_access_ips")
}

deny contains tf.graded(notebook, "allowed_access_ips", sprintf("SSH is open to %s", [range]), range) if {
	some notebook in input.resources.huaweicloud_modelarts_notebook
	some range in notebook.values.allowed_access_ips
	cidr.is_open(range)
}
