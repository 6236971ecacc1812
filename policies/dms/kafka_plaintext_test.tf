variable "enabled" {}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "omitted" {
  name = "omitted"
}

resource "huaweicloud_dms_kafka_instance" "ssl" {
  ssl_enable = true
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "sasl_plaintext" {
  ssl_enable        = true
  security_protocol = "SASL_PLAINTEXT"
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "plain_clients" {
  ssl_enable       = true
  vpc_client_plain = true
}

resource "huaweicloud_dms_kafka_instance" "ssl_port" {
  ssl_enable = false
  port_protocol {
    private_sasl_ssl_enable = true
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "plain_port" {
  ssl_enable = true
  port_protocol {
    private_plain_enable    = true
    private_sasl_ssl_enable = true
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "sasl_plaintext_port" {
  port_protocol {
    private_sasl_plaintext_enable = true
  }
}

# expect: unknown
resource "huaweicloud_dms_kafka_instance" "undecided" {
  ssl_enable = var.enabled
}

# expect: fail
resource "huaweicloud_dms_instance" "old" {
  engine = "kafka"
}

resource "huaweicloud_dms_instance" "old_with_user" {
  engine      = "kafka"
  access_user = "app"
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "no_port" {
  port_protocol {}
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "only_public_port" {
  port_protocol {
    public_sasl_ssl_enable = true
  }
}

resource "huaweicloud_dms_kafka_instance" "ssl_and_no_port" {
  ssl_enable = true
  port_protocol {}
}

# expect: unknown
resource "huaweicloud_dms_kafka_instance" "undecided_port" {
  port_protocol {
    private_sasl_ssl_enable = var.enabled
  }
}

# expect: fail
resource "huaweicloud_dms_kafka_instance" "plain_clients_and_no_port" {
  ssl_enable       = true
  vpc_client_plain = true
  port_protocol {}
}
