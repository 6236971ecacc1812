variable "enabled" {}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "omitted" {
  name              = "omitted"
  availability_zone = ["cn-north-4a"]
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "off" {
  name                       = "off"
  availability_zone          = ["cn-north-4a"]
  deletion_protection_enable = false
}

resource "huaweicloud_elb_loadbalancer" "on" {
  name                       = "on"
  availability_zone          = ["cn-north-4a"]
  deletion_protection_enable = true
}

# expect: unknown
resource "huaweicloud_elb_loadbalancer" "undecided" {
  name                       = "undecided"
  availability_zone          = ["cn-north-4a"]
  deletion_protection_enable = var.enabled
}

# expect: fail
resource "huaweicloud_elb_loadbalancer" "console_only" {
  name              = "console-only"
  availability_zone = ["cn-north-4a"]
  protection_status = "consoleProtection"
}
