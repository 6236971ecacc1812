# METADATA
# title: Servers are logged in to with a key pair
# description: A password can be guessed, and tends to be shared between servers and people.
# custom:
#   id: ecs-key-pair-login
#   severity: medium
#   fix: Name a key pair, as with `key_pair`, and remove the password.
package rules.ecs_key_pair_login

import data.gate.tf

deny contains tf.finding(server, "key_pair", "key_pair is not set") if {
	some server in input.resources.huaweicloud_compute_instance
	not tf.is_set(server, "key_pair")
}

deny contains tf.finding(server, "password", "The server is logged in to with a password") if {
	some server in input.resources.huaweicloud_ecs_instance_v1
	tf.is_set(server, "password")
}

deny contains tf.finding(server, "admin_pass", "The server is logged in to with a password") if {
	some server in tf.resources({"huaweicloud_iec_server", "huaweicloud_modelarts_devserver"})
	tf.is_set(server, "admin_pass")
}
