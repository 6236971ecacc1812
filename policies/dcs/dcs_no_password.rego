# METADATA
# title: DCS instances ask for a password
# description: Without one, anything that can reach the cache may read, change and flush it.
# custom:
#   id: dcs-no-password
#   severity: high
#   fix: Set `password` from a variable that is given at deployment.
#   references:
#     - Huawei Config policy dcs-redis-password-access
package rules.dcs_no_password

import data.gate.tf

deny contains tf.finding(instance, "password", "password is not set, so access is password-free") if {
	some instance in input.resources.huaweicloud_dcs_instance
	not tf.is_set(instance, "password")
}
