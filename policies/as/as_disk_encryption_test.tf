variable "instance_id" {}

variable "disk_type" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

resource "huaweicloud_as_configuration" "system_only" {
  scaling_configuration_name = "system-only"
  instance_config {
    flavor = "s6.small.1"
    disk {
      disk_type   = "SYS"
      volume_type = "SSD"
      size        = 40
    }
  }
}

# expect: fail
resource "huaweicloud_as_configuration" "omitted" {
  scaling_configuration_name = "omitted"
  instance_config {
    flavor = "s6.small.1"
    disk {
      disk_type   = "SYS"
      volume_type = "SSD"
      size        = 40
    }
    disk {
      disk_type   = "DATA"
      volume_type = "SSD"
      size        = 40
    }
  }
}

resource "huaweicloud_as_configuration" "own_key" {
  scaling_configuration_name = "own-key"
  instance_config {
    flavor = "s6.small.1"
    disk {
      disk_type   = "DATA"
      volume_type = "SSD"
      size        = 40
      kms_id      = huaweicloud_kms_key.main.id
    }
  }
}

resource "huaweicloud_as_configuration" "copied" {
  scaling_configuration_name = "copied"
  instance_config {
    flavor      = "s6.small.1"
    instance_id = var.instance_id
    disk {
      disk_type   = "DATA"
      volume_type = "SSD"
      size        = 40
    }
  }
}

# expect: unknown
resource "huaweicloud_as_configuration" "undecided" {
  scaling_configuration_name = "undecided"
  instance_config {
    flavor = "s6.small.1"
    disk {
      disk_type   = var.disk_type
      volume_type = "SSD"
      size        = 40
    }
  }
}
