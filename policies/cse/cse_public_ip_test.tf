# expect: fail
resource "huaweicloud_cse_microservice_engine" "public" {
  eip_id = "eip"
}

resource "huaweicloud_cse_microservice_engine" "private" {}
