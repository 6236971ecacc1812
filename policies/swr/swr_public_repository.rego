# METADATA
# title: Image repositories are private
# description: Anyone can pull a public image, with whatever code, settings and credentials its layers hold.
# custom:
#   id: swr-public-repository
#   severity: high
#   fix: >-
#     Set `is_public = false`, or `public = "false"` in a namespace's `metadata`. Share images with named accounts
#     instead.
#   remedy:
#     - at: [is_public]
#       set: {is_public: false}
#       risk: Other accounts can no longer pull the images.
#     - at: [metadata.public]
#       set: {metadata.public: "false"}
#       risk: Users without permissions on the namespace can no longer pull its images.
package rules.swr_public_repository

import data.gate.tf

deny contains tf.finding(repository, "is_public", "is_public is true") if {
	some repository in input.resources.huaweicloud_swr_repository
	repository.values.is_public == true
}

deny contains tf.finding(namespace, ["metadata", i, "public"], `metadata.public is "true"`) if {
	some namespace in input.resources.huaweicloud_swr_enterprise_namespace
	some i, metadata in namespace.values.metadata
	lower(metadata.public) == "true"
}
