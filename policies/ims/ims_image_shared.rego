# METADATA
# title: Images are shared only with allowed projects
# description: The receiver can read every file in the image, including keys and configuration left on its disk.
# custom:
#   id: ims-image-shared
#   severity: medium
#   fix: Share with projects in `allowed_projects`, or add this one to the list once it is approved.
#   requires: [allowed_projects]
#   parameters: [allowed_projects]
package rules.ims_image_shared

import data.gate.tf

deny contains tf.graded(share, "target_project_ids", message, project) if {
	some share in input.resources.huaweicloud_images_image_share
	some project in share.values.target_project_ids
	not project in input.context.parameters.allowed_projects
	message := sprintf("The project %q is not among allowed_projects", [project])
}
