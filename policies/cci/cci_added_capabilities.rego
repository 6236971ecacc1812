# METADATA
# title: CCI containers add no administrative capabilities
# description: >-
#   Capabilities such as SYS_ADMIN, SYS_PTRACE and NET_ADMIN let a process mount file systems, read other processes
#   and redirect traffic, which undoes much of its isolation.
# custom:
#   id: cci-added-capabilities
#   severity: high
#   fix: Take the capability out of `capabilities.add`, and add only the narrow one that is needed.
package rules.cci_added_capabilities

import data.gate.tf

deny contains tf.graded(pod, [kind, i, "security_context"], message, _granted(capability)) if {
	some pod in input.resources.huaweicloud_cciv2_pod
	some kind in ["containers", "ephemeral_containers", "init_containers"]
	some i, container in pod.values[kind]
	some capability in container.security_context[0].capabilities[0].add
	_is_dangerous(capability)
	message := sprintf("A container adds the capability %s", [capability])
}

deny contains tf.graded(deployment, path, message, _granted(capability)) if {
	some deployment in input.resources.huaweicloud_cciv2_deployment
	some i, container in deployment.values.template[0].spec[0].containers
	some capability in container.security_context[0].capabilities[0].add
	_is_dangerous(capability)
	message := sprintf("A container adds the capability %s", [capability])
	path := ["template", 0, "spec", 0, "containers", i, "security_context"]
}

_is_dangerous(capability) if regex.match(`(?i)^(CAP_)?(ALL|NET_ADMIN|SYS_(ADMIN|MODULE|PTRACE|RAWIO))$`, capability)

_granted(capability) := replace(trim_prefix(upper(capability), "CAP_"), "ALL", "*")
