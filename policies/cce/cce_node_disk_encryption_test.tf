resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_cce_node" "omitted" {
  root_volume {
    size       = 100
    volumetype = "SSD"
  }
}

resource "huaweicloud_cce_node" "encrypted" {
  root_volume {
    size       = 100
    volumetype = "SSD"
    kms_key_id = huaweicloud_kms_key.main.id
  }
  data_volumes {
    size       = 100
    volumetype = "SSD"
    kms_key_id = huaweicloud_kms_key.main.id
  }
}

# expect: fail
resource "huaweicloud_cce_node_pool" "plain_data" {
  root_volume {
    size       = 100
    volumetype = "SSD"
    kms_key_id = huaweicloud_kms_key.main.id
  }
  data_volumes {
    size       = 100
    volumetype = "SSD"
  }
}
