# expect: fail
resource "huaweicloud_cfw_firewall" "omitted" {}

# expect: fail
resource "huaweicloud_cfw_firewall" "observes" {
  ips_protection_mode = 0
}

resource "huaweicloud_cfw_firewall" "strict" {
  ips_protection_mode = 1
}

# expect: fail
resource "huaweicloud_cfw_anti_virus" "observes" {
  scan_protocol_configs {
    action = 0
  }
}

resource "huaweicloud_cfw_anti_virus" "blocks" {
  scan_protocol_configs {
    action = 1
  }
}

# expect: fail
resource "huaweicloud_cfw_ips_rule_mode_change" "closed" {
  status = "CLOSE"
}

resource "huaweicloud_cfw_ips_rule_mode_change" "enabled" {
  status = "ENABLE"
}
