# METADATA
# title: DDS instances use SSL
# description: With SSL switched off, queries and documents cross the network in clear.
# custom:
#   id: dds-ssl
#   severity: high
#   fix: Remove `ssl`, or set it to true, and have clients connect with SSL.
#   remedy:
#     set: {ssl: true}
#     risk: The instance may restart, and clients that connect without SSL may be refused.
#   references:
#     - Huawei Config policy dds-instance-enable-ssl
#     - Baseline item C.CS.FOUNDATION.G_6_2.R_1
package rules.dds_ssl

import data.gate.tf

deny contains tf.finding(instance, "ssl", "ssl is false") if {
	some instance in input.resources.huaweicloud_dds_instance
	instance.values.ssl == false
}
