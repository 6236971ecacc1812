# METADATA
# title: Config records every type of resource
# description: Changes to the other types leave no history, and compliance rules do not see them.
# custom:
#   id: config-recorder-partial
#   severity: low
#   fix: Set `all_supported = true` in `selector`, and remove `resource_types`.
#   remedy:
#     set: {selector.all_supported: true}
#     remove: [selector.resource_types]
package rules.config_recorder_partial

import data.gate.tf

deny contains tf.finding(recorder, ["selector", i, "all_supported"], "all_supported is false") if {
	some recorder in input.resources.huaweicloud_rms_resource_recorder
	some i, selector in recorder.values.selector
	selector.all_supported == false
}
