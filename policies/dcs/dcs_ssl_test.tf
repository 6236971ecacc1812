variable "enabled" {}

# expect: fail
resource "huaweicloud_dcs_instance" "omitted" {
  engine         = "Redis"
  engine_version = "6.0"
}

# expect: fail
resource "huaweicloud_dcs_instance" "off" {
  engine         = "Redis"
  engine_version = "6.0"
  ssl_enable     = false
}

resource "huaweicloud_dcs_instance" "on" {
  engine         = "Redis"
  engine_version = "6.0"
  ssl_enable     = true
}

resource "huaweicloud_dcs_instance" "memcached" {
  engine = "Memcached"
}

# expect: unknown
resource "huaweicloud_dcs_instance" "undecided" {
  engine         = "Redis"
  engine_version = "6.0"
  ssl_enable     = var.enabled
}

resource "huaweicloud_dcs_instance" "has_no_ssl" {
  engine         = "Redis"
  engine_version = "5.0"
}
