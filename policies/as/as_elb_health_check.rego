# METADATA
# title: Load-balanced groups use the load balancer's health check
# description: >-
#   The default check sees only that the server runs, so an instance whose application has died is never
#   replaced.
# custom:
#   id: as-elb-health-check
#   severity: low
#   fix: Set `health_periodic_audit_method = "ELB_AUDIT"`, once the pool has a health check that the instances pass.
#   remedy:
#     set: {health_periodic_audit_method: ELB_AUDIT}
#     risk: Instances that fail the load balancer's health check are replaced.
#   references:
#     - Huawei Config policy as-group-elb-healthcheck-required
package rules.as_elb_health_check

import data.gate.tf

deny contains tf.ungraded(group, "health_periodic_audit_method", message) if {
	some group in input.resources.huaweicloud_as_group
	some argument in ["lbaas_listeners", "lb_listener_id"]
	tf.is_set(group, argument)
	method := group.values.health_periodic_audit_method
	method != "ELB_AUDIT"
	message := sprintf("A load balancer is attached, but health_periodic_audit_method is %q", [method])
}
