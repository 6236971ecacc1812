variable "enabled" {}

resource "huaweicloud_mapreduce_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "off" {
  safe_mode = false
}

resource "huaweicloud_mapreduce_cluster" "on" {
  safe_mode = true
}

# expect: unknown
resource "huaweicloud_mapreduce_cluster" "undecided" {
  safe_mode = var.enabled
}

# expect: fail
resource "huaweicloud_mrs_cluster" "off" {
  safe_mode = 0
}

resource "huaweicloud_mrs_cluster" "on" {
  safe_mode = 1
}
