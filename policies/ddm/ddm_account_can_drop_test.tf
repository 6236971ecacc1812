# expect: fail
resource "huaweicloud_ddm_account" "everything" {
  permissions = ["SELECT", "INSERT", "DROP"]
}

resource "huaweicloud_ddm_account" "application" {
  permissions = ["SELECT", "INSERT"]
}

resource "huaweicloud_ddm_account" "migrations" {
  permissions = ["CREATE", "ALTER", "DROP"]
}
