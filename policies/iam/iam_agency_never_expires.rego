# METADATA
# title: Agencies for other accounts expire
# description: >-
#   Access given to a contractor or partner outlives the work unless it ends by itself. Agencies for cloud
#   services are exempt.
# custom:
#   id: iam-agency-never-expires
#   severity: low
#   fix: Set `duration` to a number of days, such as `"90"`, and renew it while it is needed.
package rules.iam_agency_never_expires

import data.gate.tf
import data.huawei.iam

deny contains tf.graded(agency, "duration", message, {"account": account, "covers": iam.agency_roles}) if {
	some agency in input.resources.huaweicloud_identity_agency
	upper(agency.values.duration) == "FOREVER"
	account := agency.values.delegated_domain_name
	account != ""
	not startswith(account, "op_svc_")
	message := sprintf(`duration is "FOREVER" for the account %q`, [account])
}
