variable "instance_id" {}

resource "huaweicloud_gaussdb_instance" "private" {
  name = "private"
}

resource "huaweicloud_gaussdb_instance" "public" {
  name = "public"
}

# expect: fail
resource "huaweicloud_gaussdb_eip_associate" "bound" {
  instance_id = huaweicloud_gaussdb_instance.public.id
}

# expect: fail
resource "huaweicloud_gaussdb_redis_eip_associate" "bound" {
  instance_id = "managed-elsewhere"
}

# expect: fail
resource "huaweicloud_geminidb_eip_bind" "bound" {
  instance_id = "managed-elsewhere"
}

# expect: fail
resource "huaweicloud_taurusdb_eip_associate" "bound" {
  instance_id = "managed-elsewhere"
}

# expect: fail
resource "huaweicloud_taurusdb_proxy_eip_associate" "bound" {
  instance_id = "managed-elsewhere"
}

# expect: fail
resource "huaweicloud_gaussdb_eip_associate" "given" {
  instance_id = var.instance_id
}

resource "huaweicloud_gaussdb_eip_associate" "switched_off" {
  count       = 0
  instance_id = huaweicloud_gaussdb_instance.private.id
}

# expect: fail
resource "huaweicloud_gaussdb_mysql_eip_associate" "old_name" {
  instance_id = "managed-elsewhere"
}

# expect: fail
resource "huaweicloud_taurusdb_instance" "by_address" {}

resource "huaweicloud_vpc_eip_associate" "by_address" {
  fixed_ip = huaweicloud_taurusdb_instance.by_address.private_write_ip
}

# expect: fail
resource "huaweicloud_gaussdb_cassandra_instance" "bound" {}

resource "huaweicloud_vpc_eip_associate" "cassandra" {
  fixed_ip = huaweicloud_gaussdb_cassandra_instance.bound.private_ips[0]
}

# expect: fail
resource "huaweicloud_taurusdb_proxy" "eip_bound" {}

resource "huaweicloud_vpc_eip_associate" "taurusdb_proxy" {
  fixed_ip = huaweicloud_taurusdb_proxy.eip_bound.address
}

# expect: fail
resource "huaweicloud_gaussdb_read_replica" "bound" {}

resource "huaweicloud_vpc_eip_associate" "gaussdb_read_replica" {
  fixed_ip = huaweicloud_gaussdb_read_replica.bound.private_ip
}

# expect: fail
resource "huaweicloud_taurusdb_htap_starrocks_instance" "bound" {}

resource "huaweicloud_vpc_eip_associate" "taurusdb_htap_starrocks_instance" {
  fixed_ip = huaweicloud_taurusdb_htap_starrocks_instance.bound.data_vip
}

# expect: fail
data "huaweicloud_taurusdb_proxies" "bound" {
  instance_id = "elsewhere"
}

resource "huaweicloud_vpc_eip_associate" "found_taurusdb_proxies" {
  fixed_ip = data.huaweicloud_taurusdb_proxies.bound.proxy_list[0].address
}
