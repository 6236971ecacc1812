package rules.provider_region_not_allowed_test

import data.rules.provider_region_not_allowed as rule

stack(region, configurations) := {
	"context": {"region": region, "parameters": {"allowed_regions": ["cn-north-4"]}},
	"providers": configurations,
	"resources": {"huaweicloud_vpc": {"huaweicloud_vpc.main": {"address": "huaweicloud_vpc.main", "values": {}}}},
}

test_without_a_provider_block_the_region_of_the_stack_decides if {
	count(rule.deny) == 0 with input as stack("cn-north-4", {})
	count(rule.deny) == 1 with input as stack("cn-east-3", {})
	count(rule.deny) == 1 with input as stack(null, {})
}

test_the_default_provider_does_not_vouch_for_another if {
	configurations := {"huaweicloud": {
		"provider.huaweicloud": {"address": "provider.huaweicloud", "values": {"region": "cn-north-4"}},
		"provider.huaweicloud.other": {"address": "provider.huaweicloud.other", "values": {}},
	}}
	findings := rule.deny with input as stack("cn-north-4", configurations)
	[finding.resource | some finding in findings] == ["provider.huaweicloud.other"]
}
