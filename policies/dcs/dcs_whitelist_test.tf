variable "clients" {}

variable "engine_version" {}

# expect: fail
resource "huaweicloud_dcs_instance" "omitted" {
  engine         = "Redis"
  engine_version = "6.0"
}

resource "huaweicloud_dcs_instance" "listed" {
  engine         = "Redis"
  engine_version = "6.0"
  whitelists {
    group_name = "clients"
    ip_address = ["10.0.1.0/24"]
  }
}

# expect: fail
resource "huaweicloud_dcs_instance" "disabled" {
  engine           = "Redis"
  engine_version   = "6.0"
  whitelist_enable = false
  whitelists {
    group_name = "clients"
    ip_address = ["10.0.1.0/24"]
  }
}

# expect: fail
resource "huaweicloud_dcs_instance" "anywhere" {
  engine         = "Redis"
  engine_version = "6.0"
  whitelists {
    group_name = "clients"
    ip_address = ["10.0.1.0/24", "0.0.0.0/0"]
  }
}

resource "huaweicloud_dcs_instance" "redis_3" {
  engine         = "Redis"
  engine_version = "3.0"
}

resource "huaweicloud_dcs_instance" "memcached" {
  engine = "Memcached"
}

# expect: unknown
resource "huaweicloud_dcs_instance" "undecided" {
  engine         = "Redis"
  engine_version = "6.0"
  whitelists {
    group_name = "clients"
    ip_address = var.clients
  }
}

# expect: unknown
resource "huaweicloud_dcs_instance" "any_version" {
  engine         = "Redis"
  engine_version = var.engine_version
}
