variable "deadline" {}

# expect: fail
resource "huaweicloud_swr_repository_sharing" "permanent" {
  deadline = "forever"
}

resource "huaweicloud_swr_repository_sharing" "dated" {
  deadline = "2030-01-01"
}

# expect: unknown
resource "huaweicloud_swr_repository_sharing" "undecided" {
  deadline = var.deadline
}
