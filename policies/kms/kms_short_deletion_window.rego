# METADATA
# title: Deleted keys can be recovered for 30 days
# description: >-
#   Once the wait is over, everything encrypted with the key is lost. A short one may end before a monthly job
#   shows that the key is needed.
# custom:
#   id: kms-short-deletion-window
#   severity: low
#   fix: Set `pending_days` to `"30"` or more.
#   remedy: {set: {pending_days: "30"}}
package rules.kms_short_deletion_window

import data.gate.tf

deny contains tf.graded(key, "pending_days", sprintf("pending_days is %s, under 30", [days]), extent) if {
	some key in input.resources.huaweicloud_kms_key
	days := key.values.pending_days

	# The argument is a string, which need not hold a number.
	regex.match(`^0*[12]?[0-9]$`, days)
	extent := 0 - to_number(regex.replace(days, `^0+(\d)`, "$1"))
}
