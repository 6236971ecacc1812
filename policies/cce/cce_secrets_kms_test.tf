variable "key_id" {}

variable "mode" {}

# expect: fail
resource "huaweicloud_cce_cluster" "omitted" {
  name = "omitted"
}

# expect: fail
resource "huaweicloud_cce_cluster" "default" {
  encryption_config {
    mode = "Default"
  }
}

resource "huaweicloud_cce_cluster" "kms" {
  encryption_config {
    mode       = "KMS"
    kms_key_id = var.key_id
  }
}

# expect: unknown
resource "huaweicloud_cce_cluster" "undecided" {
  encryption_config {
    mode = var.mode
  }
}
