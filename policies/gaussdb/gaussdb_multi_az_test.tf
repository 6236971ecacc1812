variable "zones" {}

# expect: fail
resource "huaweicloud_gaussdb_instance" "single" {
  availability_zone = "cn-north-4a"
}

# expect: fail
resource "huaweicloud_gaussdb_instance" "repeated" {
  availability_zone = "cn-north-4a, cn-north-4a,cn-north-4a"
}

resource "huaweicloud_gaussdb_instance" "spread" {
  availability_zone = "cn-north-4a,cn-north-4b,cn-north-4c"
}

# expect: unknown
resource "huaweicloud_gaussdb_instance" "undecided" {
  availability_zone = var.zones
}
