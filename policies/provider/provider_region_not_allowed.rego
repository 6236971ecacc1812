# METADATA
# title: Only allowed regions are used
# description: >-
#   Data in another region may break residency rules, and escapes the monitoring that is set up region by
#   region.
# custom:
#   id: provider-region-not-allowed
#   severity: medium
#   fix: Set `region` to one of `allowed_regions`, in the provider and in any resource that overrides it.
#   requires: [allowed_regions]
#   parameters: [allowed_regions]
package rules.provider_region_not_allowed

import data.gate.tf

deny contains tf.finding(provider, "region", _outside(provider.values.region)) if {
	some provider in input.providers.huaweicloud
	_is_forbidden(provider.values.region)
}

deny contains tf.finding(resource, "region", _outside(resource.values.region)) if {
	some type, resources in input.resources
	startswith(type, "huaweicloud_")
	some resource in resources
	resource.origins.region # an inherited one is reported on its provider
	_is_forbidden(resource.values.region)
}

# The environment then chooses the region, and only the region that the gate was given can vouch for it.
deny contains tf.finding(provider, "region", _left_open) if {
	not _stack_region in input.context.parameters.allowed_regions
	some provider in input.providers.huaweicloud
	not tf.is_set(provider, "region")
}

# A stack with no provider block gets its region from the environment too.
deny contains _left_open if {
	not _stack_region in input.context.parameters.allowed_regions
	not input.providers.huaweicloud
	some type, resources in input.resources
	startswith(type, "huaweicloud_")
	some resource in resources
	not tf.is_set(resource, "region")
}

default _stack_region := null

# A region that came from the default provider's block says nothing of the environment.
_stack_region := input.context.region if not _default_provider_has_region

_default_provider_has_region if tf.is_set(input.providers.huaweicloud["provider.huaweicloud"], "region")

default _left_open := "region is not set, so the environment can choose any"

_left_open := sprintf("region is not set, and the stack's region %q is not allowed", [_stack_region]) if {
	is_string(_stack_region)
}

_is_forbidden(region) if {
	region != ""
	not region in input.context.parameters.allowed_regions
}

_outside(region) := sprintf("The region %q is not among allowed_regions", [region])
