# METADATA
# title: CCI namespaces use RBAC
# description: Without RBAC, access cannot be limited to this namespace or to some of its resources.
# custom:
#   id: cci-namespace-rbac
#   severity: medium
#   fix: Set `rbac_enabled = true`. Changing it replaces an existing namespace.
#   remedy:
#     set: {rbac_enabled: true}
#     risk: Users without a role in the namespace lose access to it.
package rules.cci_namespace_rbac

import data.gate.tf

deny contains tf.finding(namespace, "rbac_enabled", "rbac_enabled is false or not set") if {
	some namespace in input.resources.huaweicloud_cci_namespace
	not namespace.values.rbac_enabled
}
