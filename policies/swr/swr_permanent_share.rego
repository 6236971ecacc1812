# METADATA
# title: Image shares expire
# description: A share that never ends is forgotten, and the other account keeps receiving every new image.
# custom:
#   id: swr-permanent-share
#   severity: low
#   fix: Set `deadline` to a date, in the form `"YYYY-MM-DD"`.
package rules.swr_permanent_share

import data.gate.tf

deny contains tf.finding(share, "deadline", `deadline is "forever"`) if {
	some share in input.resources.huaweicloud_swr_repository_sharing
	share.values.deadline == "forever"
}
