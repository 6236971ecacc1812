# expect: fail
resource "huaweicloud_cfw_acl_rule" "ssh" {
  status           = 1
  action_type      = 0
  direction        = 0
  source_addresses = ["0.0.0.0/0"]
  custom_services {
    protocol  = 6
    dest_port = "22"
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "any_service" {
  status           = 1
  action_type      = 0
  source_addresses = ["0.0.0.0/1"]
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "any_application" {
  status           = 1
  action_type      = 0
  source_addresses = ["::/0"]
  applications     = ["ANY"]
}

resource "huaweicloud_cfw_acl_rule" "web" {
  status           = 1
  action_type      = 0
  source_addresses = ["0.0.0.0/0"]
  custom_services {
    protocol  = 6
    dest_port = "443"
  }
}

resource "huaweicloud_cfw_acl_rule" "web_application" {
  status           = 1
  action_type      = 0
  source_addresses = ["0.0.0.0/0"]
  applications     = ["HTTPS"]
}

resource "huaweicloud_cfw_acl_rule" "denies" {
  status           = 1
  action_type      = 1
  source_addresses = ["0.0.0.0/0"]
}

resource "huaweicloud_cfw_acl_rule" "outbound" {
  status           = 1
  action_type      = 0
  direction        = 1
  source_addresses = ["0.0.0.0/0"]
}

resource "huaweicloud_cfw_acl_rule" "office" {
  status           = 1
  action_type      = 0
  source_addresses = ["203.0.113.0/24"]
}

# expect: fail
resource "huaweicloud_cfw_protection_rule" "any_protocol" {
  status      = 1
  action_type = 0
  source {
    address = "0.0.0.0/0"
  }
  service {
    protocol = -1
  }
}

# expect: fail
resource "huaweicloud_cfw_protection_rule" "several" {
  status      = 1
  action_type = 0
  source {
    ip_address = ["0.0.0.0/0"]
  }
  service {
    custom_service {
      protocol  = 6
      dest_port = "3300-3400"
    }
  }
}

resource "huaweicloud_cfw_protection_rule" "off" {
  status      = 0
  action_type = 0
  source {
    address = "0.0.0.0/0"
  }
  service {
    protocol = -1
  }
}

resource "huaweicloud_cfw_protection_rule" "web" {
  status      = 1
  action_type = 0
  source {
    address = "0.0.0.0/0"
  }
  service {
    protocol  = 6
    dest_port = "443"
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "no_source" {
  status      = 1
  action_type = 0
  direction   = 0
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "empty_source" {
  status      = 1
  action_type = 0
  direction   = 0

  source_addresses = []
}

resource "huaweicloud_cfw_acl_rule" "by_group" {
  status      = 1
  action_type = 0
  direction   = 0

  source_address_groups = ["group"]
}

resource "huaweicloud_cfw_address_group" "everyone" {}

resource "huaweicloud_cfw_address_group_member" "everyone" {
  group_id = huaweicloud_cfw_address_group.everyone.id
  address  = "0.0.0.0/0"
}

resource "huaweicloud_cfw_address_group" "office" {}

resource "huaweicloud_cfw_address_group_member" "office" {
  group_id = huaweicloud_cfw_address_group.office.id
  address  = "203.0.113.0/24"
}

resource "huaweicloud_cfw_service_group" "ssh" {}

resource "huaweicloud_cfw_service_group_member" "ssh" {
  group_id  = huaweicloud_cfw_service_group.ssh.id
  protocol  = 6
  dest_port = "22"
}

resource "huaweicloud_cfw_service_group" "web" {}

resource "huaweicloud_cfw_service_group_member" "web" {
  group_id  = huaweicloud_cfw_service_group.web.id
  protocol  = 6
  dest_port = "443"
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "open_group" {
  status                = 1
  action_type           = 0
  source_address_groups = [huaweicloud_cfw_address_group.everyone.id]
}

resource "huaweicloud_cfw_acl_rule" "narrow_group" {
  status                = 1
  action_type           = 0
  source_address_groups = [huaweicloud_cfw_address_group.office.id]
  custom_service_groups {
    protocols = [6]
    group_ids = [huaweicloud_cfw_service_group.ssh.id]
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "both_groups" {
  status                = 1
  action_type           = 0
  source_address_groups = [huaweicloud_cfw_address_group.everyone.id]
  custom_service_groups {
    protocols = [6]
    group_ids = [huaweicloud_cfw_service_group.ssh.id]
  }
}

resource "huaweicloud_cfw_acl_rule" "web_groups" {
  status                = 1
  action_type           = 0
  source_address_groups = [huaweicloud_cfw_address_group.everyone.id]
  custom_service_groups {
    protocols = [6]
    group_ids = [huaweicloud_cfw_service_group.web.id]
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "service_group" {
  status      = 1
  action_type = 0
  custom_service_groups {
    protocols = [6]
    group_ids = [huaweicloud_cfw_service_group.ssh.id]
  }
}

resource "huaweicloud_cfw_acl_rule" "web_group" {
  status      = 1
  action_type = 0
  custom_service_groups {
    protocols = [6]
    group_ids = [huaweicloud_cfw_service_group.web.id]
  }
}

# expect: fail
resource "huaweicloud_cfw_protection_rule" "open_group" {
  status      = 1
  action_type = 0
  source {
    address_set_id = huaweicloud_cfw_address_group.everyone.id
  }
  service {
    protocol  = 6
    dest_port = "22"
  }
}

# expect: fail
resource "huaweicloud_cfw_protection_rule" "service_group" {
  status      = 1
  action_type = 0
  source {
    address = "0.0.0.0/0"
  }
  service {
    service_group = [huaweicloud_cfw_service_group.ssh.id]
  }
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "predefined_services" {
  status           = 1
  action_type      = 0
  source_addresses = ["0.0.0.0/0"]
  predefined_service_groups {
    protocols = [6]
    group_ids = ["predefined"]
  }
}

data "huaweicloud_cfw_address_groups" "central" {
  name = "central"
}

resource "huaweicloud_cfw_address_group_member" "added_to_central" {
  group_id = data.huaweicloud_cfw_address_groups.central.address_groups[0].id
  address  = "0.0.0.0/0"
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "looked_up_group_and_predefined_services" {
  status                = 1
  action_type           = 0
  source_address_groups = [data.huaweicloud_cfw_address_groups.central.address_groups[0].id]
  predefined_service_groups {
    protocols = [6]
    group_ids = ["predefined"]
  }
}

data "huaweicloud_cfw_service_groups" "central" {
  name = "central"
}

resource "huaweicloud_cfw_service_group_member" "added_to_central" {
  group_id  = data.huaweicloud_cfw_service_groups.central.service_groups[0].id
  protocol  = 6
  dest_port = "22"
}

# expect: fail
resource "huaweicloud_cfw_acl_rule" "both_groups_looked_up" {
  status                = 1
  action_type           = 0
  source_address_groups = [data.huaweicloud_cfw_address_groups.central.address_groups[0].id]
  custom_service_groups {
    protocols = [6]
    group_ids = [data.huaweicloud_cfw_service_groups.central.service_groups[0].id]
  }
}
