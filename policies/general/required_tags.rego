# METADATA
# title: Resources have the required tags
# description: Cost reports, ownership and tag-based permissions all miss a resource that lacks its tags.
# custom:
#   id: required-tags
#   severity: low
#   fix: >-
#     Add the key to the resource's `tags`, or to the provider's `default_tags` if your provider version has that
#     argument.
#   references:
#     - Huawei Config policy required-tag-check
#   requires: [required_tags]
#   parameters: [required_tags]
package rules.required_tags

import data.gate.tf
import data.huawei.provider_lists

deny contains tf.ungraded(resource, ["tags", key], sprintf("The tag %q is missing", [key])) if {
	some type in provider_lists.taggable
	some resource in input.resources[type]
	some key in input.context.parameters.required_tags
	not _has(resource, "tags", key)
	not _inherits(resource, type, key)
}

_inherits(resource, type, key) if {
	not type in _without_default_tags
	_has(input.providers.huaweicloud[resource.provider], "default_tags", key)
}

_has(holder, argument, key) if tf.is_set(holder, [argument, key])

# A tag needs no value.
_has(holder, argument, key) if holder.values[argument][key] == ""

# The schema does not show which types ignore the provider's default_tags; its source does.
_without_default_tags := {
	"huaweicloud_cce_cluster_pod_identity_association",
	"huaweicloud_ccm_certificate",
	"huaweicloud_cse_microservice_engine",
	"huaweicloud_modelarts_notebook",
	"huaweicloud_mrs_cluster",
	"huaweicloud_obs_bucket_object",
	"huaweicloud_rms_resource_aggregation_authorization",
	"huaweicloud_rms_resource_aggregator",
}
