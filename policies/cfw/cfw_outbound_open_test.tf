# expect: fail
resource "huaweicloud_cfw_acl_rule" "everything" {
  status                = 1
  action_type           = 0
  direction             = 1
  destination_addresses = ["0.0.0.0/0"]
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "any_protocol" {
  status                = 1
  action_type           = 0
  direction             = 1
  destination_addresses = ["0.0.0.0/0"]
  custom_services {
    protocol = -1
  }
}

resource "huaweicloud_cfw_acl_rule" "web" {
  status                = 1
  action_type           = 0
  direction             = 1
  destination_addresses = ["0.0.0.0/0"]
  custom_services {
    protocol  = 6
    dest_port = "443"
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "no_destination" {
  status      = 1
  action_type = 0
  direction   = 1
}

resource "huaweicloud_cfw_acl_rule" "by_domain" {
  status      = 1
  action_type = 0
  direction   = 1

  destination_domain_address_name = "example.com"
}
