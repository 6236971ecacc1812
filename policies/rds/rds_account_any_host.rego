# METADATA
# title: MySQL accounts are tied to known hosts
# description: A leaked password for such an account works from every address that can reach the database.
# custom:
#   id: rds-account-any-host
#   severity: medium
#   fix: List the clients' addresses in `hosts`, such as `"10.0.1.%"`.
package rules.rds_account_any_host

import data.gate.tf

deny contains tf.ungraded(account, "hosts", `hosts holds "%", which is every address`) if {
	some account in input.resources.huaweicloud_rds_mysql_account
	"%" in account.values.hosts
}
