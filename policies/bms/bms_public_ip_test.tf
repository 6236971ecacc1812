variable "eip_id" {}

resource "huaweicloud_bms_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_bms_instance" "empty" {
  name   = "empty"
  eip_id = ""
}

# expect: fail
resource "huaweicloud_bms_instance" "creates" {
  name   = "creates"
  iptype = "5_bgp"
}

# expect: fail
resource "huaweicloud_bms_instance" "given" {
  name   = "given"
  eip_id = var.eip_id
}

# expect: fail
resource "huaweicloud_bms_instance" "by_port" {
  name = "by-port"
  nics {
    subnet_id = "subnet"
  }
}

resource "huaweicloud_vpc_eip_associate" "by_port" {
  public_ip = "203.0.113.1"
  port_id   = huaweicloud_bms_instance.by_port.nics[0].port_id
}
