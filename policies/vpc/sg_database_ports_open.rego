# METADATA
# title: Database ports are not open to the internet
# description: An exposed database is one weak password or unpatched flaw away from being copied.
# custom:
#   id: sg-database-ports-open
#   severity: critical
#   fix: Admit only the clients' security group with `remote_group_id`, or their range with `remote_ip_prefix`.
#   parameters: [database_ports]
package rules.sg_database_ports_open

import data.huawei.security_groups

deny contains finding if some finding in security_groups.exposures(input.context.parameters.database_ports, {"tcp"})

# SQL Server's browser and Memcached also answer on UDP. A rule for every protocol is reported above.
deny contains finding if {
	on_udp := [port | some port in input.context.parameters.database_ports; port in {1434, 11211}]
	some finding in security_groups.exposures(on_udp, {"udp"})
	not security_groups.is_for_every_protocol(finding.resource)
}
