resource "huaweicloud_vpc_eip" "main" {
  name = "main"
}

resource "huaweicloud_mapreduce_cluster" "omitted" {
  name = "omitted"
}

resource "huaweicloud_mapreduce_cluster" "empty" {
  eip_id = ""
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "by_id" {
  eip_id = huaweicloud_vpc_eip.main.id
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "by_address" {
  public_ip = "203.0.113.7"
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "mapreduce_cluster" {
  fixed_ip = huaweicloud_mapreduce_cluster.eip_bound.master_node_ip
}

# expect: fail
resource "huaweicloud_mrs_cluster" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "mrs_cluster" {
  fixed_ip = huaweicloud_mrs_cluster.eip_bound.master_node_ip
}

# expect: fail
resource "huaweicloud_mapreduce_cluster" "listed" {}

# expect: fail
data "huaweicloud_mapreduce_cluster_nodes" "bound" {
  cluster_id = huaweicloud_mapreduce_cluster.listed.id
}

resource "huaweicloud_vpc_eip_associate" "found_mapreduce_cluster_nodes" {
  fixed_ip = data.huaweicloud_mapreduce_cluster_nodes.bound.nodes[0].server_info[0].internal_ip
}

# expect: fail
data "huaweicloud_mapreduce_clusters" "bound" {}

resource "huaweicloud_vpc_eip_associate" "found_mapreduce_clusters" {
  fixed_ip = data.huaweicloud_mapreduce_clusters.bound.clusters[0].master_node_ip
}
