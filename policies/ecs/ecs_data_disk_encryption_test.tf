variable "key_id" {}

variable "disks" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

resource "huaweicloud_compute_instance" "no_disks" {
  name = "no-disks"
}

resource "huaweicloud_compute_instance" "mixed" {
  name = "mixed"
  data_disks {
    type       = "SSD"
    size       = 100
    kms_key_id = huaweicloud_kms_key.main.id
  }
  # expect: fail
  data_disks {
    type = "SSD"
    size = 100
  }
}

# expect: fail
resource "huaweicloud_compute_instance" "empty" {
  name = "empty"
  data_disks {
    type       = "SSD"
    size       = 100
    kms_key_id = ""
  }
}

resource "huaweicloud_compute_instance" "given_key" {
  name = "given-key"
  data_disks {
    type       = "SSD"
    size       = 100
    kms_key_id = var.key_id
  }
}

# expect: unknown
resource "huaweicloud_compute_instance" "undecided" {
  name = "undecided"
  dynamic "data_disks" {
    for_each = var.disks
    content {
      type       = "SSD"
      size       = 100
      kms_key_id = data_disks.value.key_id
    }
  }
}

# expect: fail
resource "huaweicloud_compute_template" "plain" {
  template_data {
    block_device_mappings {
      volume_size = 100
    }
  }
}

resource "huaweicloud_compute_template" "encrypted" {
  template_data {
    block_device_mappings {
      encrypted = true
      cmk_id    = "key"
    }
  }
}

# expect: fail
resource "huaweicloud_ecs_instance_v1" "old" {
  data_disks {
    type = "SSD"
    size = 10
  }
}

# expect: fail
resource "huaweicloud_compute_template" "key_alone" {
  template_data {
    block_device_mappings {
      cmk_id = "key"
    }
  }
}
