# METADATA
# title: GaussDB admits only known clients, with strong authentication
# description: >-
#   An entry for every address, for connections without SSL or with MD5 hashes makes passwords easier to steal
#   and to use.
# custom:
#   id: gaussdb-client-auth-weak
#   severity: medium
#   fix: Use a narrow `address`, `type = "hostssl"`, and `"sha256"`, `"sm3"` or `"cert"` as the `method`.
package rules.gaussdb_client_auth_weak

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(entry, field, sprintf("%s is %q", [field, weak])) if {
	some entry in input.resources.huaweicloud_gaussdb_client_auth_config
	entry.values.method != "reject"
	some field, weak in {"type": "hostnossl", "method": "md5"}
	entry.values[field] == weak
}

deny contains object.union(finding, {"severity": "high"}) if {
	some entry in input.resources.huaweicloud_gaussdb_client_auth_config
	entry.values.method != "reject"
	cidr.is_open(entry.values.address)
	finding := tf.finding(entry, "address", sprintf("The entry admits %s", [entry.values.address]))
}
