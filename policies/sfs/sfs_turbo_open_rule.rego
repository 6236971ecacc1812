# METADATA
# title: File systems admit only known clients
# description: >-
#   NFS trusts the client's address, so every host that can reach the share can change and delete its files.
#   Read-only access for everyone, or an open rule of the older SFS, gets a finding of medium severity.
# custom:
#   id: sfs-turbo-open-rule
#   severity: high
#   fix: Narrow `ip_cidr`, or the range in `access_to`, to that of the clients.
package rules.sfs_turbo_open_rule

import data.gate.cidr
import data.gate.tf

deny contains tf.finding(permission, "ip_cidr", sprintf("%q may read and write", [permission.values.ip_cidr])) if {
	some permission in input.resources.huaweicloud_sfs_turbo_perm_rule
	permission.values.rw_type == "rw"
	_is_everyone(permission.values.ip_cidr)
}

# A rule for addresses reads VPC#RANGE#PRIORITY#SQUASH. It admits no more than its one VPC.
deny contains object.union(finding, {"severity": "medium"}) if {
	some share in tf.resources({"huaweicloud_sfs_access_rule", "huaweicloud_sfs_file_system"})
	tf.value(share, "access_level", "rw") == "rw"
	range := split(tf.any_id(share.values.access_to), "#")[1]
	cidr.is_open(range)
	finding := tf.finding(share, "access_to", sprintf("%q may read and write", [range]))
}

deny contains object.union(finding, {"severity": "medium"}) if {
	some permission in input.resources.huaweicloud_sfs_turbo_perm_rule
	permission.values.rw_type == "ro"
	_is_everyone(permission.values.ip_cidr)
	finding := tf.finding(permission, "rw_type", sprintf("%q may read", [permission.values.ip_cidr]))
}

_is_everyone("*")

_is_everyone(clients) if cidr.is_open(clients)
