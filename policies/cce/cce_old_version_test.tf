# parameter: min_cce_version = "v1.28"

variable "cluster_version" {}

resource "huaweicloud_cce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_cce_cluster" "empty" {
  cluster_version = ""
}

# expect: fail
resource "huaweicloud_cce_cluster" "old" {
  cluster_version = "v1.25"
}

# expect: fail
resource "huaweicloud_cce_cluster" "one_digit" {
  cluster_version = "v1.9.10-r2"
}

resource "huaweicloud_cce_cluster" "patch" {
  cluster_version = "v1.28.3-r0"
}

resource "huaweicloud_cce_cluster" "later" {
  cluster_version = "v1.30"
}

# expect: unknown
resource "huaweicloud_cce_cluster" "undecided" {
  cluster_version = var.cluster_version
}
