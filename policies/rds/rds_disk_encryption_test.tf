variable "key_id" {}

resource "huaweicloud_kms_key" "main" {
  key_alias = "main"
}

# expect: fail
resource "huaweicloud_rds_instance" "omitted" {
  volume {
    type = "CLOUDSSD"
    size = 40
  }
}

# expect: fail
resource "huaweicloud_rds_instance_v3" "old_name" {
  volume {
    type               = "CLOUDSSD"
    size               = 40
    disk_encryption_id = ""
  }
}

resource "huaweicloud_rds_instance" "own_key" {
  volume {
    type               = "CLOUDSSD"
    size               = 40
    disk_encryption_id = huaweicloud_kms_key.main.id
  }
}

resource "huaweicloud_rds_instance" "given_key" {
  volume {
    type               = "CLOUDSSD"
    size               = 40
    disk_encryption_id = var.key_id
  }
}

# expect: fail
resource "huaweicloud_rds_read_replica_instance" "plain" {
  volume {
    type = "CLOUDSSD"
  }
}

resource "huaweicloud_rds_read_replica_instance" "encrypted" {
  volume {
    disk_encryption_id = "key"
  }
}
