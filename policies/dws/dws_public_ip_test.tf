variable "bind_type" {}

variable "cluster_id" {}

# expect: fail
resource "huaweicloud_dws_cluster" "assigned" {
  public_ip {
    public_bind_type = "auto_assign"
  }
}

# expect: fail
resource "huaweicloud_dws_cluster" "existing" {
  public_ip {
    public_bind_type = "bind_existing"
  }
}

resource "huaweicloud_dws_cluster" "unused" {
  public_ip {
    public_bind_type = "not_use"
  }
}

# expect: unknown
resource "huaweicloud_dws_cluster" "undecided" {
  public_ip {
    public_bind_type = var.bind_type
  }
}

resource "huaweicloud_dws_cluster" "private" {
  name = "private"
}

resource "huaweicloud_dws_cluster" "public" {
  name = "public"
}

# expect: fail
resource "huaweicloud_dws_cluster_eip_associate" "bound" {
  cluster_id = huaweicloud_dws_cluster.public.id
}

# expect: fail
resource "huaweicloud_dws_cluster_eip_associate" "given" {
  cluster_id = var.cluster_id
}

resource "huaweicloud_dws_cluster_eip_associate" "switched_off" {
  count      = 0
  cluster_id = huaweicloud_dws_cluster.private.id
}

# expect: fail
resource "huaweicloud_dws_cluster" "address_alone" {
  public_ip {
    eip_id = "eip"
  }
}

# expect: fail
resource "huaweicloud_dws_cluster" "unused_with_address" {
  public_ip {
    public_bind_type = "not_use"
    eip_id           = "eip"
  }
}

# expect: fail
resource "huaweicloud_dws_cluster" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "dws_cluster" {
  fixed_ip = huaweicloud_dws_cluster.eip_bound.private_ip[0]
}

# expect: fail
data "huaweicloud_dws_cluster_cns" "bound" {
  cluster_id = "elsewhere"
}

resource "huaweicloud_vpc_eip_associate" "found_dws_cluster_cns" {
  fixed_ip = data.huaweicloud_dws_cluster_cns.bound.cns[0].private_ip
}
