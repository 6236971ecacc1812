# METADATA
# title: What the CSS rules share
package huawei.css

import data.gate.cidr
import data.gate.tf

# Whether a public_access or kibana_public_access block admits every address.
admits_anyone(access) if access.whitelist_enabled == false

admits_anyone(access) if cidr.is_open(access.whitelist)

# The provider switches the list on only if it has entries, whatever whitelist_enabled says.
admits_anyone(access) if not _has_list(access)

_has_list(access) if tf.any_id(access.whitelist) != ""
