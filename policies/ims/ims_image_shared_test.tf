# parameter: allowed_projects = ["partner"]

variable "projects" {}

resource "huaweicloud_images_image_share" "partner" {
  source_image_id    = "image"
  target_project_ids = ["partner"]
}

# expect: fail
resource "huaweicloud_images_image_share" "stranger" {
  source_image_id    = "image"
  target_project_ids = ["partner", "stranger"]
}

# expect: unknown
resource "huaweicloud_images_image_share" "undecided" {
  source_image_id    = "image"
  target_project_ids = var.projects
}
