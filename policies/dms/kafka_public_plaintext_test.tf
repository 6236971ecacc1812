variable "enabled" {}

resource "huaweicloud_dms_kafka_instance" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "plain_port" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {
    public_plain_enable = true
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "sasl_plaintext_port" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {
    public_sasl_plaintext_enable = true
  }
}

resource "huaweicloud_dms_kafka_instance" "ssl_port" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {
    private_plain_enable   = true
    public_sasl_ssl_enable = true
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "no_ssl" {
  public_ip_ids = ["a", "b", "c"]
}

resource "huaweicloud_dms_kafka_instance" "ssl" {
  public_ip_ids = ["a", "b", "c"]
  ssl_enable    = true
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "sasl_plaintext" {
  public_ip_ids     = ["a", "b", "c"]
  ssl_enable        = true
  security_protocol = "SASL_PLAINTEXT"
}

# expect: unknown
resource "huaweicloud_dms_kafka_instance" "undecided" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {
    public_plain_enable = var.enabled
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "switched" {}

resource "huaweicloud_dms_kafka_instance_public_access_switch" "on" {
  instance_id = huaweicloud_dms_kafka_instance.switched.id
  publicip_id = "eip"
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "no_port" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {}
}

resource "huaweicloud_dms_kafka_instance" "only_private_port" {
  public_ip_ids = ["a", "b", "c"]
  port_protocol {
    private_sasl_ssl_enable = true
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "bound" {}

resource "huaweicloud_vpc_eip_associate" "dms_kafka_instance" {
  fixed_ip = huaweicloud_dms_kafka_instance.bound.connect_address
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "private_port" {
  port_protocol {
    private_plain_enable = true
  }
}

resource "huaweicloud_vpc_eip_associate" "private_port" {
  fixed_ip = huaweicloud_dms_kafka_instance.private_port.connect_address
}
