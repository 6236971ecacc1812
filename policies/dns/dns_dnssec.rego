# METADATA
# title: Public zones are signed with DNSSEC
# description: Resolvers cannot tell a forged answer for an unsigned zone from a real one.
# custom:
#   id: dns-dnssec
#   severity: low
#   fix: Set `dnssec = "ENABLE"`, which needs a provider newer than 1.72.1, and add the DS record at the registrar.
#   remedy: {set: {dnssec: ENABLE}}
package rules.dns_dnssec

import data.gate.tf

deny contains tf.finding(zone, "dnssec", `dnssec is "DISABLE" or not set`) if {
	some zone in input.resources.huaweicloud_dns_zone
	zone.values.zone_type == "public"
	tf.value(zone, "dnssec", "DISABLE") != "ENABLE"
}
