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
	rule.values.status != 0
	rule.values.action == 1
	cidr.is_open(rule.values.ip_address)
}

deny contains tf.finding(group, "ip_addresses", sprintf("An allow-list names this group, which holds %s", [range])) if {
	some group in input.resources.huaweicloud_waf_address_group
	some rule in tf.referrers(group, "huaweicloud_waf_rule_blacklist", "address_group_id")
	rule.values.status != 0
	rule.values.action == 1
	some range in group.values.ip_addresses
	cidr.is_open(range)
}

deny contains tf.finding(rule, "addr", sprintf("The allow-list holds %s", [rule.values.addr])) if {
	some rule in _allowing_in_batch
	cidr.is_open(rule.values.addr)
}

deny contains tf.finding(rule, "ip_group_id", sprintf("The allow-list's group holds %s", [range])) if {
	some rule in _allowing_in_batch
	some link in rule.refs.ip_group_id
	some range in input.resources.huaweicloud_waf_address_group[link.address].values.ip_addresses
	cidr.is_open(range)
}

deny contains tf.finding(rule, ["conditions", 0], "Every check is ignored for every path") if {
	some rule in _ignoring_all
	_matches_every_path(rule)
}

deny contains tf.finding(rule, "ignore_waf_protection", "Every check is ignored for the whole internet") if {
	some rule in _ignoring_all
	not _matches_every_path(rule)
	_matches_everyone(rule)
}

deny contains _for_some_requests(rule, "ignore_waf_protection") if {
	some rule in _ignoring_all
	not _matches_everyone(rule)
}

deny contains tf.finding(rule, ["conditions", 0], "Every check is ignored for the whole internet") if {
	some rule in _ignoring_all_in_batch
	_batch_matches_everyone(rule)
}

deny contains _for_some_requests(rule, "rule") if {
	some rule in _ignoring_all_in_batch
	not _batch_matches_everyone(rule)
}

_for_some_requests(rule, argument) := object.union(finding, {"severity": "medium"}) if {
	finding := tf.finding(rule, argument, "Every check is ignored for the requests that match")
}

_allowing_in_batch contains rule if {
	some rule in tf.resources({
		"huaweicloud_waf_batch_create_whiteblackip_rules",
		"huaweicloud_waf_batch_update_whiteblackip_rules",
	})
	rule.values.white == 1
}

_ignoring_all contains rule if {
	some rule in input.resources.huaweicloud_waf_rule_global_protection_whitelist
	rule.values.status != 0
	_names_every_check(rule.values.ignore_waf_protection)
}

_ignoring_all_in_batch contains rule if {
	some rule in input.resources.huaweicloud_waf_batch_create_ignore_rules
	_names_every_check(rule.values.rule)
}

_names_every_check(list) if regex.match(`(^|;) *(all|bypass) *(;|$)`, list)

_matches_every_path(rule) if {
	every condition in rule.values.conditions {
		condition.field == "url"
		_is_wide(condition.field, condition.logic, condition.content)
	}
}

_matches_everyone(rule) if {
	every condition in rule.values.conditions {
		_is_wide(condition.field, condition.logic, condition.content)
	}
}

_batch_matches_everyone(rule) if {
	every condition in rule.values.conditions {
		_is_wide(condition.category, condition.logic_operation, condition.contents[0])
	}
}

_is_wide("url", logic, "/") if logic in {"contain", "prefix"}

_is_wide("ip", "equal", range) if cidr.is_open(range)
