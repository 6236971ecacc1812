variable "enabled" {}

# expect: fail
resource "huaweicloud_lts_transfer" "omitted" {
  log_transfer_info {
    log_transfer_type = "OBS"
    log_transfer_detail {
      obs_bucket_name = "logs"
    }
  }
}

resource "huaweicloud_lts_transfer" "encrypted" {
  log_transfer_info {
    log_transfer_type = "OBS"
    log_transfer_detail {
      obs_encrypted_enable = true
    }
  }
}

resource "huaweicloud_lts_transfer" "to_kafka" {
  log_transfer_info {
    log_transfer_type = "DMS"
    log_transfer_detail {
      kafka_topic = "logs"
    }
  }
}

# expect: unknown
resource "huaweicloud_lts_transfer" "undecided" {
  log_transfer_info {
    log_transfer_type = "OBS"
    log_transfer_detail {
      obs_encrypted_enable = var.enabled
    }
  }
}
