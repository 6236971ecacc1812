# expect: fail
resource "huaweicloud_swr_enterprise_instance" "everyone" {
  public_network_access_control_status = "Enable"
  public_network_access_white_ip_list {
    ip = "0.0.0.0/0"
  }
}

resource "huaweicloud_swr_enterprise_instance" "office" {
  public_network_access_control_status = "Enable"
  public_network_access_white_ip_list {
    ip = "203.0.113.0/24"
  }
}

# expect: fail
resource "huaweicloud_swr_enterprise_instance" "status_omitted" {
  public_network_access_white_ip_list {
    ip = "0.0.0.0/0"
  }
}

resource "huaweicloud_swr_enterprise_instance" "disabled" {
  public_network_access_control_status = "Disable"
  public_network_access_white_ip_list {
    ip = "0.0.0.0/0"
  }
}
