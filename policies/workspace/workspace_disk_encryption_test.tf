# expect: fail
resource "huaweicloud_workspace_desktop" "plain" {
  root_volume {
    kms_id = "key"
  }
  data_volume {
    size = 50
  }
}

resource "huaweicloud_workspace_desktop" "encrypted" {
  root_volume {
    kms_id = "key"
  }
}
