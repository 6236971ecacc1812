# expect: fail
resource "huaweicloud_workspace_eip_associate" "bound" {
  desktop_id = "d1"
}

resource "huaweicloud_workspace_desktop" "private" {}
