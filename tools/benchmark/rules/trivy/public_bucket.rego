# METADATA
# title: The bucket is public
# custom:
#   id: PUBLIC-BUCKET
#   severity: HIGH
#   input:
#     selector:
#       - type: terraform-raw
package user.public_bucket

import rego.v1

deny contains result.new(sprintf("The bucket %s is public", [block.name]), block.attributes.acl) if {
	some module in input.modules
	some block in module.blocks
	block.kind == "resource"
	block.type == "huaweicloud_obs_bucket"
	block.attributes.acl.value == "public-read"
}
