variable "instance_id" {}

resource "huaweicloud_rds_instance" "private" {
  name = "private"
}

resource "huaweicloud_rds_instance" "public" {
  name = "public"
}

# expect: fail
resource "huaweicloud_rds_instance_eip_associate" "bound" {
  instance_id = huaweicloud_rds_instance.public.id
}

# expect: fail
resource "huaweicloud_rds_instance_eip_associate" "given" {
  instance_id = var.instance_id
}

resource "huaweicloud_rds_instance_eip_associate" "switched_off" {
  count       = 0
  instance_id = huaweicloud_rds_instance.private.id
}

# expect: fail
resource "huaweicloud_rds_instance" "by_literal" {
  fixed_ip = "10.0.1.5"
}

resource "huaweicloud_vpc_eip_associate" "by_literal" {
  public_ip = "203.0.113.9"
  fixed_ip  = "10.0.1.5"
}

resource "huaweicloud_rds_instance" "other_address" {
  fixed_ip = "10.0.1.6"
}

# expect: fail
resource "huaweicloud_rds_instance" "by_address" {
  name = "by-address"
}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  public_ip = "203.0.113.7"
  fixed_ip  = huaweicloud_rds_instance.by_address.fixed_ip
}

# expect: fail
resource "huaweicloud_rds_instance" "by_port" {
  name = "by-port"
}

data "huaweicloud_networking_port" "database" {
  fixed_ip = huaweicloud_rds_instance.by_port.private_ips[0]
}

resource "huaweicloud_vpc_eip_associate" "by_port" {
  public_ip = "203.0.113.8"
  port_id   = data.huaweicloud_networking_port.database.id
}

data "huaweicloud_networking_port" "unbound" {
  fixed_ip = huaweicloud_rds_instance.private.fixed_ip
}

# expect: fail
resource "huaweicloud_rds_read_replica_instance" "bound" {}

resource "huaweicloud_vpc_eip_associate" "replica" {
  fixed_ip = huaweicloud_rds_read_replica_instance.bound.private_ips[0]
}

# expect: fail
resource "huaweicloud_rds_mysql_proxy" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "rds_mysql_proxy" {
  fixed_ip = huaweicloud_rds_mysql_proxy.eip_bound.address
}
