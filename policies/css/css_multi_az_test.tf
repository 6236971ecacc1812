variable "zones" {}

# expect: fail
resource "huaweicloud_css_cluster" "single" {
  availability_zone = "cn-north-4a"
}

# expect: fail
resource "huaweicloud_css_cluster" "repeated" {
  availability_zone = "cn-north-4a, cn-north-4a,cn-north-4a"
}

resource "huaweicloud_css_cluster" "spread" {
  availability_zone = "cn-north-4a,cn-north-4b,cn-north-4c"
}

# expect: unknown
resource "huaweicloud_css_cluster" "undecided" {
  availability_zone = var.zones
}

# expect: fail
resource "huaweicloud_css_cluster" "older_spelling" {
  node_config {
    flavor            = "ess.spec-4u8g"
    availability_zone = "cn-north-4a"
  }
}
