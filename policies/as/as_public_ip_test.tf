variable "addresses" {}

resource "huaweicloud_as_configuration" "omitted" {
  scaling_configuration_name = "omitted"
  instance_config {
    flavor = "s6.small.1"
  }
}

# expect: fail
resource "huaweicloud_as_configuration" "public" {
  scaling_configuration_name = "public"
  instance_config {
    flavor = "s6.small.1"
    public_ip {
      eip {
        ip_type = "5_bgp"
        bandwidth {
          share_type = "PER"
          size       = 5
        }
      }
    }
  }
}

# expect: unknown
resource "huaweicloud_as_configuration" "undecided" {
  scaling_configuration_name = "undecided"
  instance_config {
    flavor = "s6.small.1"
    dynamic "public_ip" {
      for_each = var.addresses
      content {
        eip {
          ip_type = public_ip.value
        }
      }
    }
  }
}
