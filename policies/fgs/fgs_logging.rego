# METADATA
# title: Functions do not switch logging off
# description: Without logs, neither a failure nor an abuse of the function can be traced.
# custom:
#   id: fgs-logging
#   severity: low
#   fix: Set `enable_lts_log = true`, or leave it to the service.
#   remedy: {set: {enable_lts_log: true}}
#   references:
#     - Huawei Config policy function-graph-logging-enabled
package rules.fgs_logging

import data.gate.tf

deny contains tf.finding(function, "enable_lts_log", "enable_lts_log is false") if {
	some function in input.resources.huaweicloud_fgs_function
	function.values.enable_lts_log == false
}
