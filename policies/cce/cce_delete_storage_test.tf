variable "delete" {}

resource "huaweicloud_cce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_cce_cluster" "kept" {
  delete_all = "false"
}

# expect: fail
resource "huaweicloud_cce_cluster" "everything" {
  delete_all = true
}

# expect: fail
resource "huaweicloud_cce_cluster" "disks" {
  delete_evs = "try"
}

# expect: unknown
resource "huaweicloud_cce_cluster" "undecided" {
  delete_obs = var.delete
}
