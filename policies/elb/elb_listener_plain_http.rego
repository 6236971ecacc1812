# METADATA
# title: HTTP listeners only redirect to HTTPS
# description: Passwords, cookies and content that pass through an HTTP listener can be read and changed on the way.
# custom:
#   id: elb-listener-plain-http
#   severity: high
#   fix: >-
#     Use `HTTPS` (`TERMINATED_HTTPS` on a shared load balancer), or add an L7 policy whose action is
#     `REDIRECT_TO_LISTENER`.
#   references:
#     - Huawei Config policy elb-tls-https-listeners-only
#     - Huawei Config policy elb-http-to-https-redirection-check
package rules.elb_listener_plain_http

import data.gate.tf

deny contains tf.ungraded(listener, "protocol", `protocol is "HTTP", and no policy redirects to HTTPS`) if {
	some listener in tf.resources({"huaweicloud_elb_listener", "huaweicloud_lb_listener"})
	upper(listener.values.protocol) == "HTTP"
	not _is_redirected(listener)
}

deny contains tf.finding(policy, "action", "The policy forwards plain HTTP ahead of the redirect to HTTPS") if {
	some policy in input.resources.huaweicloud_elb_l7policy
	policy.values.action == "REDIRECT_TO_POOL"
	some link in policy.refs.listener_id
	listener := input.resources.huaweicloud_elb_listener[link.address]
	upper(listener.values.protocol) == "HTTP"
	some redirect in tf.referrers(listener, "huaweicloud_elb_l7policy", "listener_id")
	_may_precede(tf.value(policy, "priority", 0), redirect)
}

# A smaller priority goes first, and 0 stands for none. A policy without one is put behind those that exist
# when it is created, or else the more exact path goes first.
_may_precede(_, redirect) if {
	redirect.values.action == "REDIRECT_TO_URL"
	tf.value(redirect, "priority", 0) == 0
}

_may_precede(priority, redirect) if {
	redirect.values.action == "REDIRECT_TO_URL"
	priority <= redirect.values.priority
}

# This action goes first unless it is given a later place.
_may_precede(priority, redirect) if {
	redirect.values.action == "REDIRECT_TO_LISTENER"
	redirect.values.priority > 1
	priority < redirect.values.priority
}

_is_redirected(listener) if {
	some policy in tf.referrers(listener, {"huaweicloud_elb_l7policy", "huaweicloud_lb_l7policy"}, "listener_id")
	policy.values.action == "REDIRECT_TO_LISTENER"
	not _is_limited(policy)
}

_is_redirected(listener) if {
	some policy in tf.referrers(listener, "huaweicloud_elb_l7policy", "listener_id")
	policy.values.action == "REDIRECT_TO_URL"
	some target in policy.values.redirect_url_config
	upper(target.protocol) == "HTTPS"
	not _is_limited(policy)
}

# A policy applies only to the requests that match all of its rules.
_is_limited(policy) if {
	some rule in tf.referrers(policy, "huaweicloud_lb_l7rule", "l7policy_id")
	not _matches_all(rule, rule.values.value)
}

_is_limited(policy) if {
	some rule in tf.referrers(policy, "huaweicloud_elb_l7rule", "l7policy_id")
	not _passes_all(rule)
}

_passes_all(rule) if {
	not tf.is_set(rule, "conditions")
	_matches_all(rule, rule.values.value)
}

_passes_all(rule) if {
	some condition in rule.values.conditions
	_matches_all(rule, condition.value)
}

_matches_all(rule, "/") if {
	rule.values.type == "PATH"
	rule.values.compare_type == "STARTS_WITH"
}

_matches_all(rule, pattern) if {
	rule.values.type == "PATH"
	rule.values.compare_type == "REGEX"
	regex.match(`^\^?(/?\(?\.\*|\(?\.\+)\)?\$?$`, pattern)
}
