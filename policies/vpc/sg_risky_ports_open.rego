# METADATA
# title: Risky ports are not open to the internet
# description: >-
#   FTP, Telnet, SMB, Docker, etcd, VNC and the kubelet either send passwords in clear or give control of the
#   host.
# custom:
#   id: sg-risky-ports-open
#   severity: high
#   fix: Admit only the clients' security group with `remote_group_id`, or their range with `remote_ip_prefix`.
#   parameters: [risky_ports]
package rules.sg_risky_ports_open

import data.huawei.security_groups

deny contains finding if some finding in security_groups.exposures(input.context.parameters.risky_ports, {"tcp", "udp"})
