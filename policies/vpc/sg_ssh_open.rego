# METADATA
# title: SSH is not open to the internet
# description: >-
#   Port 22 on a public address is found by scanners within minutes, and then tried with stolen and guessed
#   credentials.
# custom:
#   id: sg-ssh-open
#   severity: critical
#   fix: Set `remote_ip_prefix` to your office or VPN range, or go through a bastion with `remote_group_id`.
#   references:
#     - Huawei Config policy vpc-sg-restricted-ssh
package rules.sg_ssh_open

import data.huawei.security_groups

deny contains finding if some finding in security_groups.exposures({22}, {"tcp"})
