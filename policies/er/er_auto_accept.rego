# METADATA
# title: Enterprise routers do not accept attachments automatically
# description: >-
#   Any account that the router is shared with could otherwise join its own VPC to your network, and nobody would
#   approve it.
# custom:
#   id: er-auto-accept
#   severity: high
#   fix: >-
#     Set `auto_accept_shared_attachments = false`, and accept each one with a `huaweicloud_er_attachment_accepter`.
#   remedy:
#     set: {auto_accept_shared_attachments: false}
#     risk: Other accounts' new attachments carry no traffic until somebody accepts them.
package rules.er_auto_accept

import data.gate.tf

deny contains tf.ungraded(router, "auto_accept_shared_attachments", "auto_accept_shared_attachments is true") if {
	some router in input.resources.huaweicloud_er_instance
	router.values.auto_accept_shared_attachments == true
}
