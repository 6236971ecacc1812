resource "huaweicloud_cbr_policy" "nightly" {
  name = "nightly"
}

# expect: fail
resource "huaweicloud_cbr_vault" "omitted" {
  protection_type = "backup"
}

resource "huaweicloud_cbr_vault" "scheduled" {
  protection_type = "backup"
  policy {
    id = huaweicloud_cbr_policy.nightly.id
  }
}

resource "huaweicloud_cbr_vault" "older_spelling" {
  protection_type = "backup"
  policy_id       = huaweicloud_cbr_policy.nightly.id
}

resource "huaweicloud_cbr_vault" "replica" {
  protection_type = "replication"
}
