# expect: fail
resource "huaweicloud_workspace_service" "omitted" {
  access_mode = "INTERNET"
}

# expect: fail
resource "huaweicloud_workspace_service" "off" {
  access_mode = "BOTH"
  otp_config_info {
    enable = false
  }
}

resource "huaweicloud_workspace_service" "on" {
  access_mode = "INTERNET"
  otp_config_info {
    enable = true
  }
}

resource "huaweicloud_workspace_service" "dedicated" {
  access_mode = "DEDICATED"
}

# expect: fail
resource "huaweicloud_workspace_service" "only_the_line" {
  access_mode = "BOTH"
  otp_config_info {
    enable    = true
    rule_type = "ACCESS_MODE"
    rule      = "PRIVATE"
  }
}

resource "huaweicloud_workspace_service" "only_the_internet" {
  access_mode = "BOTH"
  otp_config_info {
    enable    = true
    rule_type = "ACCESS_MODE"
    rule      = "INTERNET"
  }
}
