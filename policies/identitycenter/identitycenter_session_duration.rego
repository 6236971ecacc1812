# METADATA
# title: Permission sets give sessions of eight hours at most
# description: A stolen session works until it ends, and a longer one outlasts the working day of its owner.
# custom:
#   id: identitycenter-session-duration
#   severity: medium
#   fix: Set `session_duration` to `"PT8H"` or less, and to `"PT1H"` for administrators.
#   remedy: {set: {session_duration: PT8H}}
package rules.identitycenter_session_duration

import data.gate.tf

deny contains tf.graded(permissions, "session_duration", sprintf("session_duration is %q", [duration]), minutes) if {
	some permissions in input.resources.huaweicloud_identitycenter_permission_set
	duration := permissions.values.session_duration
	minutes := sum([(to_number(amount) * _minutes[unit]) |
		some [_, amount, unit] in regex.find_all_string_submatch_n(`([1-9]\d*)([DHM])`, duration, -1)
	])
	minutes > 480
}

_minutes := {"D": 1440, "H": 60, "M": 1}
