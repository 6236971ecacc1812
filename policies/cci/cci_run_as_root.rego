# METADATA
# title: CCI containers do not run as root
# description: >-
#   A process that is broken into as root can change everything in its container, and is closer to escaping it.
# custom:
#   id: cci-run-as-root
#   severity: medium
#   fix: >-
#     Set `run_as_non_root = true`, or a `run_as_user` other than 0, in the container's `security_context`. The
#     image must work as that user.
#   remedy:
#     - at: [containers.security_context]
#       set: {containers.security_context.run_as_non_root: true}
#       risk: A container whose image runs as root no longer starts.
#     - at: [init_containers.security_context]
#       set: {init_containers.security_context.run_as_non_root: true}
#       risk: A container whose image runs as root no longer starts.
#     - at: [template.spec.containers.security_context]
#       set: {template.spec.containers.security_context.run_as_non_root: true}
#       risk: A container whose image runs as root no longer starts.
package rules.cci_run_as_root

import data.gate.tf

deny contains tf.ungraded(pod, [kind, i, "security_context"], message) if {
	some pod in input.resources.huaweicloud_cciv2_pod
	some kind in ["containers", "init_containers"]
	some i, container in pod.values[kind]
	not _refuses_root(container)
	not _inherits_refusal(container, pod)
	message := sprintf("The container %q may run as root", [container.name])
}

deny contains tf.ungraded(deployment, ["template", 0, "spec", 0, "containers", i, "security_context"], message) if {
	some deployment in input.resources.huaweicloud_cciv2_deployment
	some i, container in deployment.values.template[0].spec[0].containers
	not _refuses_root(container)
	message := sprintf("The container %q may run as root", [container.name])
}

_refuses_root(holder) if holder.security_context[0].run_as_non_root == true

_refuses_root(holder) if holder.security_context[0].run_as_user > 0

# A container's own setting overrides the pod's.
_inherits_refusal(container, pod) if {
	pod.values.security_context[0].run_as_non_root == true
	object.get(container, ["security_context", 0, "run_as_non_root"], true) == true
}

_inherits_refusal(container, pod) if {
	pod.values.security_context[0].run_as_user > 0
	object.get(container, ["security_context", 0, "run_as_user"], null) != 0
}
