# METADATA
# title: PostgreSQL admits only known clients, with strong authentication
# description: >-
#   An entry for every address, for connections without SSL or with MD5 hashes makes passwords easier to steal
#   and to use.
# custom:
#   id: rds-pg-hba-weak
#   severity: medium
#   fix: Give each entry a narrow `address`, `type = "hostssl"` and `method = "scram-sha-256"`.
package rules.rds_pg_hba_weak

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(hba, ["host_based_authentications", i, field], message) if {
	some hba in input.resources.huaweicloud_rds_pg_hba
	some i, entry in hba.values.host_based_authentications
	entry.method != "reject"
	some field, weak in {"type": "hostnossl", "method": "md5"}
	entry[field] == weak
	message := sprintf("An entry's %s is %q", [field, entry[field]])
}

deny contains object.union(finding, {"severity": "high"}) if {
	some hba in input.resources.huaweicloud_rds_pg_hba
	some i, entry in hba.values.host_based_authentications
	entry.method != "reject"
	cidr.is_open(entry.address)
	message := sprintf("An entry admits %s", [entry.address])
	finding := tf.finding(hba, ["host_based_authentications", i, "address"], message)
}

deny contains object.union(finding, {"severity": "high"}) if {
	some hba in input.resources.huaweicloud_rds_pg_hba
	some i, entry in hba.values.host_based_authentications
	entry.method != "reject"
	_mask_opens(entry)
	finding := tf.finding(hba, ["host_based_authentications", i, "mask"], sprintf("An entry's mask is %q", [entry.mask]))
}

_mask_opens(entry) if entry.mask in {"0.0.0.0", "::"}

_mask_opens(entry) if cidr.is_open(concat("/", [entry.address, _prefixes[entry.mask]]))

_prefixes := {
	"128.0.0.0": "1", "192.0.0.0": "2", "224.0.0.0": "3", "240.0.0.0": "4",
	"248.0.0.0": "5", "252.0.0.0": "6", "254.0.0.0": "7", "255.0.0.0": "8",
}
