# METADATA
# title: What the CSS rules share
package huawei.css

import data.gate.cidr

# Whether a public_access or kibana_public_access block admits every address.
admits_anyone(access) if access.whitelist_enabled == false

admits_anyone(access) if cidr.is_open(access.whitelist)
