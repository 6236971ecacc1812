variable "encrypted" {}

# expect: fail
resource "huaweicloud_css_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_css_cluster" "off" {
  disk_encryption {
    system_encrypted = "0"
  }
}

resource "huaweicloud_css_cluster" "on" {
  disk_encryption {
    system_encrypted = "1"
  }
}

resource "huaweicloud_css_cluster" "number" {
  disk_encryption {
    system_encrypted = 1
  }
}

# expect: unknown
resource "huaweicloud_css_cluster" "undecided" {
  disk_encryption {
    system_encrypted = var.encrypted
  }
}
