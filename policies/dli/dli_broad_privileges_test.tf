# expect: fail
resource "huaweicloud_dli_database_privilege" "all" {
  privileges = ["ALL"]
}

# expect: fail
resource "huaweicloud_dli_permission" "grants" {
  privileges = ["SELECT", "GRANT_PRIVILEGE"]
}

resource "huaweicloud_dli_permission" "reads" {
  privileges = ["SELECT"]
}
