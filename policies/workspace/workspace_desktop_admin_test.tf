# expect: fail
resource "huaweicloud_workspace_desktop" "admin" {
  user_group = "administrators"
}

resource "huaweicloud_workspace_desktop" "user" {
  user_group = "users"
}

# expect: fail
resource "huaweicloud_workspace_desktop_pool" "admin" {
  authorized_objects {
    user_group = "sudo"
  }
}

resource "huaweicloud_workspace_desktop_pool" "user" {
  authorized_objects {
    user_group = "default"
  }
}
