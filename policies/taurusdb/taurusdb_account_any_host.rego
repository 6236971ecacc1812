# METADATA
# title: TaurusDB accounts name the hosts that may use them
# description: An account for `%`, which is the default, works from every address that can reach the instance.
# custom:
#   id: taurusdb-account-any-host
#   severity: medium
#   fix: Set `host` to the range of its clients, such as `"10.0.1.%"`.
package rules.taurusdb_account_any_host

import data.gate.tf

deny contains tf.ungraded(account, "host", `host is "%" or not set, which is every address`) if {
	some account in input.resources.huaweicloud_taurusdb_account
	tf.value(account, "host", "") in {"", "%"}
}
