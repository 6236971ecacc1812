resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_css_cluster" "listed" {
  public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = "203.0.113.0/24"
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "unlisted" {
  public_access {
    bandwidth         = 5
    whitelist_enabled = false
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "anywhere" {
  public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = "203.0.113.7,0.0.0.0/0"
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "no_list" {
  public_access {
    bandwidth         = 5
    whitelist_enabled = true
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "empty_list" {
  public_access {
    bandwidth         = 5
    whitelist_enabled = true
    whitelist         = ""
  }
}

# expect: fail
resource "huaweicloud_css_cluster" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "css_cluster" {
  fixed_ip = huaweicloud_css_cluster.eip_bound.nodes[0].ip
}

# expect: fail
resource "huaweicloud_css_logstash_cluster" "bound" {}

resource "huaweicloud_vpc_eip_associate" "css_logstash_cluster" {
  fixed_ip = huaweicloud_css_logstash_cluster.bound.nodes[0].ip
}

# expect: fail
data "huaweicloud_css_clusters" "bound" {}

resource "huaweicloud_vpc_eip_associate" "found_css_clusters" {
  fixed_ip = data.huaweicloud_css_clusters.bound.clusters[0].instances[0].ip
}
