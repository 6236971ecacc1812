variable "user_type" {}

# expect: fail
resource "huaweicloud_sfs_turbo_perm_rule" "no_root_squash" {
  user_type = "no_root_squash"
}

resource "huaweicloud_sfs_turbo_perm_rule" "root_squash" {
  user_type = "root_squash"
}

resource "huaweicloud_sfs_turbo_perm_rule" "all_squash" {
  user_type = "all_squash"
}

# expect: unknown
resource "huaweicloud_sfs_turbo_perm_rule" "undecided" {
  user_type = var.user_type
}
