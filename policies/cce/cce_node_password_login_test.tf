variable "password" {}

resource "huaweicloud_cce_node" "key_pair" {
  key_pair = "operators"
}

# expect: fail
resource "huaweicloud_cce_node" "password" {
  password = var.password
}

# expect: fail
resource "huaweicloud_cce_node_pool" "password" {
  password = var.password
}

resource "huaweicloud_cce_node_pool" "key_pair" {
  key_pair = "operators"
  password = null
}

# expect: fail
resource "huaweicloud_cce_node_attach" "attached" {
  password = "dummy-Passw0rd"
}
