# expect: fail
resource "huaweicloud_workspace_policy_group" "everyone" {
  policy {
    access_control {
      ip_access_control = "203.0.113.0|255.255.255.0;0.0.0.0|0.0.0.0"
    }
  }
}

resource "huaweicloud_workspace_policy_group" "office" {
  policy {
    access_control {
      ip_access_control = "203.0.113.0|255.255.255.0"
    }
  }
}
