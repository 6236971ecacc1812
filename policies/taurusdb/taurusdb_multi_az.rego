# METADATA
# title: TaurusDB instances span availability zones
# description: When all nodes share a zone, there is none to fail over to while that zone is down.
# custom:
#   id: taurusdb-multi-az
#   severity: medium
#   fix: >-
#     Set `availability_zone_mode = "multi"` and `master_availability_zone`. Changing the mode replaces an
#     existing instance.
package rules.taurusdb_multi_az

import data.gate.tf

deny contains tf.finding(instance, "availability_zone_mode", message) if {
	some instance in input.resources.huaweicloud_taurusdb_instance
	instance.values.availability_zone_mode == "single"
	message := `availability_zone_mode is "single", which is the default`
}
