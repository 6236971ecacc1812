# expect: fail
resource "huaweicloud_cse_microservice_engine" "public" {
  eip_id = "eip"
}

resource "huaweicloud_cse_microservice_engine" "private" {}

# expect: fail
resource "huaweicloud_cse_microservice_engine" "bound" {}

resource "huaweicloud_vpc_eip_associate" "cse_microservice_engine" {
  fixed_ip = huaweicloud_cse_microservice_engine.bound.service_registry_addresses[0].private
}
