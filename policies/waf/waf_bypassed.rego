# METADATA
# title: No WAF rule exempts the whole internet
# description: >-
#   WAF does not inspect requests from an address on its allow-list. A rule that ignores every check gets a finding
#   of medium severity, since its conditions may be narrow.
# custom:
#   id: waf-bypassed
#   severity: high
#   fix: Allow only the addresses of your own scanners and partners, and ignore single rules by their IDs.
package rules.waf_bypassed

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(rule, "ip_address", sprintf("The allow-list holds %s", [rule.values.ip_address])) if {
	some rule in input.resources.huaweicloud_waf_rule_blacklist
	rule.values.status == 1
	rule.values.action == 1
	cidr.is_open(rule.values.ip_address)
}

deny contains tf.finding(group, "ip_addresses", sprintf("An allow-list names this group, which holds %s", [range])) if {
	some group in input.resources.huaweicloud_waf_address_group
	some rule in tf.referrers(group, "huaweicloud_waf_rule_blacklist", "address_group_id")
	rule.values.status == 1
	rule.values.action == 1
	some range in group.values.ip_addresses
	cidr.is_open(range)
}

deny contains tf.finding(rule, ["conditions", 0], "Every check is ignored for every path") if {
	some rule in _ignoring_all
	_matches_every_path(rule)
}

deny contains object.union(finding, {"severity": "medium"}) if {
	some rule in _ignoring_all
	not _matches_every_path(rule)
	finding := tf.finding(rule, "ignore_waf_protection", "Every check is ignored for the requests that match")
}

_ignoring_all contains rule if {
	some rule in input.resources.huaweicloud_waf_rule_global_protection_whitelist
	rule.values.status == 1
	rule.values.ignore_waf_protection in {"all", "bypass"}
}

_matches_every_path(rule) if {
	every condition in rule.values.conditions {
		condition.field == "url"
		condition.logic in {"contain", "prefix"}
		condition.content == "/"
	}
}
