variable "eip_id" {}

resource "huaweicloud_vpc_eip" "main" {
  name = "main"
}

resource "huaweicloud_cce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_cce_cluster" "empty" {
  eip = ""
}

# expect: fail
resource "huaweicloud_cce_cluster" "public" {
  eip = huaweicloud_vpc_eip.main.address
}

# expect: fail
resource "huaweicloud_cce_cluster_v3" "old_name" {
  eip = "203.0.113.7"
}

resource "huaweicloud_cce_autopilot_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cce_autopilot_cluster" "public" {
  eip_id = var.eip_id
}

# expect: fail
resource "huaweicloud_cce_cluster" "extended" {
  extend_param = { clusterExternalIP = huaweicloud_vpc_eip.main.address }
}

resource "huaweicloud_cce_cluster" "extended_private" {
  extend_param = { clusterAZ = "multi_az" }
}

# expect: fail
resource "huaweicloud_cce_cluster" "bound" {}

resource "huaweicloud_vpc_eip_associate" "master" {
  fixed_ip = regex("[0-9.]{7,}", huaweicloud_cce_cluster.bound.certificate_clusters[0].server)
}

resource "huaweicloud_cce_cluster" "with_public_node" {}

data "huaweicloud_cce_nodes" "all" {
  cluster_id = huaweicloud_cce_cluster.with_public_node.id
}

resource "huaweicloud_vpc_eip_associate" "node" {
  fixed_ip = data.huaweicloud_cce_nodes.all.nodes[0].private_ip
}
