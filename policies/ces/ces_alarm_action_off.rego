# METADATA
# title: Alarms and their actions are enabled
# description: The alarm looks like monitoring in the template, but tells nobody when it should.
# custom:
#   id: ces-alarm-action-off
#   severity: low
#   fix: Remove `alarm_enabled` and `alarm_action_enabled`, or set them to true.
#   remedy: {set: {.: true}}
#   references:
#     - Huawei Config policy alarm-action-enabled-check
package rules.ces_alarm_action_off

import data.gate.tf

deny contains tf.finding(alarm, switch, sprintf("%s is false", [switch])) if {
	some alarm in input.resources.huaweicloud_ces_alarmrule
	some switch in ["alarm_enabled", "alarm_action_enabled"]
	alarm.values[switch] == false
}
