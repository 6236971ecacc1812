variable "password" {}

resource "huaweicloud_mapreduce_cluster" "key_pair" {
  node_key_pair = "operators"
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "password" {
  node_admin_pass = var.password
}

# expect: fail
resource "huaweicloud_mrs_cluster" "password" {
  node_password = var.password
}
