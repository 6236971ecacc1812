# METADATA
# title: Scaled instances are logged in to with a key pair
# description: Every instance otherwise shares one password, which can be guessed.
# custom:
#   id: as-key-pair-login
#   severity: medium
#   fix: Set `key_name` in `instance_config`, and remove `admin_pass`.
package rules.as_key_pair_login

import data.gate.tf

deny contains tf.finding(configuration, path, "key_name is not set") if {
	some configuration in input.resources.huaweicloud_as_configuration
	some i, _ in configuration.values.instance_config
	path := ["instance_config", i, "key_name"]
	not tf.is_set(configuration, path)
}
