# METADATA
# title: RDP is not open to the internet
# description: Remote Desktop on a public address is a common way in for ransomware.
# custom:
#   id: sg-rdp-open
#   severity: critical
#   fix: Set `remote_ip_prefix` to your office or VPN range, or go through a bastion with `remote_group_id`.
package rules.sg_rdp_open

import data.huawei.security_groups

deny contains finding if some finding in security_groups.exposures({3389}, {"tcp", "udp"})
